//! A device that runs out of memory, or fails in the middle of a run.

use skel::ErrorKind::{Device, OutOfMemory};
use skel::prelude::*;
use skel::{Result, algo};
use support::{assert_fails, assert_same};

use super::{CUDA, Dial, Mock, OPENCL, is_inside};
use crate::steps::{MEDIUM, SMALL, Step, check_steps, matrix};

const MEGABYTE: usize = 1 << 20;

/// A mock's device, and its memory.
struct Machine {
    backend: Backend,
    in_use: Dial,
    budget: Dial,
}

impl Machine {
    fn open(library: &str) -> Result<Self> {
        let backend = Backend::auto()?;
        Ok(Self {
            backend,
            in_use: Dial::of(library, "in_use"),
            budget: Dial::of(library, "budget"),
        })
    }

    /// Makes and drops two arrays of so many `bytes`.
    fn map(&self, bytes: usize) -> Result<()> {
        let shape = [bytes / 16, 4];
        Step::Map.run(&Matrix::full(shape, 0)?, &mut Matrix::full(shape, 0)?, &self.backend)
    }

    /// Leaves no memory free, and four megabytes idle in the pool.
    fn fill_pool(&self) -> Result<()> {
        self.budget.set(usize::MAX);
        self.map(2 * MEGABYTE)?;
        self.budget.set(self.in_use.get());
        Ok(())
    }

    /// Leaves so many `bytes` free, and the pool empty.
    fn leave(&self, bytes: usize) {
        self.budget.set(0);
        assert_fails("no memory", self.map(3 * MEGABYTE), OutOfMemory, &["3145728 bytes"]);
        self.budget.set(self.in_use.get() + bytes);
    }

    /// A source and a target whose only copies are on the device, and their items.
    fn resident(&self) -> Result<[(Matrix<u32>, Vec<u32>); 2]> {
        self.budget.set(usize::MAX);
        let mut both = [1, 2].map(|seed| matrix(seed, MEDIUM));
        for (array, _) in &mut both {
            *array = array.run(&self.backend)?;
        }
        Ok(both)
    }
}

#[test]
fn the_pool_gives_way_to_an_allocation_and_to_a_launch() -> Result<()> {
    if is_inside(Mock::opencl) {
        let machine = Machine::open(OPENCL)?;
        machine.fill_pool()?;
        let [(from, items), (mut to, mut expected)] = [1, 2].map(|seed| matrix(seed, SMALL));
        Step::Map.run(&from, &mut to, &machine.backend)?;
        assert!(machine.in_use.get() < MEGABYTE);

        machine.fill_pool()?;
        machine.budget.set(MEGABYTE);
        Step::Divide(3).run(&from, &mut to, &machine.backend)?;
        Step::Map.model(&items, &mut expected, SMALL);
        Step::Divide(3).model(&items, &mut expected, SMALL);
        assert_same(&machine.backend, "afterwards", to.read()?, &expected);
    }
    Ok(())
}

#[test]
fn a_launch_that_was_queued_is_not_tried_again() -> Result<()> {
    if is_inside(Mock::opencl) {
        let backend = Backend::auto()?;
        Dial::of(OPENCL, "flush_fails").set(1);
        check_steps(&[Step::Divide(3)], SMALL, &[backend])?;
    }
    Ok(())
}

#[test]
fn whichever_allocation_fails_nothing_is_lost() -> Result<()> {
    if !is_inside(Mock::opencl) {
        return Ok(());
    }
    let machine = Machine::open(OPENCL)?;
    let mut failures = 0;
    let backend = &machine.backend;
    for step in Step::ALL {
        // Each try has room for one more of the smallest allocations, or for many more.
        for room in (0..8).map(|n| n * 256).chain((0..).map(|n| 40_960 + n * 256)) {
            let [(from, items), (mut to, mut expected)] = machine.resident()?;
            machine.leave(room);
            let outcome = step.run(&from, &mut to, backend);
            let case = format!("{step:?} in {room}");
            if outcome.is_ok() {
                step.model(&items, &mut expected, MEDIUM);
            }
            assert_same(backend, &case, from.read()?, &items);
            assert_same(backend, &case, to.read()?, &expected);
            if outcome.is_ok() {
                break;
            }
            assert_fails(case, outcome, OutOfMemory, &[&backend.description(), "bytes"]);
            failures += 1;
        }
    }
    assert!(failures >= 16, "only {failures} runs failed");
    Ok(())
}

#[test]
fn whichever_launch_fails_no_half_written_target_is_read() -> Result<()> {
    if !is_inside(Mock::opencl) {
        return Ok(());
    }
    let machine = Machine::open(OPENCL)?;
    let mut spoilt = 0;
    let backend = &machine.backend;
    let launches_left = Dial::of(OPENCL, "launches_left");
    for (step, is_on_host) in Step::ALL.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        for launches in 0.. {
            let [(from, items), (mut to, before)] = machine.resident()?;
            if is_on_host {
                to.read()?;
            }
            launches_left.set(launches);
            let outcome = step.run(&from, &mut to, backend);
            launches_left.set(usize::MAX);
            let Err(error) = outcome else { break };
            assert_eq!(error.kind(), Device, "{error}");

            let case = format!("{step:?} after {launches} launches");
            assert_same(backend, &case, from.read()?, &items);
            // A copy shows what the device holds.
            match to.run(backend).and_then(Array::into_vec) {
                Ok(after) => assert_same(backend, &case, &after, &before),
                Err(later) => {
                    assert!(later == error && launches > 0 && !is_on_host, "{case}: {later}");
                    spoilt += 1;
                }
            }
        }
    }
    assert!(spoilt > 0, "a sort in place has several launches");
    Ok(())
}

#[test]
fn whichever_launch_of_a_radix_sort_fails_each_key_keeps_its_value() -> Result<()> {
    if is_inside(Mock::opencl) {
        let backend = Backend::auto()?;
        fail_each_launch_of_a_radix_sort(&backend)?;
        fail_each_launch_of_a_radix_sort(&*Cluster::new(vec![backend; 2])?)?;
    }
    Ok(())
}

fn fail_each_launch_of_a_radix_sort(backend: &Backend) -> Result<()> {
    let launches_left = Dial::of(OPENCL, "launches_left");
    let original = support::integers(1, 3000);
    for launches in 0.. {
        let mut keys = View::from(&original).run(backend)?;
        let mut values = indices(keys.shape()).map(f!(|[n]| n as u32)).run(backend)?;
        launches_left.set(launches);
        let outcome =
            algo::radix_sort_pairs(&mut keys, &mut values, algo::Order::Ascending, backend);
        launches_left.set(usize::MAX);
        let mut pairs: Vec<_> = values.into_vec()?.into_iter().zip(keys.into_vec()?).collect();
        pairs.sort_unstable();
        assert!(
            pairs.into_iter().eq((0..).zip(original.iter().copied())),
            "after {launches} launches"
        );
        if outcome.is_ok() {
            assert!(launches > 4, "a count and four passes take only {launches} launches");
            break;
        }
    }
    Ok(())
}

#[test]
fn the_pool_gives_way_to_a_kernels_code() -> Result<()> {
    if is_inside(Mock::cuda) {
        let machine = Machine::open(CUDA)?;
        let [(from, _), (mut to, _)] = machine.resident()?;
        machine.fill_pool()?;
        Step::Stencil.run(&from, &mut to, &machine.backend)?;
        assert!(machine.in_use.get() < MEGABYTE);
    }
    Ok(())
}

/// Skel's own transform rounds otherwise, so it must not stand in for want of memory.
#[test]
fn cufft_and_the_pool_give_way_to_each_other() -> Result<()> {
    if is_inside(Mock::cuda) {
        let machine = Machine::open(CUDA)?;
        let transforms = Dial::of(CUDA, "transforms");
        machine.leave(MEGABYTE / 2);
        assert_fails("plan", transform(64, &machine.backend), OutOfMemory, &["cuFFT"]);
        machine.fill_pool()?;
        machine.budget.set(machine.in_use.get() + MEGABYTE / 2);
        transform(64, &machine.backend)?;
        assert_eq!(transforms.get(), 1);

        // Only the plan's memory is left, for another plan and then for arrays.
        machine.budget.set(machine.in_use.get() + MEGABYTE / 4);
        transform(128, &machine.backend)?;
        assert_eq!(transforms.get(), 2);
        machine.map(MEGABYTE / 2)?;
    }
    Ok(())
}

pub fn transform(len: usize, backend: &Backend) -> Result<()> {
    Vector::full([len], Complex::new(1.0_f32, 0.0))?.fft().run(backend).map(drop)
}
