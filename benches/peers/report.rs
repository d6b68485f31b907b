//! All that a run found, as `results.json` holds it. The table and the charts are made from this.

use std::env::consts::{ARCH, OS};

use bench_support::machine;
use serde_derive::{Deserialize, Serialize};

use crate::cases::Case;
use crate::options::Options;
use crate::race::{Row, Timed};
use crate::sweep::Point;
use crate::targets::{self, Goal, Verdict};

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub machine: Machine,
    pub devices: Vec<Device>,
    /// Which of the rounds' times is taken: "median" or "least".
    pub statistic: String,
    /// Whether the GPU cases were shrunk.
    pub small: bool,
    /// The peers' versions, and which were skipped and why.
    pub notes: Vec<String>,
    pub failures: Vec<String>,
    pub results: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Machine {
    pub system: String,
    pub processor: Option<String>,
    pub threads: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Device {
    pub backend: String,
    pub description: String,
}

/// One case on one backend, beside one peer. What failed or is wrong has no time and no ratio.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    pub case: String,
    /// Whether the case is one for GPUs.
    pub on_gpu: bool,
    pub items: Option<usize>,
    /// What the inputs and the result take.
    pub bytes: Option<usize>,
    pub backend: String,
    pub seconds: Option<f64>,
    pub failed: bool,
    pub peer: Option<String>,
    pub peer_seconds: Option<f64>,
    /// The peer's time over ours.
    pub speed: Option<f64>,
    /// The same for each byte moved, where the two sides move different amounts.
    pub speed_per_byte: Option<f64>,
    /// Our time on CUDA over this one.
    pub of_cuda: Option<f64>,
    pub targets: Vec<Verdict>,
}

impl Report {
    pub fn new(options: &Options) -> Self {
        let devices = (options.basics.backends.iter())
            .map(|it| Device { backend: it.to_string(), description: it.description() });
        Self {
            machine: Machine {
                system: format!("{ARCH} {OS}"),
                processor: machine::processor(),
                threads: std::thread::available_parallelism().map_or(1, usize::from),
            },
            devices: devices.collect(),
            statistic: if options.least { "least" } else { "median" }.into(),
            small: options.small,
            notes: Vec::new(),
            failures: Vec::new(),
            results: Vec::new(),
        }
    }

    pub fn add(&mut self, case: &Case, rows: &[Row]) {
        let seconds = |time: &Timed| time.as_ref().ok().copied();
        let cuda = rows.iter().find(|row| row.backend.starts_with("cuda"));
        for row in rows {
            let (peer, peer_time) = row.peer.clone().unzip();
            let ratio = |other: &Timed| Some(seconds(other)? / seconds(&row.time)?);
            let speed = peer_time.as_ref().and_then(ratio);
            self.push(Entry {
                case: case.name.clone(),
                on_gpu: case.on_gpu,
                items: row.size.map(|it| it.items).or_else(|| Point::of(&case.name)?.items()),
                bytes: row.size.map(|it| it.bytes),
                backend: row.backend.clone(),
                seconds: seconds(&row.time),
                failed: row.time.is_err(),
                peer: peer.map(String::from),
                peer_seconds: peer_time.as_ref().and_then(seconds),
                speed,
                speed_per_byte: speed.zip(row.traffic).map(|(speed, traffic)| speed * traffic),
                of_cuda: cuda.filter(|it| it.backend != row.backend).and_then(|it| ratio(&it.time)),
                targets: Vec::new(),
            });

            let ours = (&*row.backend, &row.time);
            for (who, time) in [ours].into_iter().chain(peer.zip(peer_time.as_ref())) {
                let failure = time.as_ref().err().map(|why| format!("{}, {who}: {why}", case.name));
                self.failures.extend(failure.filter(|it| !self.failures.contains(it)));
            }
        }
    }

    /// Adds the geometric mean of the ratios of `cases`, for each backend that has them all.
    pub fn add_mean(&mut self, name: &str, cases: &[&str]) {
        let mean_of = |first: &Entry| {
            let find = |case| {
                self.results.iter().find(|it| it.case == case && it.backend == first.backend)
            };
            let mean = |ratio: fn(&Entry) -> Option<f64>| {
                let product: Option<f64> = cases.iter().map(|&case| ratio(find(case)?)).product();
                Some(product?.powf(1.0 / cases.len() as f64))
            };
            Some(Entry {
                case: name.into(),
                on_gpu: first.on_gpu,
                backend: first.backend.clone(),
                peer: first.peer.clone(),
                speed: Some(mean(|it| it.speed)?),
                of_cuda: mean(|it| it.of_cuda),
                ..Entry::default()
            })
        };
        let firsts = self.results.iter().filter(|it| it.case == cases[0]);
        Vec::from_iter(firsts.filter_map(mean_of)).into_iter().for_each(|mean| self.push(mean));
    }

    fn push(&mut self, mut entry: Entry) {
        entry.targets = targets::judge(&entry);
        // A goal that does not depend on the peer counts once.
        if self.results.iter().any(|it| it.case == entry.case && it.backend == entry.backend) {
            entry.targets.retain(|it| matches!(it.goal, Goal::Speed(_) | Goal::SpeedAtMost(_)));
        }
        self.results.push(entry);
    }

    /// What `backend` ran on.
    pub fn hardware(&self, backend: &str) -> String {
        let device = self.devices.iter().find(|it| it.backend == backend);
        let description = device.map_or(backend, |it| &it.description);
        match &self.machine.processor {
            Some(processor) if backend.starts_with("cpu") => format!("{processor}, {description}"),
            _ => description.into(),
        }
    }
}
