//! Ranges of a template's values, as options give them.

use anyhow::{Result, bail, ensure};

use super::values::finite;

pub const MOST_TEMPLATES: usize = 1_000_000_000;

/// One value, or a range of them.
#[derive(Clone, Copy)]
pub enum Steps {
    One(f64),
    Range { from: f64, step: f64, len: usize },
}

impl Steps {
    /// `X`, or `FROM:TO:STEP`.
    pub fn parse(text: &str) -> Result<Self> {
        Self::of(&text.split(':').map(finite).collect::<Result<Vec<_>>>()?)
    }

    /// One number, or the three of a range.
    pub fn of(numbers: &[f64]) -> Result<Self> {
        match *numbers {
            [value] => Ok(Self::One(value)),
            [from, to, step] => {
                let steps = Self::between(from, to, step)?;
                ensure!(
                    steps.len() > 1 || from == to,
                    "the step is longer than FROM:TO, which come first"
                );
                Ok(steps)
            }
            _ => bail!("write one number, or FROM:TO:STEP"),
        }
    }

    /// It runs either way, and includes `to` if a step lands on it.
    pub fn between(from: f64, to: f64, step: f64) -> Result<Self> {
        ensure!(step != 0.0, "the step is zero");
        // Decimal fractions are inexact, and must not cost the last value.
        let slack = 1e-6 + (2.0 * f64::EPSILON * from.abs().max(to.abs()) / step.abs()).min(0.5);
        let steps = (((to - from) / step).abs() + slack).floor();
        ensure!(steps < MOST_TEMPLATES as f64, "that is over {MOST_TEMPLATES} values");
        Ok(Self::Range { from, step: step.copysign(to - from), len: steps as usize + 1 })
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

/// The values of a derivative of the frequency, whose step may be left to the data.
#[derive(Clone, Copy)]
pub enum Spindown {
    Given(Steps),
    Between(f64, f64),
}

impl Spindown {
    /// As [`Steps::parse`], or `FROM:TO`.
    pub fn parse(text: &str) -> Result<Self> {
        match text.split(':').map(finite).collect::<Result<Vec<_>>>()?[..] {
            [from, to] => Ok(Self::Between(from, to)),
            ref numbers => Steps::of(numbers).map(Self::Given),
        }
    }

    /// For the derivative of this `order`, in data that span so many `seconds`.
    pub fn steps(self, order: i32, seconds: f64) -> Result<Steps> {
        match self {
            Self::Given(steps) => Ok(steps),
            Self::Between(from, to) => Steps::between(from, to, default_step(order, seconds)),
        }
    }
}

/// LALSuite's, for the frequency or a derivative of it.
pub fn default_step(order: i32, seconds: f64) -> f64 {
    0.5 / (0..=order).map(|_| seconds).product::<f64>()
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
        assert_eq!(Steps::parse("1238520000.13:1238520000.16:0.01").unwrap().len(), 4);
    }
}
