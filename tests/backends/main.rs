//! What a backend offers beside running skeletons.

#[path = "../support/mod.rs"]
mod support;

mod adaptive;
#[path = "../skeletons/harness/child.rs"]
mod child;
mod fast_math;
mod portable;
mod profile;
mod tuner;

use skel::Backend;

/// The backends to cover that have kernels.
fn devices() -> Vec<Backend> {
    support::backends().into_iter().filter(|backend| backend.memory().is_some()).collect()
}

fn cpu() -> Backend {
    "cpu".parse().unwrap()
}
