//! All that a run found, as `results.json` holds it. The table and the charts are made from this.

use std::collections::BTreeMap;

use bench_support::machine;
use serde_derive::{Deserialize, Serialize};

use crate::cases::Case;
use crate::options::Options;
use crate::race::{Row, Timed};

#[derive(Serialize, Deserialize)]
pub struct Report {
    /// What each backend ran on.
    pub hardware: BTreeMap<String, String>,
    /// Which of the rounds' times is taken: "median" or "least".
    pub statistic: String,
    /// Whether the GPU cases were shrunk.
    pub small: bool,
    /// The peers' versions, and which were skipped and why.
    pub notes: Vec<String>,
    pub failures: Vec<String>,
    pub results: Vec<Entry>,
}

/// One case on one backend, beside one peer. What failed or is wrong has no time and no ratio.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub case: String,
    /// Whether the case is one for GPUs.
    pub on_gpu: bool,
    /// What the inputs and the result take.
    pub bytes: Option<usize>,
    pub backend: String,
    pub seconds: Option<f64>,
    pub peer: Option<String>,
    pub peer_seconds: Option<f64>,
    /// The peer's time over ours.
    pub speed: Option<f64>,
    /// The same for each byte moved, where the two sides move different amounts.
    pub speed_per_byte: Option<f64>,
    /// Our time on CUDA over this one.
    pub of_cuda: Option<f64>,
}

impl Report {
    pub fn new(options: &Options) -> Self {
        let backends = options.basics.backends.iter();
        Self {
            hardware: backends.map(|it| (it.to_string(), machine::hardware(it))).collect(),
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
            self.results.push(Entry {
                case: case.name.clone(),
                on_gpu: case.on_gpu,
                bytes: row.bytes,
                backend: row.backend.clone(),
                seconds: seconds(&row.time),
                peer: peer.map(String::from),
                peer_seconds: peer_time.as_ref().and_then(seconds),
                speed,
                speed_per_byte: speed.zip(row.traffic).map(|(speed, traffic)| speed * traffic),
                of_cuda: cuda.filter(|it| it.backend != row.backend).and_then(|it| ratio(&it.time)),
            });

            let ours = (&*row.backend, &row.time);
            for (who, time) in [ours].into_iter().chain(peer.zip(peer_time.as_ref())) {
                let failure = time.as_ref().err().map(|why| format!("{}, {who}: {why}", case.name));
                self.failures.extend(failure.filter(|it| !self.failures.contains(it)));
            }
        }
    }
}
