//! How a block lays out its threads' patches for several steps of a MapOverlap, and how many steps pay.

use std::array;

use skel_core::layout::{Dims, RANK};
use skel_core::overlap::Overlap;
use skel_device::DeviceInfo;

use super::unit;
use crate::Gpu;
use crate::tuner::Shape;
use crate::tuning::{FUSED_STEPS, Tuning, floor_power_of_two};

/// A step of a repeated MapOverlap, as far as its cost goes.
#[derive(Clone, Copy)]
pub struct Stepping {
    /// Its windows.
    pub overlap: Overlap,
    /// The bytes of an item, and of one of its second source.
    pub sizes: [usize; 2],
    /// The operations of one result.
    pub operations: f64,
}

pub(super) struct Patches {
    /// Its factor is the steps that a launch takes.
    pub shape: Shape,
    /// The steps that are under way at once, each at its own plane.
    pub levels: usize,
    /// The blocks that should share a multiprocessor.
    pub resident: usize,
    /// Threads side by side.
    pub lanes: usize,
    /// The items of a thread, those before a block's results, and those results.
    pub patch: Dims,
    pub halo: Dims,
    pub results: Dims,
}

impl Stepping {
    /// Whether several of so many `steps` are better taken in one launch.
    pub fn pays(&self, steps: usize, gpu: &Gpu) -> bool {
        let device = gpu.info();
        let cells = self.cells();
        let operations = cells * (self.operations + unit::LOAD_OPERATIONS);
        let alone = time(device, operations, cells * self.bytes(1.0));
        self.best(steps, device, &gpu.tuning).is_some_and(|it| it.step_time(self, device) < alone)
    }

    /// The patches that the model expects to be quickest.
    pub(super) fn best(
        &self,
        steps: usize,
        device: &DeviceInfo,
        tuning: &Tuning,
    ) -> Option<Patches> {
        let shapes = FUSED_STEPS
            .into_iter()
            .filter(|&factor| factor <= steps)
            .map(|factor| Shape { threads: tuning.tile_threads, factor });
        let all = shapes.filter_map(|shape| Patches::new(self, shape, device, tuning));
        all.min_by(|a, b| a.step_time(self, device).total_cmp(&b.step_time(self, device)))
    }

    fn cells(&self) -> f64 {
        self.overlap.0.iter().map(|axis| axis.input as f64).product()
    }

    /// The bytes that a launch moves for each cell, if it reads each so many `times`.
    fn bytes(&self, times: f64) -> f64 {
        let [item, other] = self.sizes.map(|size| size as f64);
        item + (item + other) * (1.0 + unit::HALO_MISSES * (times - 1.0))
    }
}

impl Patches {
    /// `None` if the windows reach beyond the next patch or bounce twice, if the steps leave no result, or if a block
    /// has no room for them.
    pub fn new(
        stepping: &Stepping,
        shape: Shape,
        device: &DeviceInfo,
        tuning: &Tuning,
    ) -> Option<Self> {
        let Stepping { overlap, sizes: [size, other], .. } = stepping;
        let rules = &tuning.patches;
        let lens = overlap.each(|axis| axis.input);
        let radius = overlap.radius();
        let Shape { threads, factor: steps } = shape;
        if radius[0] > 0 || (0..RANK).any(|n| radius[n] > rules.most_radius || radius[n] >= lens[n])
        {
            return None;
        }
        let walks = radius[1] > 0;
        let words = size.div_ceil(4);
        let held = floor_power_of_two(
            if walks { rules.walking_words } else { rules.words }
                / (words + if walks { 0 } else { other.div_ceil(4) }),
        );
        let columns = held.min(rules.columns).max(radius[3].next_power_of_two());
        let rows = (held / columns).min(lens[2]).max(radius[2]).next_power_of_two();
        let patch = [1, 1, rows, columns];
        let levels = if walks { steps } else { 1 };
        let halo: Dims = array::from_fn(|n| (steps * radius[n]).next_multiple_of(patch[n]));

        let widest = if walks { rules.walking_lanes } else { rules.lanes };
        let lanes =
            if radius[2] == 0 { threads } else { widest.min(threads / rules.least_stack).max(1) };
        let lanes = lanes.min((lens[3] + 2 * halo[3]).div_ceil(columns).next_power_of_two());
        let within =
            |extent: usize, n: usize| extent.checked_sub(2 * halo[n]).filter(|&len| len > 0);
        let (height, width) = (within(threads / lanes * rows, 2)?, within(lanes * columns, 3)?);
        let tiles = lens[0] * lens[2].div_ceil(height) * lens[3].div_ceil(width);
        let walk = lens[1].div_ceil((rules.walks_for_each_unit * device.units).div_ceil(tiles));
        let planes = if walks { walk.max(rules.planes_for_each_of_halo * halo[1]) } else { 1 };

        let seen = (1..RANK).map(|n| patch[n] + 2 * radius[n]).product::<usize>();
        let inner = rows.saturating_sub(2 * radius[2]) * columns.saturating_sub(2 * radius[3]);
        let shared = levels * (rows * columns - inner).max(1) * threads * size;
        let all_words = levels * (seen * words + rows * columns * other.div_ceil(4));
        let cap = rules.register_caps.iter().find(|(most, _)| all_words <= *most);
        let resident = cap
            .zip(device.unit_registers)
            .map_or(1, |((_, each), all)| (all / (each * threads)).max(1));
        let results = [1, planes, height, width];
        let fits = all_words <= rules.most_words && shared <= device.max_block_shared;
        fits.then_some(Self { shape, levels, resident, lanes, patch, halo, results })
    }

    pub fn blocks(&self, overlap: &Overlap) -> Dims {
        array::from_fn(|n| overlap.0[n].input.div_ceil(self.results[n]))
    }

    /// The cycles of a launch, over its steps.
    fn step_time(&self, stepping: &Stepping, device: &DeviceInfo) -> f64 {
        let blocks = self.blocks(&stepping.overlap).iter().product::<usize>();
        let extent = |n: usize| self.results[n].min(stepping.overlap.0[n].input) + 2 * self.halo[n];
        let each =
            (extent(1) + self.levels - 1) * self.shape.threads * self.patch[2] * self.patch[3];
        let steps = self.shape.factor as f64;
        let cells = stepping.cells();
        let computed = blocks.next_multiple_of(device.units) as f64 * each as f64;
        let operations = computed * steps * (stepping.operations + unit::EXCHANGE_OPERATIONS);
        time(device, operations, cells * stepping.bytes(blocks as f64 * each as f64 / cells))
            / steps
    }
}

/// The cycles of a launch that does so many `operations` and moves so many `bytes`.
fn time(device: &DeviceInfo, operations: f64, bytes: f64) -> f64 {
    let [computing, moving] = [operations / unit::OPERATIONS, bytes / unit::GLOBAL_BYTES]
        .map(|it| it / device.units as f64);
    unit::LAUNCH + computing.max(moving) + unit::UNHIDDEN * computing.min(moving)
}
