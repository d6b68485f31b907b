//! What a check gives, and when two such agree.

use anyhow::{Result, bail, ensure};
use skel::prelude::*;

pub struct Answer {
    values: Vec<f64>,
    /// As a share of the largest value.
    tolerance: f64,
}

impl Answer {
    /// Items that must be equal on every backend.
    pub fn exactly<T: Element + Into<f64>, const N: usize>(
        items: &Array<T, N>,
    ) -> skel::Result<Self> {
        Self::within(0.0, items)
    }

    /// Items that backends round differently.
    pub fn within<T: Element + Into<f64>, const N: usize>(
        tolerance: f64,
        items: &Array<T, N>,
    ) -> skel::Result<Self> {
        Ok(Self { values: items.read()?.iter().map(|&item| item.into()).collect(), tolerance })
    }

    pub fn compare(&self, expected: &Self) -> Result<()> {
        let (len, expected_len) = (self.values.len(), expected.values.len());
        ensure!(len == expected_len, "there are {len} results, and not {expected_len}");
        let largest = expected.values.iter().fold(0.0, |top, value| value.abs().max(top));
        let is_near =
            |n: usize| (self.values[n] - expected.values[n]).abs() <= self.tolerance * largest;
        let wrong: Vec<usize> = (0..len).filter(|&n| !is_near(n)).collect();
        let Some(&first) = wrong.first() else { return Ok(()) };
        let (value, expected) = (self.values[first], expected.values[first]);
        bail!(
            "{} of {len} results differ; number {first} is {value}, and not {expected}",
            wrong.len()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_value_a_nan_and_another_length_all_fail() {
        let compare = |values: &[f32]| {
            let answer =
                |values: &[f32]| Answer::within(0.01, &Vector::from(values.to_vec())).unwrap();
            answer(values).compare(&answer(&[1.0, -100.0])).map_err(|why| why.to_string())
        };
        assert_eq!(compare(&[1.5, -100.5]), Ok(()));
        assert_eq!(
            compare(&[1.0, -98.0]).unwrap_err(),
            "1 of 2 results differ; number 1 is -98, and not -100"
        );
        assert!(compare(&[f32::NAN, -100.0]).is_err());
        assert!(compare(&[1.0]).is_err());
    }
}
