//! The time for one template: ten days of two detectors, and a million bins.
//!
//! `cargo bench -p skel-fstat --bench template -- [BACKEND]...`
//!
//! If `SKEL_TEST_DATA` holds `fstat/time_lal.py` and Python has `lalsuite`, LALSuite is timed first,
//! and its data and results are used. Otherwise the data are simulated, and each backend is held to
//! the first.

#[path = "../tests/search/case.rs"]
mod case;

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use case::{Case, number, relative_l2};
use skel::Backend;
use skel_fstat::{Band, Grid, Noise, Search, Simulation, Sky, Template};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 9;

struct Peer {
    two_f: Vec<f32>,
    /// For a new sky position, and for a new spindown.
    seconds: [f64; 2],
}

fn main() -> Result<()> {
    let names = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let mut backends = names.map(|name| name.parse()).collect::<skel::Result<Vec<Backend>>>()?;
    if backends.is_empty() {
        backends = vec!["cpu:1".parse()?, Backend::auto()?];
    }
    let folder = tempfile::tempdir()?;
    let peer = lalsuite(folder.path()).inspect_err(|why| eprintln!("no LALSuite: {why}")).ok();
    let case = if peer.is_some() { Case::open(folder.path())? } else { simulate(&backends[0])? };

    println!(
        "| | new sky position, ms | speed | new spindown, ms | speed |\n|---|--:|--:|--:|--:|"
    );
    let row = |name: &str, seconds: [f64; 2]| {
        print!("| {name} |");
        for (n, time) in seconds.iter().enumerate() {
            let speed = peer.as_ref().map(|peer| format!("{:.1}", peer.seconds[n] / time));
            print!(" {:.3} | {} |", time * 1e3, speed.unwrap_or_default());
        }
        println!();
    };
    peer.iter().for_each(|peer| row("LALSuite, one thread", peer.seconds));
    let mut expected = peer.as_ref().map(|peer| peer.two_f.clone());
    for backend in &backends {
        let mut search = Search::new(&case.data, case.band, case.grid, &case.noise, backend)?;
        let two_f = search.compute(&case.templates[0])?.two_f().read()?;
        let error = relative_l2(two_f, expected.get_or_insert_with(|| two_f.to_vec()));
        assert!(error <= 2e-3, "{backend} differs from the first row by {error:e}");
        row(&format!("{backend:?}"), time(&mut search, &case.templates[1..], backend)?);
        search.time_stages(true);
        time(&mut search, &case.templates[1..], backend)?;
        eprintln!("{:.1?}", search.timing());
    }
    Ok(())
}

/// The median times of the even and of the odd templates, each waited for.
fn time(search: &mut Search, templates: &[Template], backend: &Backend) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for (n, template) in templates.iter().enumerate() {
        let start = Instant::now();
        search.compute(template)?;
        backend.finish()?;
        times[n % 2].push(start.elapsed());
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64()
    }))
}

/// Times LALSuite, which leaves its problem in `folder`.
fn lalsuite(folder: &Path) -> Result<Peer> {
    let data = std::env::var_os("SKEL_TEST_DATA").ok_or("SKEL_TEST_DATA is not set")?;
    let output = Command::new("python3")
        .arg(Path::new(&data).join("fstat/time_lal.py"))
        .args(["--repeats", &ROUNDS.to_string(), "--keep"])
        .arg(folder)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("").into());
    }
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let two_f = std::fs::read(folder.join("twoF.f32"))?;
    Ok(Peer {
        two_f: two_f.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        seconds: ["call_unbuffered_s", "call_buffered_s"].map(|key| number(&report[key])),
    })
}

/// A problem of the same sizes.
fn simulate(backend: &Backend) -> Result<Case> {
    let (start, band) = (1_238_166_018, Band { low: 99.9876, high: 100.5873 });
    let template = |n: usize| {
        let sky = Sky { alpha: 1.0 + 0.01 * n.div_ceil(2) as f64, delta: 0.4 };
        Template::new(sky, start.into(), &[100.0, -1e-9 - 1e-12 * n as f64])
    };
    Ok(Case {
        data: Simulation::new(&["H1", "L1"], start, 480, band).run(backend)?,
        band,
        grid: Grid { step: 1.0 / (2.0137 * 864_000.0), bins: 1_000_000 },
        noise: Noise::default(),
        templates: (0..=2 * ROUNDS).map(template).collect::<skel_fstat::Result<_>>()?,
    })
}
