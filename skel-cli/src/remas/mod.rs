//! `skel remas`: follows a performance through its score.

mod losses;
mod plot;
mod rows;
mod timing;

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget};
use skel::{Backend, Choice, Float};
use skel_remas::{FRAME, Follower, HOP, Options, SAMPLE_RATE, Score, Training};

use self::losses::Losses;
use self::plot::Curve;
use self::rows::Rows;
use self::timing::Timing;
use crate::audio::{Audio, Layout};
use crate::output::{self, is_dash, name};
use crate::report::{self, unreadable};

/// With fewer of its chords learnt, a score would draw the follower to those that are.
const LEAST_COVERAGE: f64 = 50.0;

#[derive(clap::Args)]
pub struct Args {
    /// A MIDI file of format 0 or 1
    #[arg(value_name = "SCORE")]
    score: PathBuf,

    /// A WAV, AIFF, FLAC, MP3 or Ogg Vorbis file, or - for signed 16-bit little-endian samples on
    /// standard input
    #[arg(value_name = "AUDIO")]
    audio: PathBuf,

    /// Where to write the columns audio_seconds,score_seconds, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Order of the divergence: 0 is Itakura-Saito, 1 Kullback-Leibler, 2 Euclidean
    #[arg(long, value_name = "B", default_value_t = 1.5, allow_negative_numbers = true)]
    beta: f64,

    /// Which paths through the score to consider
    #[arg(long, value_enum, default_value_t = Mode::Recover)]
    mode: Mode,

    /// The player's A [default: estimated, from 392 to 466; with --mode paper, 440]
    #[arg(long, value_name = "HZ", allow_negative_numbers = true)]
    tuning: Option<f64>,

    /// First learn how the instrument sounds, from this recording of the same piece
    #[arg(long, value_name = "AUDIO")]
    train: Option<PathBuf>,

    /// Add a column that says how well the sound fits the score, from 0 to 1
    #[arg(long)]
    confidence: bool,

    /// Also draw the alignment, as SVG
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,

    /// Compute in f64, not f32
    #[arg(long)]
    f64: bool,

    /// Sample rate of standard input [default: 44100]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,

    /// Interleaved channels of standard input [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    channels: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Mode {
    /// Follow pauses, repeats and cuts, from any start, and subtract steady noise
    Recover,
    /// ReMAS as it was published: from the first chord, and only forward
    Paper,
}

/// What is left to report once the rows are written.
struct Followed {
    curve: Curve,
    timing: Timing,
    losses: Losses,
    tuning: f64,
}

impl Args {
    pub fn run(self, choice: Choice) -> Result<()> {
        let backend = &if self.f64 { choice.computing::<f64>() } else { choice }.open()?;
        let inputs = [(&*self.score, "the score"), (&*self.audio, "the audio")];
        let training = self.train.as_deref().map(|path| (path, "the recording to train on"));
        let inputs = inputs.into_iter().chain(training);
        let results = [(Some(&*self.output), "the table"), (self.plot.as_deref(), "the plot")];
        crate::plot::check_name(self.plot.as_deref())?;
        output::check_results(&results, inputs)?;
        let score = read_score(&self.score).with_context(|| unreadable(self.score.display()))?;

        let followed = if self.f64 {
            self.follow::<f64>(score, backend)?
        } else {
            self.follow::<f32>(score, backend)?
        };

        if let Some(plot) = &self.plot {
            // Whole paths would run off the picture.
            let short = |path: &Path| name(path.file_name().map_or(path, Path::new), "input");
            let title = format!("{} against {}", short(&self.audio), short(&self.score));
            followed.curve.plot(&title).save(plot)?;
        }
        self.report(&followed, backend);
        Ok(())
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.beta = self.beta;
        options.tuning = self.tuning;
        options.mode = match self.mode {
            Mode::Recover => skel_remas::Mode::Recover,
            Mode::Paper => skel_remas::Mode::Paper,
        };
        options
    }

    /// `score`, with the templates that the recording at `path` teaches.
    fn train<T: Float>(&self, score: &Score, path: &Path, backend: &Backend) -> Result<Score> {
        ensure!(!is_dash(path), "--train takes an audio file, not samples on standard input");
        let failure = || format!("cannot train on {}", path.display());
        let mut training =
            Training::<T>::new(score, self.options(), backend).with_context(failure)?;
        let (mut audio, bar) = open_file(path, "training")?;
        while let Some(samples) = audio.take(HOP)? {
            training.push(&samples).with_context(failure)?;
        }
        bar.finish_and_clear();
        audio.warn_of_flaw();
        let percent = (100.0 * training.coverage()).floor();
        ensure!(
            percent >= LEAST_COVERAGE,
            "{}: it was followed through the chords of {percent}% of {}, and {LEAST_COVERAGE}% \
             are needed",
            failure(),
            self.score.display()
        );
        report::note(format_args!("learnt the chords of {percent}% of the score"));
        training.finish().with_context(failure)
    }

    /// Feeds the follower one hop at a time, as a microphone would, and writes the rows.
    fn follow<T: Float>(&self, mut score: Score, backend: &Backend) -> Result<Followed> {
        if let Some(path) = &self.train {
            score = self.train::<T>(&score, path, backend)?;
        }
        let failure = || format!("cannot follow {}", self.audio_name());
        let mut follower =
            Follower::<T>::with_options(&score, self.options(), backend).with_context(failure)?;
        let (mut audio, bar) = self.open_audio()?;
        // A live performance cannot be read again, and Ctrl-C is the usual end of one.
        let mut rows = Rows::open(&self.output, is_dash(&self.audio), self.confidence)?;
        if is_dash(&self.output) && io::stdout().is_terminal() {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }

        let mut curve = Curve::default();
        let mut losses = Losses::default();
        let mut timing = Timing::new(Duration::from_secs(HOP as u64) / SAMPLE_RATE);
        let mut wanted = FRAME;
        while let Some(samples) = audio.take(wanted)? {
            let start = Instant::now();
            let found = follower.push(&samples).with_context(failure)?;
            timing.record(start.elapsed());
            for position in found {
                rows.push(&position)?;
                curve.push(position.audio_seconds, position.score_seconds);
                if let Some(news) = losses.watch(&position) {
                    bar.suspend(|| report::note(news));
                }
                bar.set_message(format!("at {:.1} s of the score", position.score_seconds));
            }
            wanted = HOP;
        }
        bar.finish_and_clear();
        rows.finish()?;
        audio.warn_of_flaw();
        Ok(Followed { curve, timing, losses, tuning: follower.tuning() })
    }

    fn open_audio(&self) -> Result<(Audio, ProgressBar)> {
        const WAITING: &str = "waiting for the first note";
        let name = self.audio_name();
        if is_dash(&self.audio) {
            ensure!(!io::stdin().is_terminal(), "standard input is a terminal; pipe samples to it");
            let channels = self.channels.map_or(1, usize::from);
            let layout = Layout { rate: self.rate.unwrap_or(SAMPLE_RATE), channels };
            let bar = report::reading(WAITING, None);
            return Ok((Audio::raw(&name, io::stdin(), layout, SAMPLE_RATE)?, bar));
        }
        ensure!(
            self.rate.is_none() && self.channels.is_none(),
            "--rate and --channels describe standard input; {name} gives its own"
        );
        open_file(&self.audio, WAITING)
    }

    fn report(&self, Followed { curve, timing, losses, tuning }: &Followed, backend: &Backend) {
        let rows = curve.seen;
        let audio = self.audio_name();
        if timing.frames() == 0 {
            report::warn(format_args!("{audio} is shorter than one frame, so there are no rows"));
            return;
        }
        if rows == 0 {
            report::warn(format_args!(
                "the gate never opened: nothing in {audio} sounds like the first notes of {}",
                self.score.display()
            ));
        } else if self.mode == Mode::Recover && self.tuning.is_none() {
            // A rate that is a little wrong sounds like another tuning, and stretches every time.
            let is_odd = is_dash(&self.audio) && (tuning - 440.0).abs() > 10.0;
            let doubt = if is_odd { ", unless --rate is wrong" } else { "" };
            report::note(format_args!("the player's A is about {tuning:.0} Hz{doubt}"));
        }
        let layout = if is_dash(&self.audio) { ", --rate, --channels" } else { "" };
        losses.report(&format!("the score{layout} and --tuning"));
        report::note(format_args!("wrote {} ({rows} rows)", name(&self.output, "output")));
        report::note(format_args!("time for a frame on {backend}: {timing}"));
    }

    fn audio_name(&self) -> String {
        name(&self.audio, "input")
    }
}

fn read_score(path: &Path) -> Result<Score> {
    Ok(Score::from_midi(&fs::read(path)?)?)
}

/// With a bar that says what it is read for.
fn open_file(path: &Path, purpose: &'static str) -> Result<(Audio, ProgressBar)> {
    let name = name(path, "input");
    let file = File::open(path).with_context(|| unreadable(&name))?;
    let found = file.metadata()?;
    ensure!(!found.is_dir(), "cannot read {name}: it is a folder");
    let bar = report::reading(purpose, found.is_file().then_some(found.len()));
    Ok((Audio::decode(&name, bar.wrap_read(file), SAMPLE_RATE)?, bar))
}
