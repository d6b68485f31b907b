//! A panel for each curve of a sweep, with a line for each backend and each peer.

use bench_support::chart::{BLUE, FAINT, GRID, HEADING, MARGIN, ORANGE, TEXT, WIDTH};
use bench_support::chart::{Ink, Page, bounds, typeset};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{caveat, distinct};
use crate::Result;
use crate::report::{Entry, Report};
use crate::sweep::{Point, Sweep};
use crate::targets::FLOOR;

const OURS: [Ink; 3] = [BLUE, Ink(0x0E9F9F, 0x3FD0C9), Ink(0x1A7F37, 0x57C46B)];
const THEIRS: [Ink; 6] = [
    ORANGE,
    Ink(0x8250DF, 0xB48EFF),
    Ink(0xCF222E, 0xFF7B72),
    Ink(0xA98600, 0xE3C341),
    Ink(0xC9459B, 0xF58FCB),
    Ink(0x7A5230, 0xC49A74),
];

const PANEL_HEIGHT: i32 = 290;
/// The room left of a plot for its ticks, and right of it for its lines' names.
const TICKS: i32 = 42;
const NAMES: i32 = 128;

struct Panel<'a> {
    title: String,
    on_gpu: bool,
    backend: &'a str,
    lines: Vec<Line>,
}

struct Line {
    name: String,
    ink: Ink,
    points: Vec<(usize, f64)>,
}

pub fn chart(report: &Report, sweep: Sweep) -> Result<Option<String>> {
    let panels = panels(report, sweep);
    if panels.is_empty() {
        return Ok(None);
    }
    let title = match sweep {
        Sweep::Size => "Throughput against size, in billions of items a second",
        Sweep::Filter => "Time against filter size, in ms",
        Sweep::Tiling => "Time against tiling factor, in ms",
    };
    let hardware = distinct(panels.iter().map(|it| report.hardware(it.backend))).join("; ");
    let subtitle = format!("{hardware}.{}", caveat(report, panels.iter().any(|it| it.on_gpu)));

    let columns = panels.len().min(2);
    let width = (WIDTH - MARGIN) / columns as i32;
    let corner = |n: usize| {
        (MARGIN + width * (n % columns) as i32, HEADING + PANEL_HEIGHT * (n / columns) as i32)
    };
    let draw = |page: &Page| {
        panels.iter().enumerate().try_for_each(|(n, it)| it.draw(page, sweep, corner(n), width))
    };
    let height = corner(panels.len() - 1).1 + PANEL_HEIGHT;
    Page::render(height, [title, &subtitle], &[&OURS[..], &THEIRS].concat(), draw).map(Some)
}

fn panels(report: &Report, sweep: Sweep) -> Vec<Panel<'_>> {
    let points = report.results.iter().filter_map(|it| Some((it, Point::of(&it.case)?)));
    let points = Vec::from_iter(points.filter(|(_, point)| point.sweep == sweep));
    let backends = distinct(points.iter().map(|(entry, _)| &*entry.backend));
    let peers = points.iter().filter_map(|(entry, _)| entry.peer.as_deref());
    let peers = distinct(peers.filter(|&it| it != FLOOR));

    let panel = |(curve, on_gpu): (&str, bool)| {
        let points = points.iter().filter(|it| it.1.curve == curve && it.0.on_gpu == on_gpu);
        let line = |name: String, ink, seconds: &dyn Fn(&Entry) -> Option<f64>| {
            let place = |&(entry, Point { at, .. }): &(&Entry, Point)| {
                let ms = seconds(entry)? * 1e3;
                Some((at, if sweep == Sweep::Size { at as f64 / ms / 1e6 } else { ms }))
            };
            let mut points = Vec::from_iter(points.clone().filter_map(place));
            points.sort_by_key(|&(at, _)| at);
            points.dedup_by_key(|&mut (at, _)| at);
            Line { name, ink, points }
        };
        let ours = backends.iter().zip(OURS.iter().cycle()).map(|(&backend, &ink)| {
            line(format!("Skel {backend}"), ink, &|it| it.seconds.filter(|_| it.backend == backend))
        });
        let theirs = peers.iter().zip(THEIRS.iter().cycle()).chain([(&FLOOR, &FAINT)]);
        let theirs = theirs.map(|(&peer, &ink)| {
            line(peer.into(), ink, &|it| {
                it.peer_seconds.filter(|_| it.peer.as_deref() == Some(peer))
            })
        });
        // Ours come last, to be drawn on top.
        let lines = Vec::from_iter(theirs.chain(ours).filter(|it| !it.points.is_empty()));
        let title = format!("{curve}{}", if on_gpu { "" } else { ", on the CPU" });
        let backend = &points.clone().next()?.0.backend;
        lines.iter().any(|it| it.points.len() > 1).then_some(Panel {
            title,
            on_gpu,
            backend,
            lines,
        })
    };
    let curves = distinct(points.iter().map(|(entry, point)| (&*point.curve, entry.on_gpu)));
    curves.into_iter().filter_map(panel).collect()
}

impl Panel<'_> {
    fn draw(&self, page: &Page, sweep: Sweep, (left, top): (i32, i32), width: i32) -> Result<()> {
        page.text(&typeset(&self.title), (left, top + 14), HPos::Left, TEXT)?;
        let right = left + width - NAMES;
        let bottom = top + PANEL_HEIGHT - 38;
        let left = left + TICKS;
        let top = top + 36;

        let points = || self.lines.iter().flat_map(|line| &line.points);
        let mut places = distinct(points().map(|&(at, _)| at));
        places.sort();
        let is_linear = sweep == Sweep::Tiling;
        let levels = levels(bounds(points().map(|&(_, value)| value)), is_linear);
        let x = scale(places.iter().map(|&at| at as f64), [left, right], is_linear);
        let y = scale(levels.iter().copied(), [bottom, top], is_linear);

        for &level in &levels {
            page.line([(left, y(level)), (right, y(level))], GRID, 1)?;
            page.text(&(level as f32).to_string(), (left - 7, y(level)), HPos::Right, FAINT)?;
        }
        let mut free = i32::MIN;
        for &at in &places {
            let x = x(at as f64);
            let label = sweep.label(at);
            page.line([(x, bottom), (x, bottom + 4)], FAINT, 1)?;
            if x >= free {
                page.text(&label, (x, bottom + 15), HPos::Center, FAINT)?;
                free = x + 28;
            }
        }

        let mut ends = Vec::new();
        for line in &self.lines {
            let path = Vec::from_iter(line.points.iter().map(|&(at, it)| (x(at as f64), y(it))));
            let dot = |&at| page.0.draw(&Circle::new(at, 3, line.ink.light().filled()));
            path.iter().try_for_each(dot)?;
            ends.extend(path.last().map(|&(_, y)| (y, line)));
            page.line(path, line.ink, 2)?;
        }
        // Each name is level with its line's end, or as near as the others leave room for.
        ends.sort_by_key(|&(y, _)| y);
        let mut free = i32::MIN;
        for (&(y, line), below) in ends.iter().zip((0..ends.len() as i32).rev()) {
            let y = y.min(bottom - 15 * below).max(free);
            page.text(&line.name, (right + 9, y), HPos::Left, line.ink)?;
            free = y + 15;
        }
        Ok(())
    }
}

/// The pixel of each value, when the least and the greatest of `values` are at `from` and `to`.
fn scale(
    values: impl Iterator<Item = f64>,
    [from, to]: [i32; 2],
    is_linear: bool,
) -> impl Fn(f64) -> i32 {
    let warp = move |value: f64| if is_linear { value } else { value.ln() };
    let [least, most] = bounds(values.map(warp));
    move |value| {
        from + ((warp(value) - least) / (most - least) * f64::from(to - from)).round() as i32
    }
}

/// Round numbers that enclose the values: even steps from zero, or else powers of ten.
fn levels([least, most]: [f64; 2], is_linear: bool) -> Vec<f64> {
    if is_linear {
        let unit = 10_f64.powf((most / 6.0).log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|it| most <= 6.0 * it * unit).unwrap_or(10.0) * unit;
        return (0..=(most / step).ceil() as i32).map(|n| f64::from(n) * step).collect();
    }
    let multiples: &[f64] = if most / least < 100.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let powers = least.log10().floor() as i32..=most.log10().floor() as i32 + 1;
    let all =
        Vec::from_iter(powers.flat_map(|n| multiples.iter().map(move |it| it * 10_f64.powi(n))));
    let first = all.partition_point(|&it| it <= least).saturating_sub(1);
    all.iter().copied().take(all.partition_point(|&it| it <= most) + 1).skip(first).collect()
}

impl Sweep {
    fn label(self, at: usize) -> String {
        match self {
            Self::Size => typeset(&format!("2^{}", at.ilog2())),
            Self::Filter => format!("{at}²"),
            Self::Tiling => at.to_string(),
        }
    }
}
