//! A short piece, and a synthesised performance of it whose tempo sways.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use skel::Rng;
use skel_remas::{Note, SAMPLE_RATE, Score};

const MELODY: [u8; 16] = [72, 76, 79, 77, 74, 71, 72, 67, 69, 72, 77, 76, 74, 79, 71, 72];
const BASS: [u8; 4] = [48, 43, 53, 55];
/// The seconds of a melody note in the score.
const STEP: f64 = 0.25;

pub static SCORE: LazyLock<Score> = LazyLock::new(|| Score::from_notes(&notes()).unwrap());
pub static SOUND: LazyLock<Vec<f32>> = LazyLock::new(samples);

/// Four seconds of a melody over a bass.
pub fn notes() -> Vec<Note> {
    let voice = |pitches: &'static [u8], len: f64| {
        let note = move |(n, &pitch)| Note::new(n as f64 * len, (n + 1) as f64 * len, pitch);
        pitches.iter().enumerate().map(note)
    };
    voice(&MELODY, STEP).chain(voice(&BASS, 4.0 * STEP)).collect()
}

/// When the player reaches a time of the score: after a pause, at 0.6 to 2.3 times its tempo.
pub fn played_at(score_seconds: f64) -> f64 {
    0.3 + score_seconds + 0.36 * (TAU * score_seconds / 4.0).sin()
}

/// Decaying notes, of another timbre than the templates', that start in digital silence.
fn samples() -> Vec<f32> {
    let rate = f64::from(SAMPLE_RATE);
    let sample = |score_seconds| (played_at(score_seconds) * rate) as usize;
    let mut sound = vec![0.0; sample(4.0)];
    let mut rng = Rng::new(5, 0);
    for Note { on, off, pitch, .. } in notes() {
        let hertz = 441.0 * ((f64::from(pitch) - 69.0) / 12.0).exp2();
        for (n, x) in sound[sample(on)..sample(off)].iter_mut().enumerate() {
            let t = n as f64 / rate;
            let partial = |h: f64| (TAU * h * hertz * t).sin() / h.powf(1.3);
            let tone: f64 = (1..=8).map(f64::from).map(partial).sum();
            *x += (0.2 * (-1.5 * t).exp() * tone + 0.004 * (rng.uniform::<f64>() - 0.5)) as f32;
        }
    }
    sound
}
