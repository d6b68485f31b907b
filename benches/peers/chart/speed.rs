//! A bar for each case: how many times as fast as its fastest peer Skel is.

use bench_support::chart::bars::{self, Bar};

use super::{caveat, distinct};
use crate::Result;
use crate::report::{Entry, Report};
use crate::sweep::{Point, Sweep};
use crate::targets::FLOOR;

/// For the first backend that ran the GPU's cases, or the CPU's.
pub fn chart(report: &Report, on_gpu: bool) -> Result<Option<String>> {
    let mut entries = Vec::from_iter(report.results.iter().filter(|it| it.on_gpu == on_gpu));
    let Some(backend) = entries.first().map(|it| &it.backend) else { return Ok(None) };
    entries.retain(|it| it.backend == *backend);
    let bars = bars(&entries);
    if bars.is_empty() {
        return Ok(None);
    }

    let title = format!("Skel on {}", report.hardware(backend));
    let subtitle = format!(
        "The peer's time over Skel's, on the backend {backend}. To the right of 1×, Skel is faster.{}",
        caveat(report, on_gpu),
    );
    bars::chart([&title, &subtitle], &bars).map(Some)
}

/// Each case beside its fastest peer. Tiling factors and a GPU's lesser sizes have charts of their
/// own, and a case that moves other bytes than its peer has no plain speed.
fn bars<'a>(entries: &[&'a Entry]) -> Vec<Bar<'a>> {
    let points = Vec::from_iter(entries.iter().filter_map(|it| Point::of(&it.case)));
    let is_elsewhere = |entry: &Entry| match Point::of(&entry.case) {
        Some(Point { sweep: Sweep::Tiling, .. }) => true,
        Some(Point { sweep: Sweep::Size, curve, at }) if entry.on_gpu => {
            points.iter().any(|other| other.curve == curve && other.at > at)
        }
        _ => false,
    };
    let has_bar = |it: &&Entry| {
        let is_timed = it.seconds.is_some() && it.speed_per_byte.is_none();
        is_timed && it.peer.as_deref() != Some(FLOOR) && !is_elsewhere(it)
    };
    let hardest = |case: &'a str| {
        let rivals = entries.iter().copied().filter(|it| it.case == case).filter(has_bar);
        let bar = |it: &'a Entry| Some(Bar { case, peer: it.peer.as_deref()?, speed: it.speed? });
        rivals.filter_map(bar).min_by(|a, b| a.speed.total_cmp(&b.speed))
    };
    distinct(entries.iter().map(|it| &*it.case)).into_iter().filter_map(hardest).collect()
}
