//! Positions in the sky: as astronomers write them, and in a grid over all of it.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use anyhow::{Context, Result, bail, ensure};
use skel_fstat::Sky;

use super::steps::{MOST_TEMPLATES, Steps};
use super::values::finite;
use crate::decimal::is_digits;

#[derive(Clone, Copy)]
pub enum Angle {
    /// In hours, minutes and seconds.
    RightAscension,
    /// In degrees, minutes and seconds.
    Declination,
}

impl Angle {
    /// One position, in radians or as `16:19:55.09`, or a range of them: `FROM:TO:STEP` in radians, or
    /// `FROM..TO..STEP` in either.
    pub fn steps(self, text: &str) -> Result<Steps> {
        if text.contains("..") {
            let one =
                |text: &str| if text.contains(':') { self.radians(text) } else { finite(text) };
            return Steps::of(&text.split("..").map(one).collect::<Result<Vec<_>>>()?);
        }
        match text.trim().split(':').collect::<Vec<_>>()[..] {
            // No range in radians ends at 10 or more, or is written so.
            [whole, minutes, ..] if is_whole(whole) && is_digits(minutes) && minutes.len() == 2 => {
                self.radians(text).map(Steps::One)
            }
            [whole, minutes, _] if is_whole(whole) && is_digits(minutes) => bail!(
                "it may be a position or a range; write two digits of minutes for a position, or a \
                 decimal point in TO for a range"
            ),
            _ => Steps::parse(text),
        }
    }

    /// Of `hh:mm:ss` or `±dd:mm:ss`.
    pub fn radians(self, text: &str) -> Result<f64> {
        let (form, most, unit) = match self {
            Self::RightAscension => ("hh:mm:ss", 24.0, PI / 12.0),
            Self::Declination => ("±dd:mm:ss", 90.0, PI / 180.0),
        };
        let units =
            sexagesimal(text.trim()).with_context(|| format!("'{text:.40}' is not {form}"))?;
        ensure!(units.abs() <= most, "'{text:.40}' is beyond {most}:00:00, and must be {form}");
        Ok(units * unit)
    }
}

const MINUS: [char; 2] = ['-', '\u{2212}'];

fn unsigned(text: &str) -> &str {
    text.strip_prefix(MINUS).or(text.strip_prefix('+')).unwrap_or(text)
}

fn is_whole(text: &str) -> bool {
    is_digits(unsigned(text))
}

/// The sign is read apart, as `-00:30:00` would lose it.
fn sexagesimal(text: &str) -> Option<f64> {
    let [whole, minutes, seconds] = unsigned(text).split(':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let [whole, minutes] = [whole, minutes].map(|it| it.parse::<u8>().ok().map(f64::from));
    let sixtieths = |part: Option<f64>| part.filter(|it| (0.0..60.0).contains(it));
    let size = whole? + sixtieths(minutes)? / 60.0 + sixtieths(seconds.parse().ok())? / 3600.0;
    Some(if text.starts_with(MINUS) { -size } else { size })
}

/// Rings of equal declination from south to north, with neighbours at most a step apart each way.
pub struct AllSky {
    pub step: f64,
    /// The number of each ring's first position, and then of them all.
    firsts: Vec<usize>,
}

impl AllSky {
    pub fn new(step: f64) -> Result<Self> {
        ensure!(
            2.0 * TAU / (step * step) <= MOST_TEMPLATES as f64,
            "the sky has over {MOST_TEMPLATES} positions at a step of {step:e} radians"
        );
        let rings = (PI / step).ceil() as usize;
        let mut firsts = vec![0];
        for ring in 0..rings {
            firsts
                .push(firsts[ring] + (TAU * declination(ring, rings).cos() / step).ceil() as usize);
        }
        Ok(Self { step, firsts })
    }

    pub fn len(&self) -> usize {
        self.firsts[self.firsts.len() - 1]
    }

    pub fn get(&self, number: usize) -> Sky {
        let ring = self.firsts.partition_point(|&first| first <= number) - 1;
        let first = self.firsts[ring];
        let end = self.firsts[ring + 1];
        let alpha = TAU * (number - first) as f64 / (end - first) as f64;
        Sky { alpha, delta: declination(ring, self.firsts.len() - 1) }
    }
}

fn declination(ring: usize, rings: usize) -> f64 {
    PI * (ring as f64 + 0.5) / rings as f64 - FRAC_PI_2
}

#[cfg(test)]
mod tests {
    use super::Angle::{Declination, RightAscension};
    use super::*;

    #[test]
    fn positions_and_ranges_are_told_apart() {
        for (angle, text, first, len) in [
            (RightAscension, "16:19:55.0850", 4.275_699_24, 1),
            (RightAscension, "05:35:17.3", 1.462_971_34, 1),
            (Declination, "-15:38:24.9", -0.272_973_86, 1),
            (Declination, "\u{2212}00:30:00", -0.008_726_65, 1),
            (Declination, "-0.3:0.3:0.1", -0.3, 7),
            (Declination, "1:-1:0.5", 1.0, 5),
            (RightAscension, "0:6.0:2", 0.0, 4),
            (RightAscension, "12:00:00..12:01:00..0:0:30", PI, 3),
        ] {
            let steps = angle.steps(text).unwrap();
            assert!((steps.get(0) - first).abs() < 1e-7 && steps.len() == len, "{text}");
        }
        for text in ["1:2:0.1", "16:61:00", "244:58:46", "16:19", "16:19:60", "1:02:03:04", "1::2"]
        {
            assert!(RightAscension.steps(text).is_err(), "{text}");
        }
    }

    #[test]
    fn no_direction_is_far_from_the_grid() {
        let grid = AllSky::new(0.3).unwrap();
        assert!((140..170).contains(&grid.len()));
        let mut rng = skel::Rng::new(1, 0);
        for _ in 0..1000 {
            let (alpha, delta) = (TAU * rng.uniform::<f64>(), PI * (rng.uniform::<f64>() - 0.5));
            let cosine = |it: Sky| {
                it.delta.sin() * delta.sin()
                    + it.delta.cos() * delta.cos() * (it.alpha - alpha).cos()
            };
            let nearest = (0..grid.len()).map(|n| cosine(grid.get(n))).fold(-1.0, f64::max);
            assert!(nearest.acos() < 0.75 * grid.step, "{alpha}, {delta}");
        }
    }
}
