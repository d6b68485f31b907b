//! Times everyday programs, as a user first writes them, beside PyTorch, JAX, NumPy and plain Rust.
//!
//! A program has its Skel in `programs/`, and its peers in `plain/` and `python/`. For the arguments,
//! see `options.rs`.

mod inputs;
mod options;
mod outcome;
mod plain;
mod programs;
mod race;
mod report;
mod track;

use std::path::Path;
use std::process::ExitCode;

use bench_support::{Result, caught, exit_code, read_json, write, write_json};
use clap::Parser;
use options::Options;
use race::Race;
use report::{Row, Table};
use track::Track;

fn main() -> ExitCode {
    exit_code(run())
}

fn run() -> Result<ExitCode> {
    let mut options = Options::parse();
    let output = options.basics.prepare("everyday")?;
    let tables = match &options.basics.draw {
        Some(path) => read_json(path).inspect(|it: &Vec<_>| it.iter().for_each(Table::print))?,
        None => measure(&options, &output.join("results.json"))?,
    };
    for table in &tables {
        let Some(svg) = table.chart()? else { continue };
        let path = output.join(table.backends[0].replace(':', "-") + ".svg");
        write(&path, &svg)?;
        println!("Drew {}", path.display());
    }
    let has_failed = tables.iter().flat_map(|it| &it.rows).any(|it| !it.failures.is_empty());
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn measure(options: &Options, results: &Path) -> Result<Vec<Table>> {
    let programs = Vec::from_iter(programs::ALL.iter().filter(|it| options.basics.picks(it.0)));
    if programs.is_empty() {
        return Err("no program has such a name".into());
    }
    let mut tables = Vec::new();
    for track in Track::all(options) {
        let track = track?;
        let mut table = Table::new(&track);
        table.print_heading();
        for &(name, program) in &programs {
            let mut row = Row::new(name);
            if let Err(why) = caught(|| program(&track, Race::new(&track, &mut row))) {
                row.failures.push(why.to_string());
            }
            table.add(row, track.interpreters.take_notes());
            // A run that is cut short keeps what it has measured.
            let so_far = Vec::from_iter(tables.iter().chain([&table]));
            write_json(results, &so_far)?;
        }
        table.print_summary();
        tables.push(table);
    }
    Ok(tables)
}
