//! The part of the command line that every benchmark has.

use std::path::PathBuf;
use std::{env, fs};

use skel::Backend;

use super::machine::{is_cpu, is_gpu};
use super::{Result, at};

#[derive(clap::Args)]
pub struct Basics {
    /// Time only what has one of these in its name
    names: Vec<String>,
    /// A backend to time, as often as you like [default: every GPU, and the CPU]
    #[arg(long = "backend", value_name = "NAME")]
    pub backends: Vec<Backend>,
    /// Where results.json and the charts go [default: target/BENCHMARK]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Measure nothing, and make the table and charts from this results.json
    #[arg(long, value_name = "FILE")]
    pub draw: Option<PathBuf>,
    /// Cargo adds it.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Basics {
    /// Fills in the default backends, and makes the folder for the output of `benchmark`.
    pub fn prepare(&mut self, benchmark: &str) -> Result<PathBuf> {
        if self.backends.is_empty() && self.draw.is_none() {
            self.backends = Backend::all();
            self.backends.retain(|backend| is_cpu(backend) || is_gpu(backend));
        }
        let target = PathBuf::from(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        let output = self.output.clone().unwrap_or(target.join(benchmark));
        fs::create_dir_all(&output).map_err(at(&output))?;
        Ok(output)
    }

    pub fn picks(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|it| name.contains(it))
    }
}
