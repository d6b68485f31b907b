//! A MapOverlap that is applied to its own results, several steps to a launch.

use skel_core::layout::{Dims, RANK};
use skel_core::overlap::{Boundary, Overlap};
use skel_core::{Result, bail};

use super::dividing;
use super::overlap::{Extended, Windows};
use super::patches::{Patches, Stepping};
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuner::{Shape, Variants, Work};
use crate::tuning::packet_len;
use crate::{Chain, Plan, Workspace};

/// One step. Its windows keep the shape.
pub struct Repeated {
    /// What the first step reads.
    pub input: Extended,
    /// What each makes of a window.
    pub windows: Windows,
    /// A second source, and the function that makes the next item of a window's result and its item.
    pub second: Option<(Chain, Chain)>,
    /// All this, as a model sees it.
    pub stepping: Stepping,
}

impl Plan<'_> {
    /// Hands `sink` the outcome of so many `steps`, for which [fusing pays](Stepping::pays).
    pub fn repeat(&self, step: &Repeated, steps: usize, sink: &Chain) -> Result<()> {
        let source = &step.input.source;
        let stepping = &step.stepping;
        let device = self.gpu.info();
        let item = source.result();
        let shape = stepping.overlap.each(|axis| axis.input);
        let patches = |shape: Shape| Patches::new(stepping, shape, device, self.tuning);
        let Some(model) = stepping.best(steps, device, self.tuning) else {
            bail!(Unsupported, "no block of {} has room for these windows", device.name);
        };
        let room =
            || self.scratch(source.items(), item).map(|it| Workspace::dense(&it, shape, item));
        let mut rooms = Vec::new();
        let is_tuned = self.job.options.tuner.is_some();
        if is_tuned {
            rooms.push(room()?);
        }
        let best = self.best_shape(&Variants {
            work: Work::Repeat { span: stepping.overlap.each(|axis| axis.span) },
            size: item.size(),
            results: source.items(),
            model: model.shape,
            // A trial must not take a step that the run would not, nor show `sink` an earlier one.
            kernel: &|shape: Shape| {
                let sink = rooms.first().map_or(sink, |it| &it.sink);
                Some(step.kernel(&patches(shape).filter(|_| shape.factor <= steps)?, source, sink))
            },
        })?;

        let launches = steps.div_ceil(best.factor);
        while rooms.len() < (launches - 1).min(2) {
            rooms.push(room()?);
        }
        for n in 0..launches {
            let factor = best.factor.min(steps - n * best.factor);
            let patches = patches(Shape { factor, ..best }).expect("fewer steps take less room");
            let source = if n == 0 { source } else { &rooms[(n - 1) % 2].source };
            let sink = if n + 1 == launches { sink } else { &rooms[n % 2].sink };
            // Only the last launch writes the target, so the others need not wait for it to be planned.
            self.job.submit(self)?;
            self.launch(step.kernel(&patches, source, sink))?;
        }
        Ok(())
    }
}

impl Repeated {
    fn kernel<'a>(&'a self, patches: &Patches, source: &'a Chain, sink: &'a Chain) -> Kernel<'a> {
        let overlap = &self.stepping.overlap;
        let radius = self.stepping.overlap.radius();
        let &Patches {
            shape: Shape { threads, factor: steps }, lanes, patch, halo, results, ..
        } = patches;
        let blocks = patches.blocks(overlap);
        let lens = overlap.each(|axis| axis.input);
        let packet =
            |chain: &Chain| dividing(packet_len(chain.widest_item()).min(patch[3]), lens[3]);
        let boundaries = boundaries(overlap);
        // An index may lie a block's extent past the end, and a lag more on the walk through the planes.
        let wraps_twice = |n: usize| {
            boundaries[n] == Boundary::Wrap as usize && lens[n] < results[n] + 4 * halo[n]
        };

        let kernel = Kernel::new(template!("repeat"), blocks.iter().product(), threads)
            .alias("Item", source.result())
            .define("TILE_IS_PRIVATE", true)
            .define("IS_STENCIL", matches!(self.windows, Windows::Stencil(_)))
            .define("COMBINES", self.second.is_some())
            .define("LEVELS", patches.levels)
            .resident(patches.resident)
            .define("LANES", lanes)
            .define("ROWS", patch[2])
            .define("COLUMNS", patch[3])
            .define("RADIUS", radius)
            .define("SPAN", overlap.each(|axis| axis.span))
            .define("LEAD", overlap.each(|axis| axis.lead))
            .define("STRIDE", [1; RANK])
            .define("LAST", std::array::from_fn::<_, RANK, _>(|n| (lens[n] - 1) % patch[n]))
            .define("BOUNDARY", boundaries)
            .define("REACHES_FAR", (0..RANK).any(wraps_twice))
            .uniform("steps", steps)
            .uniform("blocks", blocks)
            .uniform("results", results)
            .uniform("halo", halo)
            .function("constants", &self.input.constants)
            .stream("load", source, packet(source))
            .stream("store", sink, packet(sink));
        let mut kernel = self.windows.plug(kernel, overlap);
        if let Some((other, combine)) = &self.second {
            kernel = kernel
                .alias("Other", other.result())
                .stream("other", other, packet(other))
                .function("combine", combine);
        }
        // What a function makes up after a fault goes on to other threads.
        kernel.can_fault = kernel.ports.iter().any(|port| port.chain.has_checks);
        kernel
    }
}

/// What lies beyond an axis matters only if windows reach along it.
fn boundaries(overlap: &Overlap) -> Dims {
    overlap.each(|axis| if axis.span > 1 { axis.boundary } else { Boundary::Clamp } as usize)
}
