//! Sound from a file or from standard input, as a stream of mono samples at one rate.

mod container;
mod file;
mod lookahead;
mod raw;
mod resample;

use std::io::Read;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};

use self::lookahead::Lookahead;
use self::resample::Resampler;
use crate::report::{self, unreadable};

/// Sample rates in Hz. The resampler's memory grows with the rate, and with its inverse.
const RATES: RangeInclusive<u32> = 100..=3_072_000;

/// Mono samples at the rate they were recorded at, with full scale 1.
trait Source {
    fn rate(&self) -> u32;

    /// The next samples, of which there may be none just yet, or `None` at the end.
    fn next_block(&mut self) -> Result<Option<Vec<f32>>>;

    /// What was wrong, though not wrong enough to stop for.
    fn flaw(&self) -> Option<String>;
}

/// A stream of mono samples. It holds a fraction of a second, however long the sound.
pub struct Audio {
    name: String,
    source: Box<dyn Source>,
    resampler: Resampler,
    ready: Vec<f32>,
    ended: bool,
}

impl Audio {
    /// Decodes WAV, AIFF, FLAC, MP3 or Ogg Vorbis, to be read at `rate`.
    pub fn decode(name: &str, bytes: impl Read + Send + Sync + 'static, rate: u32) -> Result<Self> {
        let open = || Self::new(name, file::Decoder::new(Lookahead::new(bytes))?, rate);
        open().with_context(|| unreadable(name))
    }

    /// Takes signed 16-bit little-endian samples, to be read at `rate`. Waits for the first.
    pub fn raw(
        name: &str,
        bytes: impl Read + Send + Sync + 'static,
        layout: Layout,
        rate: u32,
    ) -> Result<Self> {
        let open = || Self::new(name, raw::Samples::new(Lookahead::new(bytes), layout)?, rate);
        open().with_context(|| unreadable(name))
    }

    fn new(name: &str, source: impl Source + 'static, rate: u32) -> Result<Self> {
        let recorded = source.rate();
        let least = RATES.start();
        let most = RATES.end();
        ensure!(
            RATES.contains(&recorded),
            "the sample rate is {recorded} Hz, and must be from {least} to {most}"
        );
        Ok(Self {
            name: name.to_owned(),
            source: Box::new(source),
            resampler: Resampler::new(recorded, rate)?,
            ready: Vec::new(),
            ended: false,
        })
    }

    /// The next `len` samples, as soon as they exist, or `None` if fewer are left.
    pub fn take(&mut self, len: usize) -> Result<Option<Vec<f32>>> {
        while self.ready.len() < len && !self.ended {
            self.refill().with_context(|| unreadable(&self.name))?;
        }
        Ok((self.ready.len() >= len).then(|| self.ready.drain(..len).collect()))
    }

    /// Warns of any flaw in the sound that has been read.
    pub fn warn_of_flaw(&self) {
        if let Some(flaw) = self.source.flaw() {
            report::warn(format_args!("{}: {flaw}", self.name));
        }
    }

    fn refill(&mut self) -> Result<()> {
        match self.source.next_block()? {
            Some(block) => self.resampler.push(&block, &mut self.ready),
            None => {
                self.ended = true;
                self.resampler.finish(&mut self.ready)
            }
        }
    }
}

/// What raw samples do not say about themselves.
#[derive(Clone, Copy)]
pub struct Layout {
    pub rate: u32,
    /// Interleaved, and at least one.
    pub channels: usize,
}

/// The mean of the channels at each instant.
fn mix(interleaved: &[f32], channels: usize) -> Vec<f32> {
    let mean = |instant: &[f32]| instant.iter().sum::<f32>() / channels as f32;
    interleaved.chunks_exact(channels).map(mean).collect()
}
