//! The rules that give each kind of node its home.

use skel_core::Result;
use skel_core::layout::{Dims, Layout, Lines, RANK};
use skel_cpu::first_where;

use super::{Method, Plan, inputs, refusal};
use crate::graph::{Entry, Graph, Id, Reindex, Scatter, Skeleton};
use crate::split::cut::{Cut, common, first_long, runs_across, twin};
use crate::split::windows;

/// A line that cannot be split is computed by each member, if it has no more items.
const SHORT_LINE: usize = 1 << 16;

#[derive(Clone)]
pub struct Home {
    /// It gives each item to one member.
    pub owned: Cut,
    /// What each can compute with nothing from the others. That is only an estimate, on which no result depends.
    pub inner: Cut,
    /// Of the array that decides it.
    pub bytes: f64,
}

impl Home {
    fn exactly(owned: Cut) -> Self {
        Self { inner: owned.clone(), owned, bytes: 0.0 }
    }

    pub fn map(&self, change: impl Fn(&Cut) -> Option<Cut>) -> Option<Self> {
        let owned = change(&self.owned)?;
        Some(Self { inner: change(&self.inner).unwrap_or_else(|| owned.clone()), owned, ..*self })
    }

    /// Whether `cut` takes little from other members.
    pub fn is_near(&self, cut: &Cut) -> bool {
        let slack = self.owned.ranges.iter().map(|owned| owned.len()).max().unwrap_or(0) / 4;
        let mut pairs = cut.ranges.iter().zip(&*self.owned.ranges);
        cut.axis == self.owned.axis
            && pairs.all(|(taken, owned)| taken.len() - common(taken, owned).len() <= slack)
    }
}

impl Plan {
    /// The cut of new items along `axis`.
    pub fn by_weights(&self, shape: &Dims, axis: usize) -> Cut {
        Cut::by_weights(shape, axis, &self.weights)
    }

    /// The cut of `id` along `axis`, in the order of the members, that moves least.
    pub fn in_order(&self, id: Id, shape: &Dims, axis: usize) -> Cut {
        let home = self[id].home.as_ref().map(|home| &home.owned);
        let fitting = home.filter(|it| it.axis == axis && it.is_in_order());
        fitting.cloned().unwrap_or_else(|| self.by_weights(shape, axis))
    }

    /// The home of `id`, or one that shares the work.
    pub fn home_or_even(&self, id: Id, shape: &Dims) -> Home {
        self[id].home.clone().unwrap_or_else(|| self.even(shape))
    }

    pub(super) fn even(&self, shape: &Dims) -> Home {
        Home::exactly(self.by_weights(shape, first_long(shape)))
    }

    /// The largest array stays where it is.
    pub(super) fn of_zip(&self, inputs: &[Id]) -> Option<Home> {
        let homes = inputs.iter().filter_map(|&input| self[input].home.as_ref());
        let mut home = homes.clone().rev().max_by(|a, b| a.bytes.total_cmp(&b.bytes))?.clone();
        for other in homes.filter(|it| it.owned.axis == home.owned.axis) {
            home.inner = home.inner.zip(&other.inner, common);
        }
        Some(home)
    }

    pub(super) fn of_view(&self, graph: &Graph, entry: &Entry, view: &Reindex) -> Option<Home> {
        let home = self[entry.inputs[0]].home.as_ref()?;
        let input = &graph[entry.inputs[0]];
        let Reindex::Affine(indices) = view else {
            let reshaped = home.map(|cut| cut.reshaped(&input.shape, &entry.shape));
            return Some(reshaped.unwrap_or_else(|| self.even(&entry.shape)));
        };
        let Layout { shape, strides, offset } = indices[home.owned.axis];
        let axis = (0..RANK).find(|&axis| shape[axis] > 1 && strides[axis] != 0)?;
        let passes = |bound: usize| {
            let index = |at: usize| offset.wrapping_add_signed(at.cast_signed() * strides[axis]);
            first_where(0..shape[axis], |at| (index(at) >= bound) == (strides[axis] > 0))
        };
        home.map(|cut| {
            let shown = cut.map(|range| {
                let [a, b] = [range.start, range.end].map(passes);
                a.min(b)..a.max(b)
            });
            Some(shown.along(axis))
        })
    }

    pub(super) fn of_skeleton(
        &self,
        graph: &Graph,
        entry: &Entry,
        skeleton: &Skeleton,
    ) -> Result<(Option<Home>, Method)> {
        let input = inputs(entry)[0];
        let shape = &graph[input].shape;
        let home = self.home_or_even(input, shape);
        let settled = |cut: Cut, method| {
            Ok((Some(Home { bytes: entry.bytes(), ..Home::exactly(cut) }), method))
        };
        let anew = || self.by_weights(&entry.shape, first_long(&entry.shape));
        match *skeleton {
            Skeleton::Overlap(frame, _) => {
                // In place, one part would write what the next still has to read.
                let method =
                    if self[input].reads_target { Method::Stored } else { Method::NearHome };
                Ok((Some(windows::home(&frame.overlap.0[home.owned.axis], &home)), method))
            }
            Skeleton::Repeat(_) => settled(home.owned, Method::Stored),
            Skeleton::Product(product) => {
                let [batch, rows, _, columns] = product.shape;
                let is_of_rows = |home: &Home| home.owned.axis == first_long(&[batch, rows, 1, 1]);
                let of_results = |cut: &Cut| cut.reshaped(&[batch, rows, 1, columns], &entry.shape);
                let home = Some(home).filter(is_of_rows).and_then(|home| home.map(of_results));
                Ok((home.or_else(|| Some(self.even(&entry.shape))), Method::NearHome))
            }
            Skeleton::Segments(_) => {
                let offsets =
                    self.in_order(entry.inputs[1], &graph[entry.inputs[1]].shape, RANK - 1);
                let segments = offsets.map(|range| common(&range, &(0..entry.len())));
                settled(if entry.len() > 1 { segments } else { anew() }, Method::AtHome)
            }
            Skeleton::Scatter(Scatter { start: Some(_), .. }) => settled(anew(), Method::AtHome),
            Skeleton::Scatter(_) | Skeleton::Filter | Skeleton::Measured(..) => {
                Ok((None, Method::Anywhere))
            }
            Skeleton::Partition(..) => settled(anew(), Method::Stored),
            Skeleton::Reproducible(_) => Ok((None, Method::Stored)),
            _ => {
                let lines = skeleton.lines().expect("the others have lines");
                let is_across =
                    |axis: &usize| graph[input].len() > 0 && runs_across(shape, *axis, lines);
                let of_results =
                    |cut: &Cut| Some(cut.clone().along(twin(shape, cut.axis, &entry.shape, lines)));
                let is_unsplit = self[input].home.is_none() || self[input].is_folded;
                match (skeleton, (0..RANK).find(is_across)) {
                    _ if is_across(&home.owned.axis) => {
                        Ok((home.map(of_results), Method::NearHome))
                    }
                    (Skeleton::Reduce(..), _) => Ok((None, Method::Stored)),
                    (Skeleton::Scan(..), _) => {
                        settled(self.along_lines(input, shape, lines), Method::AtHome)
                    }
                    (_, Some(axis)) => {
                        let across = Home::exactly(self.by_weights(shape, axis));
                        Ok((across.map(of_results), Method::NearHome))
                    }
                    (Skeleton::Sort(..), _) => settled(anew(), Method::Stored),
                    _ if is_unsplit || lines.len <= SHORT_LINE => Ok((None, Method::Whole)),
                    _ => Err(refusal(format_args!(
                        "the {} of a single line; gather its items, and run it on one backend",
                        skeleton.kind()
                    ))),
                }
            }
        }
    }

    /// A cut of `id` through all its `lines`, which gives each member a later part than the one before.
    pub fn along_lines(&self, id: Id, shape: &Dims, lines: Lines) -> Cut {
        let axis = (0..RANK).find(|&axis| shape[axis] > 1 && !runs_across(shape, axis, lines));
        self.in_order(id, shape, axis.unwrap_or(RANK - 1))
    }
}
