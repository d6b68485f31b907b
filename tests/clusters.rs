//! Clusters within one process.

use skel::prelude::*;
use skel::{ErrorKind, Result, algo};
use support::cluster::{check_all, hash};
use support::{backends, devices};

fn cpus(members: usize) -> Result<Cluster> {
    Cluster::new(vec!["cpu:1".parse()?; members])
}

/// The queue of `device` that takes the portable kernels.
fn portable(device: &Backend) -> Result<Backend> {
    format!("{}+portable", device.to_string().replace("+portable", "")).parse()
}

#[test]
fn threads_give_what_one_does() -> Result<()> {
    [1, 2, 3, 5].into_iter().try_for_each(|members| check_all(&mut cpus(members)?, false))
}

#[test]
fn so_does_a_device_beside_the_cpu() -> Result<()> {
    for device in devices() {
        check_all(&mut Cluster::new(["cpu:1".parse()?, device])?, true)?;
    }
    Ok(())
}

#[test]
#[ignore = "compiles several hundred kernels for each device"]
fn and_so_do_two_queues_on_one_device() -> Result<()> {
    for device in devices() {
        let second = portable(&device)?;
        check_all(&mut Cluster::new([device.clone(), second, device])?, false)?;
    }
    Ok(())
}

/// NVIDIA's assembler takes two of this kernel's offsets for one, if they are cut to 32 bits.
#[test]
fn a_strided_row_is_split_by_columns() -> Result<()> {
    let row = indices([1, 6]).map(f!(|[_, c]| ((c as u32 + 1) * 0x9e37_79b9) | (1 << 16)));
    for device in devices() {
        let cluster = Cluster::new(vec![portable(&device)?; 3])?;
        let row = row.run(&cluster)?;
        let edges = [Edge::Wrap, Edge::Constant(4)];
        let hashes = row.map_overlap([2, 1], edges, hash(2)).stride([3, 2]).run(&cluster)?;
        assert_eq!(hashes.read()?, [3_337_609_382, 3_694_534_908, 500_174_270]);
    }
    Ok(())
}

#[test]
fn a_list_of_names_is_a_cluster() -> Result<()> {
    let backend: Backend = "cpu:1, cpu:2".parse()?;
    assert_eq!(backend.to_string(), "cpu:1,cpu:2");
    assert_eq!(backend.with_fast_math().to_string(), "cpu:1+fast-math,cpu:2+fast-math");
    let x = indices(9).run(&backend)?;
    let plan = x.sum().explain(&backend)?;
    assert!(plan.starts_with("Split among 2 members, which exchange items for: reduce"), "{plan}");
    assert_eq!(Cluster::new([backend.clone(), backend])?.backends().len(), 4);
    assert_eq!(Cluster::new([]).unwrap_err().kind(), ErrorKind::InvalidArgument);
    Ok(())
}

#[test]
fn explain_names_the_skeletons_that_exchange_items() -> Result<()> {
    let cluster = cpus(3)?;
    let x = cluster.full([9, 9], 1.0_f32)?;
    let (centre, less) = (f!(|w: Window<f32, 2>| w[[0, 0]]), f!(|a: f32, b: f32| a < b));
    for (explanation, names) in [
        (x.map_overlap([0, 1], Edge::Wrap, centre).explain(&cluster), "no skeleton"),
        (x.map_overlap([1, 0], Edge::Wrap, centre).repeat(5).explain(&cluster), "repeat"),
        (x.sort_by(less).along(1).explain(&cluster), "no skeleton"),
        (x.sort_by(less).along(0).explain(&cluster), "sort"),
        (x.matmul(&x).explain(&cluster), "product"),
        (x.map(f!(|v| v + x[[0, 0]])).explain(&cluster), "captured arrays"),
    ] {
        let explanation = explanation?;
        assert!(explanation.contains(&format!("exchange items for: {names}\n")), "{explanation}");
    }
    Ok(())
}

#[test]
fn a_repeated_function_sees_no_window_that_would_hang_it() -> Result<()> {
    let step = f!(|w: Window<u32, 1>| {
        let rise = w[1] - w[0];
        let mut rest = 10;
        while rest >= rise {
            rest -= rise;
        }
        w[0] + rest
    });
    let x = Vector::from_iter(0..64_u32);
    let sum = x.map_overlap([1], Edge::Wrap, step).repeat(4).sum();
    let cluster = cpus(2)?;
    assert_eq!(sum.run(&cluster)?.get()?, 2116);
    Ok(())
}

#[test]
fn an_overwrite_mends_empty_blocks_too() -> Result<()> {
    let cluster = cpus(3)?;
    let mut x = indices(2).run(&cluster)?;
    assert_eq!(x.update(f!(|v| 1 / v)).run(&cluster).unwrap_err().kind(), ErrorKind::Fault);
    indices(2).run_into(&mut x, &cluster)?;
    assert_eq!(x.read()?, [0, 1]);
    Ok(())
}

#[test]
fn a_spoilt_input_leaves_the_target_alone() -> Result<()> {
    let cluster = cpus(3)?;
    let cpu = "cpu:1".parse::<Backend>()?;
    for (made_on, on) in [(&cpu, &cpu), (&cpu, &*cluster), (&*cluster, &*cluster)] {
        let (mut bad, mut good) = (indices(6).run(made_on)?, indices(6).run(made_on)?);
        let fault = bad.update(f!(|v| 1 / v)).run(made_on).unwrap_err();
        for outcome in [
            bad.run_into(&mut good, on),
            good.update_with(&bad, f!(|a, b| a + b)).run(on),
            good.update(f!(|v| bad[v])).run(on),
            indices(3)
                .map(f!(|_| (9, 9)))
                .run_into((good.slice_mut([..3]), bad.slice_mut([..3])), on),
        ] {
            assert_eq!(outcome.as_ref(), Err(&fault), "{made_on}, then {on}");
        }
        assert_eq!(good.read()?, [0, 1, 2, 3, 4, 5], "{made_on}, then {on}");
    }
    Ok(())
}

#[test]
fn so_does_a_temporary_that_no_member_has_room_for() -> Result<()> {
    let cluster = cpus(2)?;
    let mut x = indices(4).run(&cluster)?;
    let sorted = indices([4, 1 << 56]).map(f!(|[_, c]| c)).sort_by(f!(|a, b| a < b)).along(1);
    let why = sorted.sum().along(1).run_into(&mut x, &cluster).unwrap_err();
    assert_eq!((why.kind(), x.read()?), (ErrorKind::OutOfMemory, &[0, 1, 2, 3][..]));
    Ok(())
}

#[test]
fn targets_may_be_split_in_any_way() -> Result<()> {
    let changed = |on: &Backend| -> Result<_> {
        let mut x = indices(12).run(on)?;
        let mut y = Vector::from_iter(20..33);
        (&mut x, y.slice_mut([1..])).update(f!(|(a, b)| (b, a))).run(on)?;
        let mut x = x.run(on)?;
        algo::pitched(&mut x, 3, 4).scan_in_place(0, f!(|a, b| a + b)).along(1).run(on)?;
        let mut x = x.reshape([3, 4])?.run(on)?;
        let pairs = indices(5).map(f!(|i| (2 * i, i)));
        x.view_mut().transpose().update_at(pairs, f!(|a, b| a * 3 + b)).run(on)?;
        let mut x = x.run(on)?;
        let update = x.view_mut().reverse(0).update(f!(|v| v + 1));
        let last = update.map(f!(|v| v)).reduce(0, f!(|_, b| b)).run(on)?.get()?;
        Ok((x, y, last))
    };
    for backend in backends() {
        let cluster = Cluster::new([backend, "cpu:1".parse()?])?;
        assert_eq!(changed(&cluster)?, changed(&"cpu:1".parse()?)?, "{cluster:?}");
    }
    Ok(())
}

#[test]
fn a_scattered_minimum_of_enums_makes_up_no_variant() -> Result<()> {
    /// The greatest byte, at which a minimum of bytes starts, is how an `Option` of it spells `None`.
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    enum Level {
        Low,
        Middle = 127,
        High = 254,
    }
    use Level::{High, Low, Middle};

    let pairs = Vector::from(vec![(2_usize, Low); 100]);
    let lower = f!(|a: Level, b: Level| if (a as u8) < b as u8 { a } else { b });
    for backend in backends() {
        for on in [&backend, &*Cluster::new([backend.clone(), "cpu:1".parse()?])?] {
            let mut x = Vector::from([High, Middle, High, High]);
            x.update_at(&pairs, lower).run(on)?;
            assert_eq!(x.read()?, [High, Middle, Low, High], "{on}");
        }
    }
    Ok(())
}

#[test]
fn a_reproducible_argmin_finds_the_first() -> Result<()> {
    let x = Vector::from([3, 1, 2, 1]);
    let cluster = cpus(3)?;
    assert_eq!(x.argmin().reproducible().run(&cluster)?.get()?, (1, [1]));
    Ok(())
}

#[test]
fn an_operator_may_have_a_large_local_array() -> Result<()> {
    let add = f!(|a: usize, b: usize| {
        let mut table = [0; 1 << 19];
        table[b % 9] = a;
        table[b % 9] + b
    });
    let cluster = cpus(2)?;
    let x = Vector::from([3, 0, 2, 1]);
    assert_eq!(x.scan(0, add).run(&cluster)?.read()?, [3, 3, 5, 6]);
    let sorted = x.sort_by(f!(|a, b| add.call((a, 0)) < b)).run(&cluster)?;
    assert_eq!(sorted.read()?, [0, 1, 2, 3]);
    Ok(())
}

#[test]
fn an_array_goes_between_clusters_and_backends() -> Result<()> {
    let two = cpus(2)?;
    let three = cpus(3)?;
    let cpu = "cpu".parse()?;
    let mut x = indices(12).run(&two)?;
    x.update(f!(|v| v + 1)).run(&three)?;
    assert_eq!(x.read()?[11], 12);
    x.slice_mut([..3]).update(f!(|v| v * 10)).run(&three)?;
    x.write()?[11] = 0;
    x.update(f!(|v| v + 1)).run(&two)?;
    x.slice_mut([10..]).update(f!(|v| v * 2)).run(&cpu)?;
    // Its new rows straddle the blocks.
    let mut x = x.run(&three)?.reshape([4, 3])?;
    x.update(f!(|v| v - 1)).run(&three)?;
    assert_eq!(x.read()?, [10, 20, 30, 4, 5, 6, 7, 8, 9, 10, 23, 1]);
    Ok(())
}

#[test]
fn a_fault_in_one_block_is_an_error_and_the_cluster_goes_on() -> Result<()> {
    for backend in backends() {
        let cluster = Cluster::new([backend.clone(), "cpu:1".parse()?, backend])?;
        let x = indices(30).map(f!(|i| i as i32)).run(&cluster)?;
        let offsets = Vector::from([10, 11, 12, 14]);
        for zero in [9, 15, 20] {
            let inverse = x.map(f!(|v| 100 / (v - zero)));
            let slope = inverse.map_overlap([1], Edge::Wrap, f!(|w| w[1] - w[-1]));
            for outcome in [
                slope.sum().run(&cluster).map(drop),
                slope.run(&cluster).and_then(|it| it.into_vec()).map(drop),
                inverse.sort_by(f!(|a, b| a < b)).run(&cluster).map(drop),
                // These leave out the item that faults.
                inverse.slice([..0]).run(&cluster).and_then(Array::into_vec).map(drop),
                inverse.slice([..1]).run(&cluster).and_then(Array::into_vec).map(drop),
                inverse.index_axis(0, 1).run(&cluster).and_then(|it| it.get()).map(drop),
                inverse.sum().segments(&offsets).run(&cluster).and_then(Array::into_vec).map(drop),
            ] {
                assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Fault, "{cluster:?}");
            }
        }
        let sums = x.map(f!(|v| 100 / (v + 1))).sum().segments(&offsets).run(&cluster)?;
        assert_eq!(sums.read()?, [9, 8, 14]);
        assert_eq!(x.sum().run(&cluster)?.get()?, 435);
    }
    Ok(())
}

#[test]
fn faults_are_told_as_on_one_backend() -> Result<()> {
    let faults = |on: &Backend| {
        let mut x = Vector::from_iter(0..30);
        let offsets = Vector::from([0, 9, 18, 31]);
        [
            x.map(f!(|v| 1 / v)).slice([20..]).run(on).map(drop),
            x.sum().segments(&offsets).run(on).map(drop),
            x.sum().by_label(&x, 0).run(on).map(drop),
            x.update(f!(|v| 1 / (v - 29))).run(on),
            x.read().map(drop),
        ]
        .map(Result::unwrap_err)
    };
    assert_eq!(faults(&cpus(3)?.clone()), faults(&"cpu".parse()?));
    Ok(())
}

#[test]
fn a_comparison_that_is_no_order_loses_no_item() -> Result<()> {
    let cluster = cpus(3)?;
    let x = indices(999).map(f!(|i| if i % 7 == 0 { f32::NAN } else { (i * 37 % 101) as f32 }));
    match x.sort_by(f!(|a, b| a < b)).run(&cluster) {
        Ok(sorted) => {
            assert_eq!(sorted.filter(f!(|v| v.is_nan())).count().run(&cluster)?.get()?, 143)
        }
        Err(why) => assert_eq!(why.kind(), ErrorKind::Fault),
    }
    Ok(())
}

#[test]
fn a_device_gets_its_block_once_and_then_only_halos() -> Result<()> {
    const ROW_BYTES: u64 = 4 * 8;
    for device in devices() {
        let cluster = Cluster::new([device, "cpu:1".parse()?])?;
        let whole = Matrix::full([1000, 8], 1_u32)?;
        let before = cluster.counters();
        let (mut x, _) = (whole.run(&cluster)?, whole.run(&cluster)?);
        assert_eq!((cluster.counters() - before).bytes_uploaded, 500 * ROW_BYTES);

        let old = x.clone();
        let before = cluster.counters();
        let mean = old.map_overlap([1, 1], Edge::Clamp, f!(|w| (w[[-1, 0]] + w[[1, 0]]) / 2));
        mean.repeat(40).run_into(&mut x, &cluster)?;
        let spent = cluster.counters() - before;
        // All the steps share one exchange.
        assert_eq!((spent.downloads, spent.bytes_downloaded), (1, 40 * ROW_BYTES));
        assert_eq!((spent.uploads, spent.bytes_uploaded), (1, 40 * ROW_BYTES));
    }
    Ok(())
}
