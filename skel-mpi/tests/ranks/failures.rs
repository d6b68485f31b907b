//! What goes wrong on one of three ranks.

use skel::{Error, ErrorKind, Result};
use skel_mpi::prelude::*;

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("an error on this rank too");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
#[ignore = "the other tests run it under mpirun"]
fn on_each_rank() -> Result<()> {
    let mut cluster = crate::start();
    let rank = cluster.rank();
    let x = indices([30]).map(f!(|[i]| i as i32)).run(&cluster)?;
    let assert_works = |cluster: &Cluster| assert_eq!(x.sum().run(cluster).unwrap().get(), Ok(435));

    // A fault in each rank's block in turn, which a device finds only when something is read.
    for (owner, zero) in [(0, 9), (1, 15), (2, 20)] {
        let inverse = x.map(f!(|v| 100 / (v - zero)));
        let slope = inverse.map_overlap([1], Edge::Wrap, f!(|w| w[1] - w[-1]));
        assert_fails(slope.sum().run(&cluster), ErrorKind::Fault, &format!("rank {owner}: "));
        let gathered = inverse.run(&cluster).and_then(|inverse| inverse.gather(0, &cluster));
        assert_fails(gathered, ErrorKind::Fault, "zero");
        assert_works(&cluster);
    }

    let len = if rank == 1 { 31 } else { 30 };
    assert_fails(Vector::full([len], 0, &cluster), ErrorKind::Cluster, "not making the same call");
    let outcome = if rank == 2 { cluster.finish() } else { x.sum().run(&cluster).map(drop) };
    assert_fails(outcome, ErrorKind::Cluster, "not making the same call");
    let outcome = if rank == 2 { x.max().run(&cluster) } else { x.sum().run(&cluster) };
    assert_fails(outcome, ErrorKind::Cluster, "not making the same call");
    assert_fails(x.slice([..len]).run(&cluster), ErrorKind::Shape, "rank 1: the ranges [0..31]");
    assert_fails(x.gather(3, &cluster), ErrorKind::InvalidArgument, "no rank 3");
    assert_fails(Vector::<u8>::scatter(None, &cluster), ErrorKind::InvalidArgument, "0 ranks");
    assert_fails(Vector::full([1 << 60], 0_u8, &cluster), ErrorKind::OutOfMemory, "memory");
    assert_fails(
        x.slice([1..]).zip(x.slice([..29])).run(&cluster),
        ErrorKind::Shape,
        "split differently",
    );
    assert_fails(cluster.set_weight(0), ErrorKind::InvalidArgument, "every weight is 0");

    let own = if rank == 2 { Err(Error::new(ErrorKind::Shape, "no such file")) } else { Ok(()) };
    let kind = if rank == 2 { ErrorKind::Shape } else { ErrorKind::Cluster };
    assert_fails(cluster.agree(own), kind, "no such file");
    assert_works(&cluster);

    if rank != 1 {
        for _ in 0..2 {
            assert_fails(x.sum().run(&cluster), ErrorKind::Cluster, "rank 1 has left");
        }
    }
    Ok(())
}

#[test]
#[ignore = "the other tests run it under mpirun"]
fn one_rank_panics() {
    let outcome = std::panic::catch_unwind(|| {
        let cluster = crate::start();
        assert_ne!(cluster.rank(), 2);
        Vector::full([9], 0, &cluster).map(drop)
    });
    if let Ok(outcome) = outcome {
        assert_fails(outcome, ErrorKind::Cluster, "rank 2 has left");
    }
}
