//! A skeleton of each kind, from one matrix to another of its shape, and the same as plain loops.

use skel::Result;
use skel::prelude::*;
use support::operators::mix;
use support::{assert_same, integers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Map,
    /// Divides by this in place, so zero is a fault.
    Divide(u32),
    Copy(Half, Half),
    /// Copies the source's items from a borrowed slice, to all of the target or to half of it.
    Paste(Option<Half>),
    /// Captures the source, and makes a new array.
    Flip,
    SumRows,
    ScanRows,
    Stencil,
    Filter,
    Sort,
    Count,
}

/// Half of the rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Half {
    Top,
    Bottom,
    Even,
    OddUpwards,
}

/// A view of `$half` of `$whole`, which has `$rows` rows.
macro_rules! half {
    ($whole:expr, $half:expr, $rows:expr) => {
        match $half {
            Half::Top => $whole.slice_axis(0, ..$rows / 2),
            Half::Bottom => $whole.slice_axis(0, $rows / 2..),
            Half::Even => $whole.step(0, 2),
            Half::OddUpwards => $whole.reverse(0).step(0, 2),
        }
    };
}

impl Half {
    fn row(self, n: usize, rows: usize) -> usize {
        match self {
            Self::Top => n,
            Self::Bottom => rows / 2 + n,
            Self::Even => 2 * n,
            Self::OddUpwards => rows - 1 - 2 * n,
        }
    }
}

impl Step {
    /// One of each kind, none of which faults.
    pub const ALL: [Self; 10] = [
        Self::Map,
        Self::Divide(3),
        Self::Copy(Half::Even, Half::Bottom),
        Self::Flip,
        Self::SumRows,
        Self::ScanRows,
        Self::Stencil,
        Self::Filter,
        Self::Sort,
        Self::Count,
    ];

    pub fn reads_source(self) -> bool {
        !matches!(self, Self::Divide(_) | Self::ScanRows | Self::Sort)
    }

    pub fn keeps_target(self) -> bool {
        !matches!(self, Self::Map | Self::Paste(None) | Self::Flip | Self::Stencil)
    }

    /// The matrices have an even number of rows.
    pub fn run(self, from: &Matrix<u32>, to: &mut Matrix<u32>, backend: &Backend) -> Result<()> {
        let shape @ [rows, columns] = from.shape();
        let len = from.len();
        let add = f!(|a: u32, b: u32| a + b);
        match self {
            Self::Map => from.map(f!(|v| mix(v, 1))).run_into(to, backend),
            Self::Divide(divisor) => to.update(f!(|v| !(v / divisor))).run(backend),
            Self::Copy(these, those) => {
                half!(from, these, rows).run_into(half!(to.view_mut(), those, rows), backend)
            }
            Self::Paste(None) => View::from(from.read()?).reshape(shape).run_into(to, backend),
            Self::Paste(Some(those)) => View::from(&from.read()?[..len / 2])
                .reshape([rows / 2, columns])
                .run_into(half!(to.view_mut(), those, rows), backend),
            Self::Flip => {
                *to = indices(shape).map(f!(|[r, c]| from[[rows - 1 - r, c]])).run(backend)?;
                Ok(())
            }
            Self::SumRows => from.sum().along(1).run_into(to.view_mut().index_axis(1, 0), backend),
            Self::ScanRows => to.scan_in_place(0, add).along(1).run(backend),
            Self::Stencil => from
                .map_overlap([1, 1], Edge::Wrap, f!(|w| mix(w[[-1, 0]], w[[0, 1]])))
                .run_into(to, backend),
            Self::Filter => from
                .filter(f!(|v| v % 3 == 0))
                .run_into(to.view_mut().reshape([len]), backend)
                .map(drop),
            Self::Sort => to.sort_in_place_by(f!(|a, b| a < b)).run(backend),
            Self::Count => to.update_at(from.map(f!(|v| (v as usize % len, 1))), add).run(backend),
        }
    }

    /// What [`run`](Self::run) does, unless it faults.
    pub fn model(self, from: &[u32], to: &mut [u32], [rows, columns]: [usize; 2]) {
        let at = |row: usize, column: usize| row % rows * columns + column % columns;
        let mut fill = |item: &dyn Fn(usize, usize) -> u32| {
            (0..to.len()).for_each(|n| to[n] = item(n / columns, n % columns));
        };
        match self {
            Self::Map => fill(&|r, c| mix(from[at(r, c)], 1)),
            Self::Flip => fill(&|r, c| from[at(rows - 1 - r, c)]),
            Self::Stencil => fill(&|r, c| mix(from[at(r + rows - 1, c)], from[at(r, c + 1)])),
            Self::Divide(divisor) => to.iter_mut().for_each(|v| *v = !(*v / divisor)),
            Self::Copy(these, those) => {
                for n in 0..rows / 2 {
                    let row = &from[at(these.row(n, rows), 0)..][..columns];
                    to[at(those.row(n, rows), 0)..][..columns].copy_from_slice(row);
                }
            }
            Self::Paste(None) => to.copy_from_slice(from),
            Self::Paste(Some(those)) => {
                Self::Copy(Half::Top, those).model(from, to, [rows, columns])
            }
            Self::SumRows => {
                for (r, row) in from.chunks(columns).enumerate() {
                    to[at(r, 0)] = row.iter().copied().fold(0, u32::wrapping_add);
                }
            }
            Self::ScanRows => {
                for n in (0..to.len()).filter(|n| n % columns > 0) {
                    to[n] = to[n].wrapping_add(to[n - 1]);
                }
            }
            Self::Filter => {
                to.iter_mut().zip(from.iter().filter(|&v| v % 3 == 0)).for_each(|(to, v)| *to = *v);
            }
            Self::Sort => to.sort_unstable(),
            Self::Count => {
                for n in from.iter().map(|&v| v as usize % from.len()) {
                    to[n] = to[n].wrapping_add(1);
                }
            }
        }
    }
}

/// Holds each of `steps` to its model, on each of `backends`.
pub fn check_steps(steps: &[Step], shape: [usize; 2], backends: &[Backend]) -> Result<()> {
    let ((from, items), (_, before)) = (matrix(1, shape), matrix(2, shape));
    for step in steps {
        let mut expected = before.clone();
        step.model(&items, &mut expected, shape);
        for backend in backends {
            let mut to = Matrix::from_vec(shape, before.clone())?;
            step.run(&from, &mut to, backend)?;
            assert_same(backend, format!("{step:?}"), to.read()?, &expected);
        }
    }
    Ok(())
}

/// A matrix, and its items.
pub fn matrix(seed: u64, shape: [usize; 2]) -> (Matrix<u32>, Vec<u32>) {
    let items = integers(seed, shape[0] * shape[1]);
    (Matrix::from_vec(shape, items.clone()).unwrap(), items)
}

/// Tests that agree on a shape share their kernels.
pub const SMALL: [usize; 2] = [8, 4];
/// More tiles of a sort than one pass merges, and several parts of a filter.
pub const MEDIUM: [usize; 2] = [7000, 4];
