//! Each scatter's kernels, on inputs that a simulator can take.

use skel::Result;

use super::by_label::check_order;
use super::check_folds;
use super::float_sums::{check_sums, of_many_scales};
use super::rules::{merge, merging, summary};

#[test]
fn rules() {
    check_folds([301, 3], summary, merging(), merge);
    check_folds([301, 600], summary, merging(), merge);
}

#[test]
fn float_sums() -> Result<()> {
    for room in [7, 3000] {
        check_sums(&of_many_scales::<f32>(2501, room, 50), room, 1e-6)?;
    }
    Ok(())
}

#[test]
fn by_label() {
    check_order(301, 4);
}
