//! What the command says. Standard error gets one line a message, and progress on a terminal.

use std::env::consts::{ARCH, OS};
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::error::ErrorKind;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skel::Backend;

/// Prints a result on standard output, whose reader is free to stop early.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Says what was done.
pub fn note(message: impl Display) {
    // A closed standard error is no reason to fail.
    let _ = writeln!(io::stderr(), "{}", one_line(&message.to_string()));
}

/// Says that the result may not be what the user expects.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Reports `error` with its causes, outermost first.
pub fn failure(error: &anyhow::Error) -> ExitCode {
    note(format_args!("error: {error:#}"));
    ExitCode::FAILURE
}

/// Reports a command line that did not parse, or prints the help that it asked for.
pub fn usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let text = error.to_string();
    let is_cause = |part: &&str| !part.starts_with("Usage:") && !part.starts_with("For more");
    let causes: Vec<_> = text.split("\n\n").filter(is_cause).map(str::trim).collect();
    note(format_args!("{} (see --help)", causes.join("; ")));
    ExitCode::from(2)
}

/// A bar of `steps` steps. It shows only on a terminal, and clears itself when dropped.
pub fn progress(task: &'static str, steps: usize) -> ProgressBar {
    bar(task, steps as u64, "{spinner} {msg} {bar:30} {pos}/{len} {elapsed}, about {eta} left")
}

/// Like [`progress`], through a stream of `bytes` bytes, or of unknown length.
pub fn reading(task: &'static str, bytes: Option<u64>) -> ProgressBar {
    match bytes {
        Some(bytes) => bar(task, bytes, "{spinner} {bar:30} {percent}% {elapsed} {msg}"),
        None => bar(task, 0, "{spinner} {elapsed} {msg}"),
    }
}

fn bar(task: &'static str, steps: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::new(steps)
        .with_style(style)
        .with_message(task)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// The line that starts a report on `backend`, with what someone else needs to read it.
pub fn heading(backend: &Backend) -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!("{backend} is {}; Skel {version} on {OS}, {ARCH}", backend.description())
}

/// What an error about the input `name` starts with.
pub fn unreadable(name: impl Display) -> String {
    format!("cannot read {name}")
}

/// Spells a shape as `300 x 451 x 3`.
pub fn shape(lengths: &[usize]) -> String {
    lengths.iter().map(usize::to_string).collect::<Vec<_>>().join(" x ")
}

/// Spells `1 row` or `2 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Driver logs span lines, and text quoted from a file may hold any control character.
fn one_line(text: &str) -> String {
    let pieces = text.split(char::is_control).map(str::trim).filter(|piece| !piece.is_empty());
    pieces.collect::<Vec<_>>().join(" ")
}
