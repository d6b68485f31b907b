//! The time for one frame, upload and read-back included, on random scores of real sizes.
//!
//! `cargo bench -p skel-remas --bench frame -- [--backend NAME]... [--beta B] [--tuning HZ] [--paper]`
//!
//! Noise has no tuning, so unless one is given the search never ends: it is in the mean and the 99th percentile.
//! If `SKEL_TEST_DATA` holds `remas/model.py`, that NumPy model is timed on the same sizes.

use std::any::type_name;
use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use clap::Parser;
use skel::{Backend, Float, Rng};
use skel_remas::{BANDS, Follower, HOP, Mode, Options, Score};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A name, the templates and the positions.
const SIZES: [(&str, usize, usize); 7] = [
    ("Mozart, piano", 68, 1859),
    ("Bach, fugue", 384, 5399),
    ("Bach, Double", 29, 8915),
    ("Bach, andante", 127, 12_072),
    ("ReMAS's example", 714, 16_282),
    ("30 minutes", 2000, 139_263),
    ("4 hours", 8000, 1_114_105),
];
/// Each case runs for this long, and for at least so many frames.
const BUDGET: (Duration, usize) = (Duration::from_millis(120), 100);

/// Times one frame of the score follower.
#[derive(Parser)]
struct Args {
    /// A backend to time, as often as you like [default: the automatic choice]
    #[arg(long = "backend", value_name = "NAME")]
    backends: Vec<Backend>,
    /// Order of the divergence
    #[arg(long, value_name = "B", default_value_t = Options::default().beta)]
    #[arg(allow_negative_numbers = true)]
    beta: f64,
    /// The player's A [default: estimated]
    #[arg(long, value_name = "HZ")]
    tuning: Option<f64>,
    /// Time ReMAS as it was published
    #[arg(long)]
    paper: bool,
    /// Cargo adds it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Args { mut backends, beta, tuning, paper, .. } = Args::parse();
    let mut options = Options::default();
    options.beta = beta;
    options.tuning = tuning;
    options.mode = if paper { Mode::Paper } else { Mode::Recover };
    if backends.is_empty() {
        backends.push(Backend::auto()?);
    }
    println!("{options:?} on {backends:?}");
    table::<f32>(&backends, options)?;
    table::<f64>(&backends, options)
}

fn table<T: Float>(backends: &[Backend], options: Options) -> Result<()> {
    let real = type_name::<T>();
    let model = time_model(real, options.beta).inspect_err(|why| eprintln!("no model: {why}")).ok();
    println!(
        "\n| {real} | B | L | backend | median µs | mean µs | 99% µs | launches | model µs | ratio |"
    );
    println!("|---|--:|--:|---|--:|--:|--:|--:|--:|--:|");
    for (n, (name, templates, positions)) in SIZES.into_iter().enumerate() {
        let score = random_score(templates, positions)?;
        for backend in backends {
            let (times, launches) = time_frames::<T>(&score, options, backend)?;
            let [median, worst] = [50, 99].map(|percent| times[times.len() * percent / 100]);
            let versus = model.as_ref().map_or("- | -".into(), |model| {
                format!("{:.0} | {:.1}", model[n] * 1e6, model[n] / median.as_secs_f64())
            });
            let mean = times.iter().sum::<Duration>() / times.len() as u32;
            let [median, mean, worst] = [median, mean, worst].map(|time| time.as_micros());
            print!("| {name} | {templates} | {positions} | {backend} ");
            println!("| {median} | {mean} | {worst} | {launches} | {versus} |");
        }
    }
    Ok(())
}

/// Random templates, held for ten positions each. Noise is more like the second than the first.
fn random_score(count: usize, positions: usize) -> Result<Score> {
    let mut rng = Rng::new(1, 0);
    let mut templates = vec![[0.01; BANDS]; count];
    templates[0][0] = 1.0;
    templates[1..].as_flattened_mut().fill_with(|| 0.01 + 0.15 * rng.uniform::<f64>());
    let chords = std::iter::repeat_with(|| [rng.next_u32() % count as u32; 10]);
    Ok(Score::from_templates(templates, chords.flatten().take(positions).collect())?)
}

/// The sorted times of frames of noise, and the launches in each.
fn time_frames<T: Float>(
    score: &Score,
    options: Options,
    backend: &Backend,
) -> Result<(Vec<Duration>, u64)> {
    let mut rng = Rng::new(2, 0);
    let mut noise = |len| (0..len).map(|_| rng.uniform::<f32>() - 0.5).collect::<Vec<_>>();
    let mut follower = Follower::<T>::with_options(score, options, backend)?;
    if follower.push(&noise(30 * HOP))?.is_empty() {
        return Err("the gate did not open, so frames would skip the alignment".into());
    }
    let before = backend.counters();
    let start = Instant::now();
    let mut times = Vec::new();
    while start.elapsed() < BUDGET.0 || times.len() < BUDGET.1 {
        let hop = noise(HOP);
        let pushed = Instant::now();
        follower.push(&hop)?;
        times.push(pushed.elapsed());
    }
    times.sort();
    let launches = (backend.counters() - before).launches / times.len() as u64;
    Ok((times, launches))
}

/// The model's median seconds for each size.
fn time_model(real: &str, beta: f64) -> Result<Vec<f64>> {
    let data = std::env::var_os("SKEL_TEST_DATA").ok_or("SKEL_TEST_DATA is not set")?;
    let output = Command::new("python3")
        .args(["-B", "-c", include_str!("time_model.py")])
        .arg(Path::new(&data).join("remas"))
        .args([real.into(), beta.to_string(), BUDGET.0.as_secs_f64().to_string()])
        .args(SIZES.map(|(_, templates, positions)| format!("{templates},{positions}")))
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("").into());
    }
    String::from_utf8(output.stdout)?.lines().map(|line| Ok(line.parse()?)).collect()
}
