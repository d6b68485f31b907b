//! What a search looks for.

use crate::phase::taylor;
use crate::{Error, Orbit, Result};

/// A frequency and its first six derivatives.
pub(crate) const SPINS: usize = 7;

/// A direction in the sky, in J2000 equatorial coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// The right ascension, in radians.
    pub alpha: f64,
    /// The declination, in radians.
    pub delta: f64,
}

/// A source of continuous waves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Template {
    /// Where it is.
    pub sky: Sky,
    /// The time at the barycentre at which `spin` holds, in GPS seconds.
    pub ref_time: f64,
    /// The wave's frequency in Hz, then its derivatives.
    pub spin: [f64; SPINS],
    /// Its orbit, if it is in a binary.
    pub orbit: Option<Orbit>,
}

/// The frequencies at which a template is tried: bin `k` adds `k * step` to its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// In Hz.
    pub step: f64,
    /// How many there are.
    pub bins: usize,
}

impl Template {
    /// An isolated source with a frequency and up to six of its derivatives.
    ///
    /// # Errors
    /// If there are more, or a number is not finite or is out of range.
    pub fn new(sky: Sky, ref_time: f64, spin: &[f64]) -> Result<Self> {
        let mut template = Self { sky, ref_time, spin: [0.0; SPINS], orbit: None };
        let terms = template.spin.get_mut(..spin.len()).ok_or_else(|| {
            Error::Parameter(format!("a template has at most {} frequency derivatives", SPINS - 1))
        })?;
        terms.copy_from_slice(spin);
        template.validate().map(|()| template)
    }

    /// The same source, in a binary.
    ///
    /// # Errors
    /// If a number is not finite or is out of range, or the orbit is faster than light.
    pub fn with_orbit(self, orbit: Orbit) -> Result<Self> {
        orbit.validate()?;
        Ok(Self { orbit: Some(orbit), ..self })
    }

    /// Whether the two differ at most in their spins, and so share a resampling.
    pub(crate) fn shares_source(&self, other: &Self) -> bool {
        self.sky == other.sky && self.orbit == other.orbit
    }

    /// The time at the source, and its rate, from those at the barycentre.
    pub(crate) fn emission(&self, epoch: f64, barycentric: (f64, f64)) -> (f64, f64) {
        self.orbit.map_or(barycentric, |orbit| orbit.emission(epoch, barycentric))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { sky: Sky { alpha, delta }, ref_time, spin, orbit } = *self;
        let cause = if ![alpha, delta, ref_time].iter().chain(&spin).all(|it| it.is_finite()) {
            format!("a template's numbers must be finite: {self:?}")
        } else if delta.abs() > std::f64::consts::FRAC_PI_2 + 1e-4 {
            format!("the declination is {delta}, but in radians it lies between -π/2 and π/2")
        } else if spin[0] <= 0.0 {
            format!("the frequency is {} Hz, but must be positive", spin[0])
        } else {
            return orbit.as_ref().map_or(Ok(()), Orbit::validate);
        };
        Err(Error::Parameter(cause))
    }

    /// The frequency at the source, `time` seconds after the GPS time `epoch`.
    pub(crate) fn frequency(&self, epoch: f64, time: f64) -> f64 {
        taylor(self.spin, epoch - self.ref_time + time)
    }

    /// The frequency and its derivatives, likewise.
    pub(crate) fn spin_at(&self, epoch: f64, time: f64) -> [f64; SPINS] {
        std::array::from_fn(|m| {
            let spin = std::array::from_fn(|l| self.spin.get(m + l).copied().unwrap_or(0.0));
            Self { spin, ..*self }.frequency(epoch, time)
        })
    }
}

/// The terms of the phase whose rate has the terms `spin`.
pub(crate) fn integral(spin: [f64; SPINS]) -> [f64; SPINS + 1] {
    std::array::from_fn(|m| if m == 0 { 0.0 } else { spin[m - 1] })
}

impl Grid {
    pub(crate) fn validate(&self) -> Result<()> {
        let Self { step, bins } = *self;
        if step.is_finite() && step > 0.0 && bins > 0 {
            return Ok(());
        }
        Err(Error::Parameter(format!(
            "a search needs a positive frequency step and at least one bin, not {step} and {bins}"
        )))
    }

    /// From the first bin to the last, in Hz.
    pub(crate) fn width(&self) -> f64 {
        (self.bins - 1) as f64 * self.step
    }
}
