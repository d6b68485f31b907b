//! Waits for the first note.

use skel::Result;
use skel::prelude::*;

use crate::distortion::{Measured, Sums};

/// The first chord is heard if its distortion is under this share of silence's.
const FIRST_CHORD: f64 = 0.9;
/// Any other must be clearer, since one of many is often like the room's rumble, and must be an
/// onset: so much of the frame's energy is not noise.
const OTHER_CHORD: f64 = 0.75;
const ONSET: f64 = 0.3;

/// Whether any chord of the score has begun. `v` holds the bands with their noise.
pub fn hears_a_chord<T: Float>(
    v: &Vector<T>,
    (frame, d): &Measured<T>,
    backend: &Backend,
) -> Result<bool> {
    let energy = v.map(f!(|v| v * v)).sum().run(backend)?;
    let decide = f!(|least: T| {
        let is_onset = frame.energy > T::of(ONSET) * energy;
        d[1] < T::of(FIRST_CHORD) * d[0] || is_onset && least < T::of(OTHER_CHORD) * d[0]
    });
    d.slice([1..]).min().map(decide).run(backend)?.get()
}

/// The paper's gate: the belief in silence and in the first chord, which sum to 1.
pub struct Belief<T>(Scalar<(T, T)>);

impl<T: Float> Belief<T> {
    pub fn new() -> Self {
        Self(Scalar::new((T::of(0.75), T::of(0.25))))
    }

    /// Weighs one more frame, and tells whether the first chord is now the likelier.
    pub fn hears_the_first_chord(
        &mut self,
        (frame, d): &Measured<T>,
        is_scale_free: bool,
        backend: &Backend,
    ) -> Result<bool> {
        let weigh = f!(|(silence, chord): (T, T), sums: Sums<T>| {
            // Dividing v by its β-norm divides d by Σ v^β.
            let loudness = if is_scale_free { T::one() } else { sums.power };
            let o = (T::one() + ((d[0] - d[1]) / loudness).exp()).recip();
            let (stay, switch) = (T::of(0.8), T::of(0.2));
            let s = o * (stay * silence).max(switch * chord);
            let a = (T::one() - o) * (switch * silence).max(stay * chord);
            (s / (s + a), a / (s + a))
        });
        self.0.update_with(frame, weigh).run(backend)?;
        let (silence, chord) = self.0.get()?;
        Ok(silence <= chord)
    }
}
