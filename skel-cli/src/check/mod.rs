//! `skel check`: holds a device to the CPU's answers.

mod answer;
mod cases;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use skel::Backend;

use crate::report;
use cases::{CASES, Case};

#[derive(clap::Args)]
pub struct Args {
    /// Also write the source of each kernel into this folder
    #[arg(long, value_name = "FOLDER")]
    kernels: Option<PathBuf>,
}

impl Args {
    pub fn run(self, backend: &Backend) -> Result<()> {
        if let Some(folder) = &self.kernels {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let (reference, start): (Backend, _) = ("cpu:1".parse()?, Instant::now());
        report::print(report::heading(backend))?;
        let mut failures = 0;
        // Each line goes out at once, so that a driver that crashes or hangs shows where.
        for case in CASES {
            let (mut answer, expected) = (None, (case.run)(&reference)?);
            let kernels = backend.kernels_of(|backend| {
                answer = Some((case.run)(backend));
                Ok(())
            })?;
            let answer = answer.expect("the closure has run").map_err(|why| anyhow!(why));
            let verdict = answer.and_then(|answer| answer.compare(&expected));
            failures += usize::from(verdict.is_err());
            let verdict = verdict.map_or_else(|why| format!("FAILED: {why}"), |()| "ok".into());
            report::print(format_args!("{:<28} {verdict}", case.name))?;
            if let Some(folder) = &self.kernels {
                save(folder, case, &kernels)?;
            }
        }
        ensure!(failures == 0, "{failures} of {} checks failed on {backend}", CASES.len());
        report::print(format_args!(
            "all {} passed in {:.0} s",
            CASES.len(),
            start.elapsed().as_secs_f64()
        ))
    }
}

fn save(folder: &Path, case: &Case, kernels: &[String]) -> Result<()> {
    kernels.iter().enumerate().try_for_each(|(n, source)| {
        let path = folder.join(format!("{}-{n}.c", case.name.replace(' ', "-")));
        fs::write(&path, source).with_context(|| format!("cannot write {}", path.display()))
    })
}
