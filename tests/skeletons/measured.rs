//! An update whose new items are reduced in the same pass.

use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::operators::{ODD_SCALE, START, compose, composition, integer, mix};
use support::sizes::on_large_gpus;
use support::{assert_fails, assert_same, backends, random};

#[track_caller]
pub fn check_len(len: usize) -> Result<()> {
    let (x, y) = (random([len], integer), random([len + 1], integer));
    let updated = Vec::from_iter(x.read()?.iter().zip(y.read()?).map(|(&x, &y)| mix(x, y)));
    let total = updated.iter().map(|v| v | ODD_SCALE).fold(START, compose);
    for backend in backends() {
        let mut x = x.clone();
        let measured =
            x.update_with(y.slice([..len]), f!(|x, y| mix(x, y))).map(f!(|v| v | ODD_SCALE));
        let found = measured.reduce(START, composition()).run(&backend)?;
        assert_eq!(found.get()?, total, "{backend}, {len}");
        assert_same(&backend, len, x.read()?, &updated);
        assert_eq!(backend.counters().passes, 1, "{backend}, {len}");
    }
    Ok(())
}

#[test]
fn each_item_changes_once_and_counts_in_order() -> Result<()> {
    [0, 1, 5, 1027, 70_001]
        .into_iter()
        .chain(on_large_gpus(vec![1 << 20, 9_000_003]))
        .try_for_each(check_len)
}

#[test]
fn targets_may_be_views_and_tuples() -> Result<()> {
    for backend in backends() {
        let (mut m, mut n) = (Matrix::full([40, 51], 1_u32)?, Matrix::full([50, 40], 2.0_f32)?);
        let both = (m.slice_mut([0..40, 1..51]), n.view_mut().transpose());
        let total = both.update(f!(|(m, n)| (m + 1, n * 2.0))).map(f!(|(m, n)| m as f32 + n)).sum();
        assert_eq!(total.run(&backend)?.get()?, 6.0 * 2000.0, "{backend}");
        let least = m.update(f!(|m| m + 1)).map(f!(|m| m)).min().run(&backend)?;
        let most = n.update(f!(|n| -n)).map(f!(|n| n)).max().run(&backend)?;
        assert_eq!((least.get()?, most.get()?, m.read()?[1]), (2, -4.0, 3), "{backend}");
    }
    Ok(())
}

#[test]
fn a_fault_spoils_the_target_and_the_total() {
    for backend in backends() {
        let mut x = Vector::from_iter(0..3000_u32);
        let total = x.update(f!(|v| v ^ 77)).map(f!(|v| 9 / v)).sum().run(&backend);
        assert_fails(&backend, total.and_then(|it| it.get()), ErrorKind::Fault, &["zero"]);
        assert_fails(&backend, x.read(), ErrorKind::Fault, &["zero"]);
    }
}
