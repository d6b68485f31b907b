//! ReMAS: says, for every 12.9 ms of a performance, where in the score the player is.
//!
//! Compile a [`Score`], give it to a [`Follower`], and [`push`](Follower::push) samples as they come.
//!
//! ```
//! use skel_remas::{Follower, Note, SAMPLE_RATE, Score};
//!
//! let score = Score::from_notes(&[Note::new(0.0, 1.0, 69)])?;
//! let mut follower = Follower::<f32>::new(&score, 1.5, &skel::Backend::auto()?)?;
//!
//! let step = 440.0 * std::f32::consts::TAU / SAMPLE_RATE as f32;
//! let sound: Vec<f32> = (0..8000).map(|n| (step * n as f32).sin()).collect();
//! let positions = follower.push(&sound)?;
//! assert!(positions.last().is_some_and(|it| it.score_seconds < 0.2));
//! # Ok::<(), skel_remas::Error>(())
//! ```

#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod alignment;
mod confidence;
mod cost;
mod distortion;
mod error;
mod follower;
mod gate;
mod midi;
mod noise;
mod options;
mod pipeline;
mod score;
mod spectrum;
mod templates;
mod training;
mod tuner;
mod tuning;

pub use error::Error;
pub use follower::{Follower, Position, Stages};
pub use options::{Mode, Options, Tie};
pub use score::{Note, Score};
pub use training::Training;

/// Samples in a second.
pub const SAMPLE_RATE: u32 = 44_100;
/// Samples in a frame.
pub const FRAME: usize = 5700;
/// Samples from one frame to the next, and from one position of a score to the next.
pub const HOP: usize = 570;
/// Semitone bands in a frame's spectrum, and so in a template.
pub const BANDS: usize = 114;

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
