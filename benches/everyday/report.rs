//! What a track's races found, as `results.json` holds it, as text, and as a chart.

use std::collections::BTreeMap;
use std::time::Duration;

use bench_support::chart::bars::{self, Bar};
use bench_support::{Result, machine};
use serde_derive::{Deserialize, Serialize};

use crate::track::Track;

const NAME_WIDTH: usize = 30;
const WIDTH: usize = 14;

#[derive(Serialize, Deserialize)]
pub struct Table {
    hardware: String,
    /// Speeds are the first one's.
    pub backends: Vec<String>,
    peers: Vec<String>,
    shrink: usize,
    /// The peers' versions, and which were skipped and why.
    notes: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    program: String,
    /// For each backend and peer that gave the right result.
    milliseconds: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
}

impl Row {
    pub fn new(program: &str) -> Self {
        Self { program: program.into(), milliseconds: BTreeMap::new(), failures: Vec::new() }
    }

    pub fn record(&mut self, entrant: &str, time: Result<Duration>) {
        match time {
            Ok(time) => self.milliseconds.extend([(entrant.into(), time.as_nanos() as f64 / 1e6)]),
            Err(why) => self.failures.push(format!("{entrant}: {why}")),
        }
    }
}

impl Table {
    pub fn new(track: &Track) -> Self {
        let processor = machine::processor().filter(|_| machine::is_cpu(track.backend()));
        let hardware = Vec::from_iter(processor.into_iter().chain([track.backend().description()]));
        Self {
            hardware: hardware.join(", "),
            backends: track.backends.iter().map(ToString::to_string).collect(),
            peers: track.peers.iter().map(|it| it.name().into()).collect(),
            shrink: track.shrink,
            notes: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Prints the row too.
    pub fn add(&mut self, row: Row, mut notes: Vec<String>) {
        self.print_row(&row);
        self.rows.push(row);
        notes.retain(|it| !self.notes.contains(it));
        self.notes.extend(notes);
    }

    pub fn print(&self) {
        self.print_heading();
        self.rows.iter().for_each(|row| self.print_row(row));
        self.print_summary();
    }

    pub fn print_heading(&self) {
        println!("\n{}. Times are in ms. {}", self.hardware, self.explanation());
        print_line("program", self.entrants().cloned().chain(["speed".into()]));
    }

    fn print_row(&self, row: &Row) {
        let time = |entrant| row.milliseconds.get(entrant).map(|it| format!("{it:.3}"));
        let speed = self.bar(row).map(|it| format!("{:.2}", it.speed));
        let cells = self.entrants().map(time).chain([speed]);
        print_line(&row.program, cells.map(Option::unwrap_or_default));
        row.failures.iter().for_each(|failure| println!("  FAILED {failure}"));
    }

    pub fn print_summary(&self) {
        let bars = self.bars();
        if !bars.is_empty() {
            let wins = bars.iter().filter(|it| it.speed >= 1.0).count();
            let mean = (bars.iter().map(|it| it.speed.ln()).sum::<f64>() / bars.len() as f64).exp();
            println!("Skel wins {wins} of {}. The geometric mean speed is {mean:.2}.", bars.len());
        }
        self.notes.iter().for_each(|note| println!("{note}"));
    }

    /// `None` if no peer ran.
    pub fn chart(&self) -> Result<Option<String>> {
        let bars = self.bars();
        let title = format!("Everyday programs on {}", self.hardware);
        let subtitle = match self.rows.iter().filter(|it| !it.failures.is_empty()).count() {
            0 => self.explanation(),
            failed => format!("{} Runs failed in {failed} of the programs.", self.explanation()),
        };
        (!bars.is_empty()).then(|| bars::chart([&title, &subtitle], &bars)).transpose()
    }

    fn explanation(&self) -> String {
        let work = if self.shrink > 1 { format!(", at 1/{} size", self.shrink) } else { "".into() };
        format!("Speed is the fastest peer's time over Skel's on {}{work}.", self.backends[0])
    }

    fn entrants(&self) -> impl Iterator<Item = &String> {
        self.backends.iter().chain(&self.peers)
    }

    fn bars(&self) -> Vec<Bar<'_>> {
        self.rows.iter().filter_map(|row| self.bar(row)).collect()
    }

    fn bar<'a>(&'a self, row: &'a Row) -> Option<Bar<'a>> {
        let ours = row.milliseconds.get(&self.backends[0])?;
        let theirs = self.peers.iter().filter_map(|peer| Some((peer, row.milliseconds.get(peer)?)));
        let (peer, fastest) = theirs.min_by(|a, b| a.1.total_cmp(b.1))?;
        Some(Bar { case: &row.program, peer, speed: fastest / ours })
    }
}

fn print_line(name: &str, cells: impl Iterator<Item = String>) {
    let cells = String::from_iter(cells.map(|cell| format!("{cell:>WIDTH$}")));
    println!("{}", format!("{name:NAME_WIDTH$}{cells}").trim_end());
}
