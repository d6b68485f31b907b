//! The values that options take.

use anyhow::{Context, Result, bail, ensure};
use skel_fstat::Band;

use crate::decimal;

pub const MOST_TEMPLATES: usize = 1_000_000_000;

pub fn finite(text: &str) -> Result<f64> {
    let value = decimal::parse(&text.trim().replace('\u{2212}', "-"));
    value.filter(|value| value.is_finite()).with_context(|| format!("'{text}' is not a number"))
}

pub fn positive(text: &str) -> Result<f64> {
    let value = finite(text)?;
    ensure!(value > 0.0, "{text} is not positive");
    Ok(value)
}

/// A positive whole number, which may be spelled `1e6`.
pub fn count(text: &str) -> Result<usize> {
    let value = positive(text)?;
    ensure!(value.fract() == 0.0, "{text} is not a whole number");
    ensure!(value <= f64::from(u32::MAX), "the limit is {}", u32::MAX);
    Ok(value as usize)
}

/// `LO,HI`.
pub fn band(text: &str) -> Result<Band> {
    let (low, high) = text.split_once(',').context("write two frequencies, as in 100.1,100.2")?;
    let band = Band { low: positive(low)?, high: positive(high)? };
    ensure!(band.low < band.high, "the lower frequency comes first");
    Ok(band)
}

/// `H1=X`.
pub fn noise(text: &str) -> Result<(String, f64)> {
    let (detector, level) = text.split_once('=').context("name the detector, as in H1=1e-23")?;
    Ok((detector.trim().to_uppercase(), positive(level)?))
}

/// One value, or a range of them.
#[derive(Clone, Copy)]
pub enum Steps {
    One(f64),
    Range { from: f64, step: f64, len: usize },
}

impl Steps {
    /// `X`, or `FROM:TO:STEP`, which runs either way and includes TO if a step lands on it.
    pub fn parse(text: &str) -> Result<Self> {
        match text.split(':').map(finite).collect::<Result<Vec<_>>>()?[..] {
            [value] => Ok(Self::One(value)),
            [from, to, step] => {
                ensure!(step != 0.0, "the step is zero");
                // Decimal fractions are inexact, and must not cost the last value.
                let steps = (((to - from) / step).abs() + 1e-6).floor();
                ensure!(steps < MOST_TEMPLATES as f64, "that is over {MOST_TEMPLATES} values");
                ensure!(
                    steps > 0.0 || from == to,
                    "the step is longer than FROM:TO, which come first"
                );
                Ok(Self::Range { from, step: step.copysign(to - from), len: steps as usize + 1 })
            }
            _ => bail!("write one number, or FROM:TO:STEP"),
        }
    }

    pub fn len(self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Range { len, .. } => len,
        }
    }

    pub fn get(self, index: usize) -> f64 {
        match self {
            Self::One(value) => value,
            Self::Range { from, step, .. } => {
                // To a billionth of a step, so that a round number is listed as one.
                let decimals = (9.0 - step.abs().log10().floor()) as usize;
                let value = from + index as f64 * step;
                format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hit_round_numbers_and_their_ends() {
        for (text, expected) in [
            ("-2.1e-9", &[-2.1e-9][..]),
            ("-3e-10:1e-10:1e-10", &[-3e-10, -2e-10, -1e-10, 0.0, 1e-10]),
            ("0:-0.3:0.1", &[0.0, -0.1, -0.2, -0.3]),
            ("0:-5e-20:-2e-20", &[0.0, -2e-20, -4e-20]),
            ("7:7:1", &[7.0]),
        ] {
            let steps = Steps::parse(text).unwrap();
            assert_eq!((0..steps.len()).map(|at| steps.get(at)).collect::<Vec<_>>(), expected);
        }
    }
}
