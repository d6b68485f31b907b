//! The command's readers, which no library exports. `cli` is a link to its source, so that
//! `cargo package --workspace` can build this crate too.

// Only the readers in these modules are used.
#![allow(dead_code)]

#[path = "cli/fstat/columns.rs"]
pub mod columns;
#[path = "cli/contents.rs"]
mod contents;
#[path = "cli/decimal.rs"]
mod decimal;
#[path = "cli/raster/jpeg/mod.rs"]
pub mod jpeg;
#[path = "cli/fstat/label.rs"]
mod label;
#[path = "cli/lines.rs"]
pub mod lines;
#[path = "cli/market/mod.rs"]
pub mod market;
#[path = "cli/memory.rs"]
mod memory;
#[path = "cli/npy.rs"]
pub mod npy;
#[path = "cli/report.rs"]
mod report;
#[path = "cli/fstat/sky.rs"]
mod sky;
#[path = "cli/fstat/steps.rs"]
mod steps;
#[path = "cli/table/mod.rs"]
pub mod table;
#[path = "cli/fstat/values.rs"]
mod values;

use tempfile::NamedTempFile;

/// A file that holds `bytes`, until it is dropped.
pub fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// Lets the targets link where libFuzzer, which has their `main`, is left out.
#[cfg(not(fuzzing))]
// SAFETY: the targets are `no_main`, so nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    eprintln!("run this target with `cargo fuzz run`");
    2
}
