//! `skel check`: holds a device to the CPU's answers.

mod answer;
mod cases;

use std::time::Instant;

use anyhow::{Result, ensure};
use skel::Backend;

use crate::report;
use cases::{CASES, Case};

pub fn run(backend: &Backend) -> Result<()> {
    let (reference, start): (Backend, _) = ("cpu:1".parse()?, Instant::now());
    let check = |case: &Case| (case.run)(backend)?.compare(&(case.run)(&reference)?);
    report::print(report::heading(backend))?;
    let mut failures = 0;
    // Each line goes out at once, so that a driver that crashes or hangs shows where.
    for case in CASES {
        let verdict = check(case);
        failures += usize::from(verdict.is_err());
        let verdict = verdict.map_or_else(|why| format!("FAILED: {why}"), |()| "ok".into());
        report::print(format_args!("{:<24} {verdict}", case.name))?;
    }
    ensure!(failures == 0, "{failures} of {} checks failed on {backend}", CASES.len());
    let seconds = start.elapsed().as_secs_f64();
    report::print(format_args!("all {} passed in {seconds:.0} s", CASES.len()))
}
