//! A picture of the alignment: time in the score against time in the performance.

use crate::plot::Plot;

/// Several to a pixel, even just after half of them were dropped.
const MOST_POINTS: usize = 8192;

/// Evenly spaced points of a curve of any length.
#[derive(Default)]
pub struct Curve {
    points: Vec<(f64, f64)>,
    /// How many points were pushed.
    pub seen: u64,
    halvings: u32,
}

impl Curve {
    pub fn push(&mut self, audio_seconds: f64, score_seconds: f64) {
        if self.seen.is_multiple_of(1 << self.halvings) {
            if self.points.len() == MOST_POINTS {
                self.points = self.points.iter().copied().step_by(2).collect();
                self.halvings += 1;
            }
            self.points.push((audio_seconds, score_seconds));
        }
        self.seen += 1;
    }

    pub fn plot<'a>(&'a self, title: &'a str) -> Plot<'a> {
        let (right, top) =
            self.points.iter().fold((1.0, 1.0), |(x, y), p| (p.0.max(x), p.1.max(y)));
        Plot {
            title,
            x: ("Time in the performance (s)", 0.0..right),
            y: ("Time in the score (s)", 0.0..top * 1.02),
            points: &self.points,
            line_width: 2,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_is_thinned_evenly() {
        let mut curve = Curve::default();
        (0..100_000).for_each(|n| curve.push(f64::from(n), 0.0));
        let expected: Vec<_> = (0..100_000).step_by(16).map(|n| (f64::from(n), 0.0)).collect();
        assert_eq!(curve.points, expected);
    }
}
