//! A schedule, for people.

use std::fmt::{self, Display, Formatter};

use skel_core::layout::Layout;

use super::{Fusion, Origin, Schedule, Visited};
use crate::graph::{Entry, Id, Op, Skeleton, Way, Windows};

impl Display for Schedule<'_, '_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let stored = |n: usize| {
            let results = self.passes[n].steps.iter().map(|step| step.result);
            results.filter(move |&result| result != self.root && self.outlives(result, n))
        };
        let passes = self.passes.len();
        let temporaries = (0..passes).flat_map(stored).count();
        write!(f, "{passes} {}, ", if passes == 1 { "pass" } else { "passes" })?;
        write!(f, "{temporaries} {}", if temporaries == 1 { "temporary" } else { "temporaries" })?;
        (0..passes).try_for_each(|n| self.explain_pass(n, f))
    }
}

impl Schedule<'_, '_> {
    fn explain_pass(&self, n: usize, f: &mut Formatter) -> fmt::Result {
        let pass = &self.passes[n];
        let graph = self.graph;
        // For each node: whether the pass computes it, and the bytes that it reads of it.
        let mut is_computed = vec![false; self.notes.len()];
        let mut read = vec![0.0_f64; self.notes.len()];
        let mut written = 0.0;
        for &step in pass.steps {
            step.driver.inspect(|driver| is_computed[driver.0] = true);
            self.walk_step(step, &mut |Visited { id, entry, origin, views }| {
                let layout = match origin {
                    Origin::Computed => return is_computed[id.0] = true,
                    Origin::Stored if !pass.steps.iter().any(|it| it.result == id) => {
                        Layout::row_major(entry.shape)
                    }
                    Origin::Array(array) => array.layout,
                    Origin::Target(n) => graph.targets[n],
                    Origin::Stored | Origin::Positions => return,
                };
                let items = views.apply(&layout).distinct_items();
                read[id.0] = read[id.0].max(items as f64 * entry.item.size() as f64);
            });
            written += if self.outlives(step.result, n) { graph[step.result].bytes() } else { 0.0 };
        }
        let mut names = Vec::new();
        let mut captured = Vec::new();
        let mut read = read.iter().sum::<f64>();
        for entry in (0..is_computed.len()).filter(|&n| is_computed[n]).map(|n| &graph[Id(n)]) {
            names.extend(name(entry));
            for function in entry.functions() {
                // The run will report a view that does not fit.
                let _ = function.for_each_array(&mut |array| {
                    read += if captured.contains(array) { 0.0 } else { array.bytes() };
                    captured.push(*array);
                    Ok(())
                });
            }
        }
        let work = if names.is_empty() { "copy".into() } else { names.join(", ") };
        write!(f, "\n{}. {work}", n + 1)?;
        f.write_str(match pass.fusion {
            Fusion::None => "",
            Fusion::Siblings => ", side by side",
            Fusion::Rows => ", a row at a time",
            Fusion::Windows => ", a tile at a time",
        })?;
        write!(f, ": reads {read} bytes, writes {written}")
    }
}

fn name(entry: &Entry) -> Option<&'static str> {
    Some(match entry.op {
        Op::Map(_) => "map",
        Op::Pairs => "pairs",
        Op::Skeleton(Skeleton::Fft(_), Way::Routine(_)) => {
            "fft as a convolution, which takes several passes"
        }
        Op::Skeleton(Skeleton::Repeat(_), Way::Routine(_)) => {
            "repeat, which takes a pass for each step"
        }
        Op::Skeleton(Skeleton::Repeat(_), _) => "repeat, several steps at a time where that pays",
        Op::Skeleton(_, Way::Routine(_)) => {
            "convolve through the Fourier transform, which takes several passes"
        }
        Op::Skeleton(Skeleton::Overlap(_, Windows::Weighted { .. }), _) => "convolve",
        Op::Skeleton(skeleton, _) => {
            skeleton.reducer().map_or(skeleton.kind(), |reducer| reducer.name)
        }
        Op::Array(_) | Op::Target(_) | Op::Positions | Op::Zip | Op::View(_) => return None,
    })
}
