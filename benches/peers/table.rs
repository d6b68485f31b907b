//! The report as text.

use crate::report::{Entry, Report};

const COLUMNS: usize = 10;
const HEADINGS: [&str; COLUMNS] =
    ["case", "backend", "ms", "GB/s", "peer", "peer ms", "speed", "per byte", "of CUDA", "target"];
const IS_TEXT: [bool; COLUMNS] = [true, true, false, false, true, false, false, false, false, true];

pub fn print(report: &Report) {
    println!();
    for device in &report.devices {
        println!("{:9} {}", device.backend, report.hardware(&device.backend));
    }
    report.notes.iter().for_each(|note| println!("{note}"));
    if report.small {
        println!("The GPU cases are shrunk, and their targets are meant for the full size.");
    }
    println!("Speed is the peer's time over ours, so above 1 Skel is faster.\n");

    let lines = Vec::from_iter(report.results.iter().map(cells));
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|n| lines.iter().map(|line| line[n].len()).max().unwrap_or(0));
    for line in [&HEADINGS.map(String::from)].into_iter().chain(&lines) {
        let cells = (0..COLUMNS).filter(|&n| widths[n] > 0).map(|n| {
            let cell = &line[n];
            let width = widths[n].max(HEADINGS[n].len());
            if IS_TEXT[n] { format!("{cell:width$}  ") } else { format!("{cell:>width$}  ") }
        });
        println!("{}", String::from_iter(cells).trim_end());
    }

    let verdicts = || report.results.iter().flat_map(|entry| &entry.targets);
    let [met, missed] =
        [true, false].map(|met| verdicts().filter(|it| it.met == Some(met)).count());
    println!("\nTargets: {met} met, {missed} missed.");
    report.failures.iter().for_each(|failure| println!("FAILED {failure}"));
}

fn cells(entry: &Entry) -> [String; COLUMNS] {
    let show =
        |number: Option<f64>, digits| number.map_or(String::new(), |it| format!("{it:.digits$}"));
    let milliseconds = |seconds: Option<f64>, failed| {
        if failed { "failed".into() } else { show(seconds.map(|it| it * 1e3), 4) }
    };
    let peer_failed = entry.peer.is_some() && entry.peer_seconds.or(entry.speed).is_none();
    [
        entry.case.clone(),
        entry.backend.clone(),
        milliseconds(entry.seconds, entry.failed),
        show(entry.bytes.zip(entry.seconds).map(|(bytes, time)| bytes as f64 / time / 1e9), 1),
        entry.peer.clone().unwrap_or_default(),
        milliseconds(entry.peer_seconds, peer_failed),
        show(entry.speed, 2),
        show(entry.speed_per_byte, 2),
        show(entry.of_cuda, 2),
        Vec::from_iter(entry.targets.iter().map(ToString::to_string)).join(", "),
    ]
}
