//! Times as SFT files hold them.

use std::fmt;

/// A time on the GPS clock, to the nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gps {
    /// Whole seconds since 6 January 1980.
    pub seconds: i32,
    /// What to add to them: less than 10⁹.
    pub nanoseconds: u32,
}

impl Gps {
    /// The seconds from the GPS time `epoch`.
    pub(crate) fn since(self, epoch: f64) -> f64 {
        f64::from(self.seconds) - epoch + 1e-9 * f64::from(self.nanoseconds)
    }
}

impl fmt::Display for Gps {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { seconds, nanoseconds: 0 } => write!(f, "{seconds}"),
            Self { seconds: seconds @ 0.., nanoseconds } => write!(f, "{seconds}.{nanoseconds:09}"),
            Self { seconds, nanoseconds } => write!(f, "{seconds} + 0.{nanoseconds:09}"),
        }
    }
}
