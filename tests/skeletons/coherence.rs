//! An array belongs to no backend, and no backend sees a stale copy. `trust/histories.rs` holds
//! random histories to that.

use skel::Result;
use skel::prelude::*;
use support::operators::integer;
use support::{assert_same, backends, check, random};

#[test]
fn a_result_of_one_backend_feeds_any_other() -> Result<()> {
    let x = random([1000], integer);
    for maker in backends() {
        check(format!("copy from {maker}"), &x.run(&maker)?, x.read()?);
    }
    Ok(())
}

#[test]
fn into_vec_takes_the_current_items() -> Result<()> {
    for backend in backends() {
        let mut x = Vector::full([1000], 0)?;
        let new = random([1000], integer);
        new.run_into(&mut x, &backend)?;
        assert_same(&backend, "into_vec", &x.into_vec()?, new.read()?);
    }
    Ok(())
}
