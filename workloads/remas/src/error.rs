//! What can go wrong.

use crate::Note;
use crate::score::MAX_HOURS;

/// Why a score cannot be compiled or followed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as a Standard MIDI File does.
    #[error("not a MIDI file: it does not start with \"MThd\"")]
    NotMidi,
    /// The file ends before its last track does.
    #[error("the MIDI file is cut short: it has {len} bytes, and needs at least {needed}")]
    #[non_exhaustive]
    CutShort {
        /// The bytes that it has.
        len: usize,
        /// The bytes that its headers promise.
        needed: u64,
    },
    /// The file is damaged, or of a kind that is no single score.
    #[error("the MIDI file cannot be read: {0}")]
    BadMidi(String),
    /// Nothing in the score sounds.
    #[error("the score has no notes (drums and notes of no length do not count)")]
    NoNotes,
    /// A note's times or pitch make no sense.
    #[error("{0:?} needs finite times, an end not before its start, and a pitch below 128")]
    BadNote(Note),
    /// The score is longer than any performance.
    #[error("the score is too long: it lasts {hours:.1} hours, and the limit is {MAX_HOURS}")]
    #[non_exhaustive]
    TooLong {
        /// From its first onset to its last release.
        hours: f64,
    },
    /// What was given to [`Score::from_templates`](crate::Score::from_templates) is no score.
    #[error("the templates make no score: {0}")]
    BadTemplates(String),
    /// The order of the divergence is not finite, or its powers would not be.
    #[error("beta is {beta}, but in {real} it must lie between {least:.1} and {greatest:.1}")]
    #[non_exhaustive]
    BadBeta {
        /// What was asked for.
        beta: f64,
        /// The follower's float type.
        real: &'static str,
        /// The least that this type can take.
        least: f64,
        /// The greatest that this type can take.
        greatest: f64,
    },
    /// The stated A is over an octave from 440 Hz.
    #[error("the tuning is {0} Hz, but the player's A must lie between 220 and 880 Hz")]
    BadTuning(f64),
    /// The backend failed.
    #[error(transparent)]
    Backend(#[from] skel::Error),
}
