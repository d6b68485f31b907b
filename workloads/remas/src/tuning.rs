//! Which frequencies the pitches have, and so which bins make each band.

use skel::Vector;

use crate::spectrum::FFT_LEN;
use crate::{BANDS, Error, SAMPLE_RATE};

/// The MIDI pitch of the first band.
const LOWEST_PITCH: usize = 24;

/// The first and the last bin of each band.
pub type Edges = Vector<(usize, usize)>;

/// How far a bin of the transform is above the concert A.
pub fn bin_semitones(bin: usize) -> f64 {
    12.0 * (bin as f64 * f64::from(SAMPLE_RATE) / FFT_LEN as f64 / Tuning::CONCERT.0).log2()
}

/// The frequency of the A above middle C.
#[derive(Clone, Copy, Debug)]
pub struct Tuning(f64);

impl Tuning {
    pub const CONCERT: Self = Self(440.0);

    /// From a user.
    pub fn stated(hertz: f64) -> Result<Self, Error> {
        (220.0..=880.0).contains(&hertz).then_some(Self(hertz)).ok_or(Error::BadTuning(hertz))
    }

    pub fn from_semitones(above_concert: f64) -> Self {
        Self(Self::CONCERT.hertz(69.0 + above_concert))
    }

    /// The frequency of a MIDI pitch.
    pub fn hertz(self, pitch: f64) -> f64 {
        self.0 * ((pitch - 69.0) / 12.0).exp2()
    }

    /// For each band, the bins within a quarter tone of its pitch, or else the next one up.
    pub fn edges(self) -> impl Iterator<Item = (usize, usize)> {
        let bin = move |pitch| self.hertz(pitch) * FFT_LEN as f64 / f64::from(SAMPLE_RATE);
        (LOWEST_PITCH..LOWEST_PITCH + BANDS).map(move |pitch| {
            let lo = (bin(pitch as f64 - 0.5).ceil() as usize).min(FFT_LEN / 2);
            (lo, (bin(pitch as f64 + 0.5).floor() as usize).clamp(lo, FFT_LEN / 2))
        })
    }
}
