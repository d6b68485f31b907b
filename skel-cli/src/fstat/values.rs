//! The values that options take.

use anyhow::{Context, Result, ensure};
use skel_fstat::Band;

use super::steps::Steps;
use crate::decimal;

pub fn finite(text: &str) -> Result<f64> {
    let value = decimal::parse(&text.trim().replace('\u{2212}', "-"));
    value.filter(|value| value.is_finite()).with_context(|| format!("'{text}' is not a number"))
}

pub fn positive(text: &str) -> Result<f64> {
    let value = finite(text)?;
    ensure!(value > 0.0, "{text} is not positive");
    Ok(value)
}

pub fn not_negative(text: &str) -> Result<f64> {
    let value = finite(text)?;
    ensure!(value >= 0.0, "{text} is negative");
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

/// GPS seconds, or as in LALSuite a modified Julian day of Terrestrial Time with `MJD` after it.
pub fn time(text: &str) -> Result<f64> {
    /// The day on which GPS time began, and how far Terrestrial Time is ahead of it.
    const START: f64 = 44_244.0;
    const AHEAD: f64 = 51.184;
    let text = text.trim();
    match text.strip_suffix("MJD") {
        Some(days) => Ok((finite(days)? - START) * 86_400.0 - AHEAD),
        None => finite(text.strip_suffix("GPS").unwrap_or(text)),
    }
}

/// One [`time`], or `FROM:TO:STEP` with a step in seconds.
pub fn times(text: &str) -> Result<Steps> {
    let number = |(place, text)| if place < 2 { time(text) } else { finite(text) };
    Steps::of(&text.split(':').enumerate().map(number).collect::<Result<Vec<_>>>()?)
}
