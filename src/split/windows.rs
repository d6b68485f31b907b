//! A part of a MapOverlap is a MapOverlap of the items under its windows.

use std::ops::Range;

use skel_core::Result;
use skel_core::overlap::{Axis, Boundary, Within};

use super::cut::{Cut, resized};
use super::local::Local;
use super::plan::Home;
use super::splitter::Splitter;
use crate::graph::{Entry, Skeleton};

/// Some of the windows along an axis.
pub struct Strip {
    /// The items that they see, which may wrap.
    pub items: Range<usize>,
    /// The same windows over just those, after so many `unwanted` ones.
    axis: Axis,
    unwanted: usize,
}

impl Strip {
    pub fn new(whole: &Axis, results: Range<usize>) -> Self {
        let &Axis { input: len, before, lead, stride, boundary, .. } = whole;
        if results == (0..whole.output) {
            return Self { items: 0..len, axis: *whole, unwanted: 0 };
        }
        let start_of = |result: usize| (result * stride).cast_signed() - lead.cast_signed();
        let end =
            (start_of(results.start) + whole.reach(results.len()).cast_signed()).cast_unsigned();
        if boundary == Boundary::Wrap {
            let first = start_of(results.start).rem_euclid(len.cast_signed()).cast_unsigned();
            let input = whole.reach(results.len());
            let within =
                Within { first: (results.start * stride % len).wrapping_sub(before), period: len };
            let output = results.len();
            let axis = Axis { input, output, lead: 0, boundary: Boundary::Clamp, within, ..*whole };
            return Self { items: first..first + input, axis, unwanted: 0 };
        }
        // The strip keeps the edges that it reaches, and so needs the items that they reflect.
        let reflects = matches!(boundary, Boundary::Reflect | Boundary::Mirror);
        let lowest = if reflects && end > len { (2 * len - 1).saturating_sub(end) } else { len };
        let first = results.start.min((lowest + lead) / stride);
        let start = start_of(first).max(0).cast_unsigned();
        let lead = (-start_of(first)).max(0).cast_unsigned();
        let items = start..end.max(if reflects { lead + 1 } else { 0 }).min(len);
        let within = Within { first: start, ..Within::ITSELF };
        let axis = Axis { input: items.len(), output: results.end - first, lead, within, ..*whole };
        Self { items, axis, unwanted: results.start - first }
    }

    /// Their results, as `entry` has them along `axis`. The first of `inputs` is their items.
    pub fn results<'a>(
        &self,
        entry: &Entry<'a>,
        axis: usize,
        inputs: impl IntoIterator<Item = Local<'a>>,
    ) -> Local<'a> {
        let Some(&Skeleton::Overlap(mut frame, windows)) = entry.skeleton() else { unreachable!() };
        frame.overlap.0[axis] = self.axis;
        let shape = resized(entry.shape, axis, self.axis.output);
        Local::skeleton(entry, Skeleton::Overlap(frame, windows), inputs, shape)
            .slice(axis, self.unwanted..self.axis.output)
    }
}

/// The home of the results, given that of the items. A result lies with the centre of its window.
pub fn home(axis: &Axis, items: &Home) -> Home {
    let &Axis { input, output, span, before, lead, stride, boundary, .. } = axis;
    let first_from = |item: usize| item.saturating_sub(before - lead).div_ceil(stride).min(output);
    let inner = items.inner.map(|Range { start, end }| {
        let [has_start, has_end] =
            [start == 0, end == input].map(|is_edge| is_edge && boundary != Boundary::Wrap);
        let last = (end + lead + 1).saturating_sub(span).div_ceil(stride).min(output);
        let first = if has_start { 0 } else { (start + lead).div_ceil(stride) };
        first..if has_end { output } else { last }
    });
    Home { owned: items.owned.map(|it| first_from(it.start)..first_from(it.end)), inner, ..*items }
}

/// Whether `entry` is a MapOverlap whose results go on around the end as `cut` does.
pub fn wrap_around(entry: &Entry, cut: &Cut) -> bool {
    let Some(Skeleton::Overlap(frame, _)) = entry.skeleton() else { return false };
    let Axis { boundary, stride, output, .. } = frame.overlap.0[cut.axis];
    (boundary, stride) == (Boundary::Wrap, 1)
        && cut.ranges.iter().all(|range| range.len() <= output)
}

impl<'a> Splitter<'a> {
    pub fn overlap(&mut self, entry: &Entry<'a>, cut: &Cut) -> Result<Local<'a>> {
        let frame = entry.skeleton().and_then(Skeleton::frame).expect("it has windows");
        let axis = &frame.overlap.0[cut.axis];
        let items =
            self.part(entry.inputs[0], &cut.map(|results| Strip::new(axis, results).items))?;
        let weights = entry.inputs.get(1).map(|&weights| self.all_of(weights, cut)).transpose()?;
        let own = cut.of(self.worker.member);
        if own.is_empty() {
            return Ok(Local::nothing(entry.item));
        }
        Ok(Strip::new(axis, own).results(entry, cut.axis, [items].into_iter().chain(weights)))
    }
}
