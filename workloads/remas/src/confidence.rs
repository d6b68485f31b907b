//! How well the path that is followed explains the sound.

use skel::{Float, Number};

use crate::alignment::Best;

/// What is remembered from one frame to the next, so the last 2.6 s count most.
const MEMORY: f64 = 0.995;
/// Savings that the follower is trusted with at first, about those of a quarter of a second.
const CREDIT: f64 = 10.0;
/// And throughout, so that where all positions sound alike it is not lost.
const BENEFIT_OF_DOUBT: f64 = 1e-3;
/// A path through the right score keeps above the first, and one through another score below the second.
const LOST: f64 = 0.65;
const FOUND: f64 = 0.75;

/// What the path has saved against positions at random, as a share of what the best template of each
/// frame would have. Any music finds good templates in a score, but only its own finds them in order.
#[derive(Debug)]
pub struct Confidence {
    saved: f64,
    savable: f64,
    is_lost: bool,
}

impl Confidence {
    pub fn new() -> Self {
        Self { saved: CREDIT, savable: CREDIT, is_lost: false }
    }

    pub fn weigh<T: Float>(&mut self, best: &Best<T>) {
        if !best.is_pause {
            self.saved = MEMORY * self.saved + f64::of(best.saved) + BENEFIT_OF_DOUBT;
            self.savable = MEMORY * self.savable + f64::of(best.savable) + BENEFIT_OF_DOUBT;
            self.is_lost = self.share() < if self.is_lost { FOUND } else { LOST };
        }
    }

    pub fn share(&self) -> f64 {
        (self.saved / self.savable).clamp(0.0, 1.0)
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }
}
