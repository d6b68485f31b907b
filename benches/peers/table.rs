//! The report as text.

use crate::report::{Entry, Report};

const COLUMNS: usize = 9;
const HEADINGS: [&str; COLUMNS] =
    ["case", "backend", "ms", "GB/s", "peer", "peer ms", "speed", "per byte", "of CUDA"];
const IS_TEXT: [bool; COLUMNS] = [true, true, false, false, true, false, false, false, false];

pub fn print(report: &Report) {
    println!();
    report.hardware.iter().for_each(|(backend, hardware)| println!("{backend:9} {hardware}"));
    report.notes.iter().for_each(|note| println!("{note}"));
    if report.small {
        println!("The GPU cases are shrunk.");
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
    report.failures.iter().for_each(|failure| println!("FAILED {failure}"));
}

fn cells(entry: &Entry) -> [String; COLUMNS] {
    let show =
        |number: Option<f64>, digits| number.map_or(String::new(), |it| format!("{it:.digits$}"));
    let milliseconds =
        |seconds: Option<f64>| seconds.map_or("failed".into(), |it| format!("{:.4}", it * 1e3));
    [
        entry.case.clone(),
        entry.backend.clone(),
        milliseconds(entry.seconds),
        show(entry.bytes.zip(entry.seconds).map(|(bytes, time)| bytes as f64 / time / 1e9), 1),
        entry.peer.clone().unwrap_or_default(),
        entry.peer.as_ref().map_or(String::new(), |_| milliseconds(entry.peer_seconds)),
        show(entry.speed, 2),
        show(entry.speed_per_byte, 2),
        show(entry.of_cuda, 2),
    ]
}
