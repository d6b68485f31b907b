//! Times Skel's backends against each other, NVIDIA's libraries, and hand-written CUDA and Rayon.
//!
//! To add a case, see `cases/`, and `targets.rs` for its aim. For the arguments, see `options.rs`.

mod cases;
mod chart;
mod check;
mod cuda;
mod data;
mod foreign;
mod nvcc;
mod options;
mod python;
mod race;
mod report;
mod sweep;
mod table;
mod targets;
mod timing;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use bench_support::machine::cuda_ordinal;
use bench_support::python::Interpreters;
use bench_support::{Result, caught, exit_code, read_json, write_json};
use clap::Parser;
use serde_json::json;
use skel::Backend;

use cuda::Library;
use nvcc::{CudaFile, Nvcc};
use options::Options;
use race::Bench;
use report::Report;

fn main() -> ExitCode {
    exit_code(run())
}

fn run() -> Result<ExitCode> {
    let mut options = Options::parse();
    let output = options.basics.prepare("peers")?;
    let report = match &options.basics.draw {
        Some(path) => read_json(path)?,
        None => measure(&options, &output.join("results.json"))?,
    };
    table::print(&report);
    let charts = chart::write_all(&report, &output)?;
    println!("\nCharts in {}: {}", output.display(), charts.join(", "));
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn measure(options: &Options, results: &Path) -> Result<Report> {
    let mut cases = cases::all(options.small);
    cases.retain(|case| !options.backends_for(case).is_empty());
    if cases.is_empty() {
        return Err("no case has such a name and runs on these backends".into());
    }

    let mut report = Report::new(options);
    let ordinal = cuda_ordinal(&options.basics.backends);
    let libraries = load(cases.iter().filter_map(|case| case.file).collect(), ordinal, &mut report);
    let interpreters = Interpreters::new(json!({ "ORDINAL": ordinal }));
    for case in &cases {
        let start = Instant::now();
        let bench = Bench {
            backends: &options.backends_for(case),
            clock: options.clock_for(case),
            library: case.file.and_then(|file| libraries.get(&file).copied()),
            interpreters: &interpreters,
        };
        match caught(|| (case.run)(&bench)) {
            Ok(rows) => report.add(case, &rows),
            Err(why) => report.failures.push(format!("{}: {why}", case.name)),
        }
        report.notes.extend(interpreters.take_notes());
        // A run that is cut short keeps what it has measured.
        write_json(results, &report)?;
        eprintln!("{:5.1} s  {}", start.elapsed().as_secs_f64(), case.name);
    }
    report.add_mean("spmv, geometric mean", &cases::SPMV);
    write_json(results, &report).map(|()| report)
}

/// Compiles `files` all at once.
fn load(files: HashSet<CudaFile>, ordinal: i32, report: &mut Report) -> HashMap<CudaFile, Library> {
    let mut libraries = HashMap::new();
    if files.is_empty() {
        return libraries;
    }
    let find = || Nvcc::find(&format!("cuda:{ordinal}").parse::<Backend>()?.description());
    let skip = |why: &_| report.notes.push(format!("Skipped the CUDA peers: {why}"));
    let Ok(nvcc) = find().inspect_err(skip) else { return libraries };
    report.notes.push(nvcc.release.clone());

    let start = Instant::now();
    let nvcc = &nvcc;
    std::thread::scope(|scope| {
        let jobs = files.into_iter().map(|file| (file, scope.spawn(move || nvcc.compile(file))));
        for (file, job) in Vec::from_iter(jobs) {
            let path = job.join().unwrap_or_else(|_| Err("it panicked".into()));
            match path.and_then(|path| Library::load(&path, ordinal)) {
                Ok(library) => libraries.extend([(file, library)]),
                Err(why) => report.failures.push(format!("{}.cu: {why}", file.name)),
            }
        }
    });
    eprintln!("{:5.1} s  nvcc", start.elapsed().as_secs_f64());
    libraries
}
