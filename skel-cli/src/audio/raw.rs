//! Signed 16-bit little-endian samples with no header, passed on as they arrive.

use anyhow::{Result, ensure};

use super::lookahead::Lookahead;
use super::{Layout, Source, container, mix};

pub struct Samples {
    bytes: Lookahead,
    layout: Layout,
    /// Whether the stream ended within a sample, or between two channels.
    is_incomplete: bool,
}

impl Samples {
    pub fn new(mut bytes: Lookahead, layout: Layout) -> Result<Self> {
        ensure!(!bytes.peek(1)?.is_empty(), "it holds no samples");
        ensure!(
            !container::is_file(&mut bytes)?,
            "it holds an audio file, not raw samples; give its path, or /dev/stdin, in place of -"
        );
        Ok(Self { bytes, layout, is_incomplete: false })
    }
}

impl Source for Samples {
    fn rate(&self) -> u32 {
        self.layout.rate
    }

    fn next_block(&mut self) -> Result<Option<Vec<f32>>> {
        let instant = 2 * self.layout.channels;
        let arrived = self.bytes.peek(instant)?.len();
        if arrived < instant {
            self.is_incomplete = arrived > 0;
            return Ok(None);
        }
        let bytes = self.bytes.next(arrived - arrived % instant)?;
        let sample = |&pair| f32::from(i16::from_le_bytes(pair)) / 32768.0;
        let interleaved: Vec<_> = bytes.as_chunks().0.iter().map(sample).collect();
        Ok(Some(mix(&interleaved, self.layout.channels)))
    }

    fn flaw(&self) -> Option<String> {
        self.is_incomplete.then(|| "the last sample is incomplete, and was left out".into())
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Cursor, Read};

    use super::*;

    /// A pipe that sends `len` bytes at a time.
    fn pipe(bytes: &[u8], len: usize) -> Result<Samples> {
        let empty: Box<dyn Read + Send + Sync> = Box::new(io::empty());
        let pieces = bytes.chunks(len).map(|piece| Cursor::new(piece.to_vec()));
        let pipe = pieces.fold(empty, |front, piece| Box::new(front.chain(piece)));
        Samples::new(Lookahead::new(pipe), Layout { rate: 8000, channels: 2 })
    }

    #[test]
    fn reads_may_end_anywhere() {
        let pair = [-32768_i16, 0, 16384, 8192].map(i16::to_le_bytes).concat();
        let bytes = [pair.repeat(3), vec![7, 0]].concat();
        for len in 1..=bytes.len() {
            let mut source = pipe(&bytes, len).unwrap();
            let blocks = std::iter::from_fn(|| source.next_block().unwrap());
            assert_eq!(blocks.flatten().collect::<Vec<_>>(), [-0.5, 0.375].repeat(3));
            assert!(source.flaw().is_some());
            assert!(pipe(b"RF64\xFF\xFF\xFF\xFFWAVEds64", len).is_err());
        }
    }
}
