//! The frequencies that a search keeps of its data.

use std::fmt;

use crate::catalogue::Catalogue;
use crate::{Error, Grid, Observation, Result, Template};

/// No site on the Earth moves faster than this part of the speed of light.
const DOPPLER: f64 = 1.06e-4;
/// Nor is one further from the barycentre, in light-seconds.
const FARTHEST: f64 = 515.0;
/// An SFT numbers its bins with an `i32`.
const MAX_BIN: f64 = i32::MAX as f64;

/// A range of frequencies at the detectors, in Hz.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Band {
    /// The band that every bin of these templates stays in throughout `data`, with room for any
    /// Doppler shift from the Earth's motion and from their orbits.
    ///
    /// # Errors
    /// If there are no templates, one makes no sense, or the SFTs do not belong together.
    pub fn covering(
        templates: impl IntoIterator<Item = Template>,
        grid: Grid,
        data: &Observation,
    ) -> Result<Self> {
        grid.validate()?;
        let catalogue = Catalogue::new(&data.sfts)?;
        let mut band = Self::EMPTY;
        for template in templates {
            template.validate()?;
            let (radius, speed) =
                template.orbit.map_or((0.0, 0.0), |it| (2.0 * it.asini, it.top_speed()));
            let ends = [-FARTHEST - radius, catalogue.span() + FARTHEST + radius];
            let times = catalogue.starts().chain(ends);
            let own = Self::EMPTY.with(times.map(|time| template.frequency(catalogue.epoch, time)));
            let high = own.high + grid.bins as f64 * grid.step;
            band = band.with([
                own.low * (1.0 - DOPPLER) / (1.0 + speed),
                high * (1.0 + DOPPLER) / (1.0 - speed),
            ]);
        }
        if band == Self::EMPTY {
            return Err(Error::Parameter("there are no templates".into()));
        }
        Ok(band)
    }

    pub(crate) const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// Widened to hold `frequencies`.
    pub(crate) fn with(self, frequencies: impl IntoIterator<Item = f64>) -> Self {
        let widen = |band: Self, f: f64| Self { low: band.low.min(f), high: band.high.max(f) };
        frequencies.into_iter().fold(self, widen)
    }

    /// Whether all of `other` is in it.
    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.low <= other.high && other.high <= self.high
    }

    /// The bins of SFTs that last `duration`, with so many more below and above.
    pub(crate) fn bins(
        self,
        duration: f64,
        [below, above]: [usize; 2],
    ) -> Result<std::ops::Range<usize>> {
        // A product that misses an integer only by rounding counts as that integer.
        let first = (self.low * duration * (1.0 + 2e-15)).floor() - below as f64;
        let last = (self.high * duration * (1.0 - 2e-15)).ceil() + above as f64;
        if self.low <= self.high && 0.0 <= first && last < MAX_BIN {
            return Ok(first as usize..last as usize + 1);
        }
        Err(Error::Parameter(format!(
            "no SFT of {duration} s can hold the band {self} with {below} bins below it"
        )))
    }
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.7} to {:.7} Hz", self.low, self.high)
    }
}
