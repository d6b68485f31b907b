//! Partition, and split.

use skel::ErrorKind::InvalidArgument;
use skel::prelude::*;
use skel::{Result, algo};
use support::operators::integer;
use support::{assert_fails, backends, check, check_change, check_fault, random};

use crate::sizes::{PARTITION_TILE, ragged, sweep};

fn modulo(divisor: usize) -> impl Func<(u32,), usize> {
    f!(|v| v as usize % divisor)
}

/// Partitions into `buckets`, of which only the first `used` get items.
pub fn check_buckets(x: &Vector<u32>, buckets: usize, used: usize) {
    let mut lists = vec![Vec::new(); used];
    x.read().unwrap().iter().for_each(|&v| lists[v as usize % used].push(v));
    let case = format!("{used} of {buckets} buckets");
    check(&case, x.partition(buckets, modulo(used)), &lists.concat());
    let in_place =
        |x: &mut Vector<u32>, backend: &_| x.partition_in_place(buckets, modulo(used)).run(backend);
    check_change(&case, x, in_place, &lists.concat());
}

#[test]
fn is_stable_at_every_size() {
    for len in sweep(PARTITION_TILE) {
        let x = random([len], integer);
        check_buckets(&x, 2, 2);
        check_buckets(&x, 256, 256);
    }
}

#[test]
fn takes_any_number_of_buckets() {
    for len in [vec![0, 1], ragged()].concat() {
        let x = random([len], integer);
        for buckets in [1, 2, 3, 256, 257, 70_000] {
            check_buckets(&x, buckets, buckets);
            check_buckets(&x, buckets, 1);
        }
    }
    check_buckets(&random([1000], integer), usize::MAX, 70_000);
}

#[test]
fn a_short_tile_adds_nothing_to_the_last_bucket() {
    for len in ragged() {
        check_buckets(&random([len], |bits| bits as u32 | 255), 256, 256);
    }
}

#[test]
fn a_bucket_out_of_range_is_named() {
    for (buckets, stray) in [(0, 0), (1, 1), (3, 3), (256, 256), (257, 300), (2, 1 << 20)] {
        let x: Vector<u32> = (0..10_000).map(|n| if n == 9000 { stray } else { 0 }).collect();
        let facts = [&format!("bucket {stray} "), &format!("{buckets} buckets")[..]];
        check_fault(x.partition(buckets, modulo(usize::MAX)), &facts);
    }
}

#[test]
fn split_puts_keys_with_a_clear_bit_first() -> Result<()> {
    check("bit 0", algo::split(&Vector::from(vec![5, 2, 7, 4]), 0)?, &[2, 4, 5, 7]);
    let x = random([9001], |bits| bits as i32);
    for bit in [0, 13, 31] {
        let mut expected = x.read()?.to_vec();
        expected.sort_by_key(|key| key >> bit & 1);
        check(format!("bit {bit}"), algo::split(&x, bit)?, &expected);
    }
    assert_fails("bit 32", algo::split(&x, 32), InvalidArgument, &["no bit 32"]);
    Ok(())
}

#[test]
fn a_function_that_changes_each_time_it_is_asked_loses_no_item() -> Result<()> {
    let (x, asked): (Vector<usize>, _) =
        ((0..1000).collect(), &std::sync::atomic::AtomicUsize::new(0));
    let fickle = move |signature| {
        let divisor = 1 + asked.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 7;
        f!(|v: usize| v % divisor)(signature)
    };
    for backend in &backends() {
        let mut items = x.partition(8, fickle).run(backend)?.into_vec()?;
        items.sort_unstable();
        assert_eq!(items, x.read()?, "{backend}");
    }
    Ok(())
}
