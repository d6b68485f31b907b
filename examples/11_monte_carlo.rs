//! Random numbers: pi from darts, and the mean of a log-normal distribution.

use std::f32::consts::{E, PI};

use skel::prelude::*;

const SAMPLES: usize = 1 << 18;

#[skel::func]
fn dart_hits(mut rng: Rng) -> bool {
    let (x, y): (f32, f32) = (rng.uniform(), rng.uniform());
    x * x + y * y < 1.0
}

/// A generator for each sample. It costs nothing to make, so none is stored.
fn streams(seed: u64) -> impl Source<1, Item = Rng> {
    indices(SAMPLES).map(f!(|i| Rng::new(seed, i as u64)))
}

fn main() -> skel::Result<()> {
    let backend = Backend::auto()?;
    let n = SAMPLES as f32;

    let hits = streams(1).map(f!(|rng| dart_hits(rng) as usize)).sum().run(&backend)?.get()?;
    let pi = 4.0 * hits as f32 / n;

    let total = streams(2).map(f!(|mut rng| rng.normal::<f32>().exp())).sum().run(&backend)?;
    let mean = total.get()? / n;

    // Both estimates lie within four standard errors of the truth.
    println!("Pi is about {pi:.4}. The mean of exp(Z) is about {mean:.4}, or {:.4}", E.sqrt());
    assert!((pi - PI).abs() < 4.0 * (PI * (4.0 - PI) / n).sqrt());
    assert!((mean - E.sqrt()).abs() < 4.0 * (E * (E - 1.0) / n).sqrt());

    // A stream is the same everywhere, so a plain loop hits with the very same darts.
    assert_eq!(hits, (0..SAMPLES as u64).filter(|&i| dart_hits(Rng::new(1, i))).count());
    Ok(())
}
