//! The file from which a search that was stopped goes on. docs/command.md states its format.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use skel_fstat::{Candidate, Noise};

use super::Problem;
use super::search::{Progress, Selection};
use crate::output::Output;

const FORMAT: &str = "skel fstat checkpoint";
const VERSION: u32 = 1;

/// It is saved after a tenth of the time so far, within these bounds.
const SOONEST: Duration = Duration::from_secs(1);
const LATEST: Duration = Duration::from_secs(60);

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    format: String,
    version: u32,
    search: Identity,
    /// The number of the next template.
    next: usize,
    singular: usize,
    /// A template's number, a bin and its 2F.
    candidates: Vec<(usize, usize, f32)>,
}

/// All that the list depends on, by what a user calls it. Numbers are text, which compares exactly.
type Identity = BTreeMap<String, String>;

pub struct Checkpoint {
    path: PathBuf,
    search: Identity,
    share: Range<usize>,
    bins: usize,
    opened: Instant,
    due: Instant,
}

impl Checkpoint {
    /// For the templates with the numbers in `share`.
    pub fn new(
        path: &Path,
        problem: &Problem,
        selection: Selection,
        share: Range<usize>,
    ) -> Result<Self> {
        ensure!(
            !Output::check(path)?.is_stream(),
            "a checkpoint is read again, so it must be a file"
        );
        let Problem { data, noise, band, grid, sinc_terms, bank } = problem;
        let noise = match noise {
            Noise::RunningMedian(window) => format!("median of {window}"),
            Noise::Assumed(levels) => {
                let mut levels: Vec<_> =
                    levels.iter().map(|(name, it)| format!("{name}={it:e}")).collect();
                levels.sort();
                levels.join(",")
            }
            other => bail!("a checkpoint cannot hold the noise {other:?}"),
        };
        let or_none = |text: Option<String>| text.unwrap_or("none".into());
        let search = [
            ("data", format!("{:016x}", data.fingerprint()?)),
            ("templates", format!("{:016x}", bank.fingerprint())),
            ("share of templates", format!("{} to {}", share.start, share.end)),
            ("band", format!("{},{}", band.low, band.high)),
            ("bins", format!("{} of {:e}", grid.bins, grid.step)),
            ("noise", noise),
            ("sinc terms", sinc_terms.to_string()),
            ("top", or_none(selection.top.map(|it| it.to_string()))),
            ("threshold", or_none(selection.threshold.map(|it| it.to_string()))),
        ];
        let search = search.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let opened = Instant::now();
        Ok(Self {
            path: path.into(),
            search,
            share,
            bins: grid.bins,
            opened,
            due: opened + SOONEST,
        })
    }

    /// Takes `progress` as far as the file has it, if there is one.
    pub fn resume(&self, progress: &mut Progress) -> Result<()> {
        self.read(progress).with_context(|| format!("cannot resume from {}", self.path.display()))
    }

    /// Saves `progress` if it is time to, or the share is done.
    pub fn keep(&mut self, progress: &Progress) -> Result<()> {
        let start = Instant::now();
        if start < self.due && progress.next < self.share.end {
            return Ok(());
        }
        let candidates = progress.top.clone().into_sorted();
        let contents = Contents {
            format: FORMAT.into(),
            version: VERSION,
            search: self.search.clone(),
            next: progress.next,
            singular: progress.singular,
            candidates: candidates.iter().map(|it| (it.template, it.bin, it.two_f)).collect(),
        };
        Output::check(&self.path)?.write(|out| Ok(serde_json::to_writer(out, &contents)?))?;
        // A long list on a slow disk must not take the search's time.
        let pause = (self.opened.elapsed() / 10).clamp(SOONEST, LATEST).max(20 * start.elapsed());
        self.due = Instant::now() + pause;
        Ok(())
    }

    fn read(&self, progress: &mut Progress) -> Result<()> {
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            opened => opened?,
        };
        // As `mktemp` leaves it.
        if file.metadata()?.len() == 0 {
            return Ok(());
        }
        const FOREIGN: &str = "it is damaged, or is not a checkpoint";
        let Header { format, version } =
            serde_json::from_reader(BufReader::new(&file)).context(FOREIGN)?;
        ensure!(format == FORMAT, FOREIGN);
        ensure!(
            version == VERSION,
            "it is of version {version}, and this skel reads version {VERSION}"
        );
        file.rewind()?;
        let Contents { search, next, singular, candidates, .. } =
            serde_json::from_reader(BufReader::new(&file)).context(FOREIGN)?;

        let differs = |name: &&String| search.get(*name) != self.search.get(*name);
        let others: Vec<_> = self.search.keys().filter(differs).map(String::as_str).collect();
        ensure!(
            others.is_empty(),
            "it is of a search with other {}; repeat that search, or name another file",
            others.join(", ")
        );
        let done = self.share.start..next;
        let is_found = |&(template, bin, _): &_| done.contains(&template) && bin < self.bins;
        let is_sound =
            done.start <= done.end && done.end <= self.share.end && singular <= done.len();
        ensure!(is_sound && candidates.iter().all(is_found), FOREIGN);

        (progress.next, progress.singular) = (next, singular);
        let candidate = |(template, bin, two_f)| Candidate::new(template, bin, two_f);
        progress.top.extend(candidates.into_iter().map(candidate));
        Ok(())
    }
}
