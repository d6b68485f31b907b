//! How to follow.

/// What a [`Follower`](crate::Follower) is told besides the score.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The order of the divergence: 0 is Itakura-Saito's, 1 is Kullback-Leibler's and 2 is
    /// Euclidean. It is 1.5 at first, as ReMAS suggests.
    pub beta: f64,
    /// Where a path may go.
    pub mode: Mode,
    /// The player's A in Hz, from 220 to 880. Without it, [`Mode::Recover`] estimates it, and
    /// [`Mode::Paper`] takes 440.
    pub tuning: Option<f64>,
    /// Which of equally good positions to report.
    pub tie: Tie,
}

impl Default for Options {
    fn default() -> Self {
        Self { beta: 1.5, mode: Mode::default(), tuning: None, tie: Tie::default() }
    }
}

/// The method of following.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Follows pauses, repeats and cuts, from any start, and subtracts steady noise.
    #[default]
    Recover,
    /// ReMAS as it was published: from the first chord, and only forward.
    Paper,
}

/// Which position to report when several are equally good.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tie {
    /// The earliest, as ReMAS does.
    #[default]
    First,
    /// The latest.
    Last,
    /// Whichever is cheapest to find.
    Any,
}
