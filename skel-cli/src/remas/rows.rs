//! The table of positions, and where it goes.

use std::fs::File;
use std::io::{self, BufWriter, LineWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use skel_remas::Position;

use crate::output::{self, Output};

pub struct Rows {
    failure: String,
    writer: Box<dyn Write>,
    /// Unless each row leaves at once, they wait for the output in a file without a name, of which an
    /// interrupted run leaves nothing.
    waiting: Option<(File, Output)>,
    has_confidence: bool,
}

impl Rows {
    /// Rows for `path`. Unless it is a stream or they are `live`, they reach it only with
    /// [`Self::finish`].
    pub fn open(path: &Path, live: bool, has_confidence: bool) -> Result<Self> {
        let output = Output::check(path)?;
        let mut rows = if live || output.is_stream() {
            let writer = Box::new(LineWriter::new(output.open()?));
            Self { failure: output::failure(path), writer, waiting: None, has_confidence }
        } else {
            let failure = format!("cannot write a temporary file for {}", path.display());
            let file = tempfile::tempfile().context(failure.clone())?;
            let writer = Box::new(BufWriter::new(file.try_clone().context(failure.clone())?));
            Self { failure, writer, waiting: Some((file, output)), has_confidence }
        };
        rows.write("audio_seconds,score_seconds", "confidence")?;
        Ok(rows)
    }

    pub fn push(&mut self, position: &Position) -> Result<()> {
        let Position { audio_seconds, score_seconds, confidence, .. } = position;
        self.write(&format!("{audio_seconds:.6},{score_seconds:.6}"), &format!("{confidence:.3}"))
    }

    pub fn finish(mut self) -> Result<()> {
        let Some((mut waiting, output)) = self.waiting else { return Ok(()) };
        output.write(|file| {
            self.writer.flush()?;
            waiting.rewind()?;
            io::copy(&mut waiting, file)?;
            Ok(())
        })
    }

    fn write(&mut self, times: &str, confidence: &str) -> Result<()> {
        let line = if self.has_confidence {
            format!("{times},{confidence}\n")
        } else {
            format!("{times}\n")
        };
        self.writer.write_all(line.as_bytes()).with_context(|| self.failure.clone())
    }
}
