//! Loops that a device records and replays.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::{mem, thread};

use skel::algo::{self, Order};
use skel::prelude::*;
use skel::{ErrorKind, Replay, Result};
use support::child::is_alone;
use support::operators::{ODD_SCALE, START, composition, integer, mix};
use support::{assert_fails, assert_same, backends, devices, random};

type Pair<'s> = (&'s mut Vector<u32>, &'s mut Vector<u32>);
type Step<'a> = &'a (dyn Fn(Pair, &Backend) -> Result<()> + Sync);
type Change<'a, const N: usize> = &'a (dyn Fn(&mut Array<u32, N>, &Backend) -> Result<()> + Sync);

/// Asserts that `iterate` gives what the plain loop does, and tells how often it called `step`.
#[track_caller]
fn calls(backend: &Backend, (len, steps): (usize, usize), step: Step) -> Result<usize> {
    let [mut x, mut y, mut plain_x, mut plain_y] = [len, len + 1, len, len + 1]
        .map(|seed| Vector::from(random([seed], integer).read().unwrap()[..len].to_vec()));
    (0..steps).try_for_each(|_| step((&mut plain_x, &mut plain_y), backend))?;
    let calls = AtomicUsize::new(0);
    backend.iterate(steps, (&mut x, &mut y), |state, backend| {
        calls.fetch_add(1, Relaxed);
        step(state, backend)
    })?;
    assert_same(backend, format!("x after {steps}"), x.read()?, plain_x.read()?);
    assert_same(backend, format!("y after {steps}"), y.read()?, plain_y.read()?);
    Ok(calls.into_inner())
}

fn stir((x, y): Pair, backend: &Backend) -> Result<()> {
    x.update_with(&*y, f!(|x, y| mix(x, y) ^ x >> 7)).run(backend)?;
    mem::swap(x, y);
    Ok(())
}

/// Every skeleton, each of which feeds the next. It replaces one array, and swaps the two.
fn everything((x, y): Pair, backend: &Backend) -> Result<()> {
    let len = x.len();
    let add = f!(|a: u32, b: u32| a + b);
    let maps = x.map(f!(|v| v | ODD_SCALE));
    let total = maps.reduce(START, composition()).run(backend)?;
    let mut z = maps.scan(START, composition()).map(f!(|v| v + total)).run(backend)?;
    let kept = z.filter(f!(|v| v % 3 == 0)).run_into(&mut *x, backend)?;
    let sum = z.update(f!(|v| v + kept as u32)).map(f!(|v| v >> 3)).sum().run(backend)?;
    z.update_at(x.map(f!(|v| (v as usize % len, v ^ sum))), add).run(backend)?;
    let sorted = z.sort_by(f!(|a, b| a < b)).partition(4, f!(|v| v as usize % 4));
    let rows = sorted.reshape([len / 50, 50]).sweep(1, f!(|hash, v| (mix(hash, v), hash))).along(1);
    let blurred =
        rows.map_overlap([1, 1], Edge::Wrap, f!(|w| mix(w[[-1, 0]], w[[1, 1]]))).repeat(5);
    let product = blurred.matmul(y.slice([..2500]).reshape([50, 50])).reshape([len]);
    *y = product.scan(0, add).segmented(x.map(f!(|v| v % 64 == 0))).run(backend)?;
    algo::radix_sort_bits(x, 3..9, Order::Ascending, backend)?;
    stir((x, y), backend)
}

/// A replay needs its memory back, which the tests beside this one might have taken.
#[test]
fn steps_are_replayed() -> Result<()> {
    if !is_alone() {
        return Ok(());
    }
    for backend in devices() {
        for steps in [0, 5, 6, 7, 64, 1001] {
            let calls = calls(&backend, (100, steps), &stir)?;
            assert!(calls <= steps.min(5), "{backend}: {calls} calls for {steps} steps");
        }
        let calls = calls(&backend, (20_000, 75), &everything)?;
        assert!(calls < 30, "{backend}: {calls} calls");
        for (start, most) in
            [(1, 9), (3, 9), (8, 50), (9, 50), (2000, usize::MAX), (99, 40), (40, 40)]
        {
            assert!(check_stop(&backend, start, most)? <= 12, "{backend}, from {start}");
        }
        check_frames(&backend)?;
        check_second_chance(&backend)?;
        check_unread(&backend)?;
    }
    Ok(())
}

#[test]
fn transforms_are_replayed_too() -> Result<()> {
    let step: Step = &|(x, y), backend| {
        let spectrum = x.map(f!(|v| Complex::new((v % 64) as f32, 0.0))).fft();
        y.update_with(spectrum, f!(|y, bin| mix(y, bin.re.to_bits()))).run(backend)?;
        stir((x, y), backend)
    };
    backends().iter().try_for_each(|backend| calls(backend, (256, 200), step).map(drop))
}

#[test]
fn a_step_that_needs_the_host_is_called_every_time() -> Result<()> {
    for backend in backends() {
        let outer = &backend;
        let log = Mutex::new(Vec::new());
        let table = Mutex::new(Scalar::new(0));
        let bump =
            |x: &mut Vector<u32>, by: u32, backend: &Backend| x.update(f!(|v| v + by)).run(backend);
        let inner = Mutex::new(Replay::new(stir, outer));
        let steps: [Step; 9] = [
            // What it reads does not change its launches for a while.
            &|(x, y), backend| {
                bump(x, 1 + u32::from(y.sum().run(backend)?.get()? % 16 == 0), backend)
                    .and(bump(y, 1, backend))
            },
            &|(x, y), backend| {
                bump(x, 1 + u32::from(y.sum().run(outer)?.get()? % 16 == 0), backend)
                    .and(bump(y, 1, backend))
            },
            &|(_, y), _| y.write().map(|items| items[0] += 1),
            &|(x, _), backend| x.update_with(View::from(&[1; 9]), f!(|a, b| a + b)).run(backend),
            &|state, _| stir(state, outer),
            &|state, _| inner.lock().unwrap().run(state),
            &|(x, y), backend| {
                x.update_with(&y.map(f!(|v| !v)).run(outer)?, f!(|a, b| a + b)).run(backend)
            },
            &|(x, _), backend| {
                log.lock().unwrap().push(x.sum().run(backend)?);
                bump(x, 1, backend)
            },
            &|(x, _), backend| {
                table.lock().unwrap().update_with(x.sum(), f!(|a, b| a + b)).run(backend)
            },
        ];
        for (n, step) in steps.into_iter().enumerate() {
            assert_eq!(calls(&backend, (9, 90), step)?, 90, "{backend}, step {n}");
        }
    }
    Ok(())
}

#[test]
fn a_step_that_changes_a_captured_array_is_noticed() -> Result<()> {
    for outer in &backends() {
        let on_host: Change<1> = &|count, _| count.write().map(|it| it[0] += 1);
        let on_outer: Change<1> = &|count, _| count.update(f!(|v| v + 1)).run(outer);
        for change in [on_host, on_outer] {
            let mut total = Vector::full([9], 0)?;
            let count = Mutex::new(Vector::full([9], 0)?);
            outer.iterate(100, &mut total, |total, backend| {
                let count = &mut *count.lock().unwrap();
                change(count, backend)?;
                total.update_with(&*count, f!(|a, b| a + b)).run(backend)
            })?;
            assert_eq!(total.read()?[0], 5050, "{outer}");
        }
    }
    Ok(())
}

fn bump(count: &mut Scalar<u32>, backend: &Backend) -> Result<()> {
    count.update(f!(|v| v + 1)).run(backend)
}

#[test]
fn a_step_that_changes_an_array_which_no_launch_sees_is_noticed() -> Result<()> {
    for outer in &backends() {
        let inner = Mutex::new(Replay::new(bump, outer));
        let first = OnceLock::new();
        let on_host: Change<0> = &|count, _| count.write().map(|it| it[0] += 1);
        let on_outer: Change<0> = &|count, _| bump(count, outer);
        let on_an_earlier_steps: Change<0> =
            &|count, lent| bump(count, first.get_or_init(|| lent.clone()));
        let replayed: Change<0> = &|count, _| inner.lock().unwrap().run(count);
        for change in [on_host, on_outer, on_an_earlier_steps, replayed] {
            let count = Mutex::new(Scalar::new(0));
            outer.iterate(100, &mut Scalar::new(0), |own, backend| {
                change(&mut count.lock().unwrap(), backend).and_then(|()| bump(own, backend))
            })?;
            assert_eq!(count.lock().unwrap().get()?, 100, "{outer}");
        }
    }
    Ok(())
}

#[test]
fn a_step_that_reads_its_state_on_another_thread_is_noticed() -> Result<()> {
    let step = |(total, frame): (&mut Scalar<u32>, &mut Scalar<u32>), backend: &Backend| {
        let gain = thread::scope(|scope| scope.spawn(|| frame.get()).join()).unwrap()?;
        total.update(f!(|total| total + gain)).run(backend)
    };
    for backend in backends() {
        let mut replay = Replay::new(step, &backend);
        let mut total = Scalar::new(0);
        let mut frame = Scalar::new(0);
        for gain in [0; 10].into_iter().chain(10..20) {
            frame.write()?.fill(gain);
            replay.run((&mut total, &mut frame))?;
        }
        assert_eq!(total.get()?, 145, "{backend}");
    }
    Ok(())
}

#[test]
fn a_step_that_publishes_a_clone_of_its_state_is_noticed() -> Result<()> {
    for backend in backends() {
        let latest = Mutex::new(Vector::full([9], 0)?);
        let step = |(x, y): Pair, backend: &Backend| {
            x.map(f!(|v| v + 1)).run_into(&mut *y, backend)?;
            mem::swap(x, y);
            *latest.lock().unwrap() = x.clone();
            Ok(())
        };
        let mut replay = Replay::new(step, &backend);
        let (mut x, mut y) = (Vector::full([9], 0)?, Vector::full([9], 0)?);
        for n in 1..=30 {
            replay.run((&mut x, &mut y))?;
            assert_eq!(latest.lock().unwrap().read()?[0], n, "{backend}");
        }
    }
    Ok(())
}

#[test]
fn a_step_that_counts_on_the_host_is_noticed() -> Result<()> {
    for backend in backends() {
        let mut total = Scalar::new(0);
        let count = AtomicU32::new(0);
        backend.iterate(100, &mut total, |total, backend| {
            let n = count.fetch_add(1, Relaxed);
            total.update(f!(|total| total + n)).run(backend)
        })?;
        assert_eq!(total.get()?, 4950, "{backend}");
    }
    Ok(())
}

/// Counts down from `start` for at `most` so many steps, and tells how often the step was called.
pub fn check_stop(backend: &Backend, start: usize, most: usize) -> Result<usize> {
    let mut n = Scalar::new(start);
    let mut before = Scalar::new(0);
    let calls = AtomicUsize::new(0);
    let taken = backend.iterate_until(most, (&mut n, &mut before), |(n, before), backend| {
        calls.fetch_add(1, Relaxed);
        *before = mem::replace(n, n.map(f!(|n| n - 1)).run(backend)?);
        n.map(f!(|n| n == 0)).run(backend)
    })?;
    let left = start - start.min(most);
    assert_eq!((taken, n.get()?, before.get()?), (start.min(most), left, left + 1), "{backend}");
    Ok(calls.into_inner())
}

#[test]
fn a_fault_in_a_late_step_is_an_error_and_ends_the_loop() -> Result<()> {
    let table = Vector::from_iter(1..=150_u32);
    let step = |n: &mut Scalar<u32>, backend: &Backend| {
        n.update(f!(|n| table[n as usize])).run(backend)?;
        // With a made-up value, this would never end.
        let wait = f!(|n: u32| {
            let mut left = n;
            while left != 1 {
                left = left.saturating_sub(1);
            }
            left == 0
        });
        n.map(wait).run(backend)
    };
    for backend in backends() {
        let mut n = Scalar::new(0);
        let outcome = backend.iterate(400, &mut n, |n, backend| step(n, backend).map(drop));
        assert_fails(&backend, outcome.and_then(|()| n.get()), ErrorKind::Fault, &["index 150"]);
        let outcome = backend.iterate_until(usize::MAX, &mut Scalar::new(0), step);
        assert_fails(&backend, outcome, ErrorKind::Fault, &["index 150"]);

        let mut n = Scalar::new(0);
        backend.iterate(150, &mut n, |n, backend| step(n, backend).map(drop))?;
        assert_eq!(n.map(f!(|n| n + 1)).run(&backend)?.get()?, 151, "{backend}");
    }
    Ok(())
}

#[test]
fn loops_nest_and_share_a_backend_with_other_threads() -> Result<()> {
    let nested: Step = &|state, backend| backend.iterate(9, state, stir);
    let scanning: Step = &|(x, y), backend| {
        *x = x.scan(0, f!(|a: u32, b: u32| a + b)).run(backend)?;
        stir((x, y), backend)
    };
    for backend in &backends() {
        let is_done = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                let [mut x, mut y] = [(); 2].map(|()| random([20_000], integer));
                while !is_done.load(Relaxed) {
                    scanning((&mut x, &mut y), backend).and(x.read()).unwrap();
                }
            });
            let loops = [nested, scanning, scanning]
                .map(|step| scope.spawn(move || calls(backend, (20_000, 100), step)));
            let outcomes = loops.map(|it| it.join());
            is_done.store(true, Relaxed);
            outcomes.into_iter().try_for_each(|it| it.unwrap().map(drop))
        })?;
    }
    Ok(())
}

/// Between two runs of a `Replay`, the host writes one array, reads another, and sometimes keeps a clone.
fn check_frames(backend: &Backend) -> Result<()> {
    let calls = AtomicUsize::new(0);
    let step = |(sums, frame): Pair, backend: &Backend| {
        calls.fetch_add(1, Relaxed);
        sums.update_with(frame.scan(0, f!(|a: u32, b: u32| a + b)), f!(|a, b| a + b)).run(backend)
    };
    let mut replay = Replay::new(step, backend);
    let mut sums = Vector::full([9000], 0)?;
    let mut frame = Vector::full([9000], 0)?;
    let mut kept = None;
    for n in 1..=40 {
        frame.write()?.fill(n);
        replay.run((&mut sums, &mut frame))?;
        assert_eq!(sums.read()?[8999], 9000 * n * (n + 1) / 2, "{backend}");
        if n == 20 {
            kept = Some(sums.clone());
        }
    }
    let kept = kept.unwrap().map(f!(|v| v)).run(backend)?;
    assert_eq!(kept.read()?[0], 210, "{backend}");
    assert!(calls.load(Relaxed) <= 10, "{backend}: {calls:?} calls");
    Ok(())
}

/// A step that needs the host for a while is replayed once it no longer does.
fn check_second_chance(backend: &Backend) -> Result<()> {
    let calls = AtomicUsize::new(0);
    let step = |n: &mut Scalar<u32>, backend: &Backend| {
        if calls.fetch_add(1, Relaxed) < 30 {
            n.get()?;
        }
        n.update(f!(|n| n + 1)).run(backend)
    };
    let mut replay = Replay::new(step, backend);
    let mut n = Scalar::new(0);
    (0..300).try_for_each(|_| replay.run(&mut n))?;
    assert_eq!(n.get()?, 300, "{backend}");
    assert!((30..100).contains(&calls.load(Relaxed)), "{backend}: {calls:?} calls");
    Ok(())
}

/// A loop that could fault gives its memory back, even if nobody asks whether it did.
fn check_unread(backend: &Backend) -> Result<()> {
    let before = backend.counters().allocations;
    for _ in 0..100 {
        let step = |n: &mut Scalar<u32>, backend: &Backend| n.update(f!(|n| 7 / n)).run(backend);
        backend.iterate(9, &mut Scalar::new(1), step)?;
        calls(backend, (9, 1), &stir)?;
    }
    assert!(backend.counters().allocations < before + 10, "{backend}");
    Ok(())
}
