//! What can go wrong.

use std::fmt::Display;

use crate::Band;

/// Why the statistic cannot be computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read, is damaged, or lacks what is asked of it.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    File {
        /// Its path, or the name given with its bytes.
        name: String,
        /// What is wrong, and where.
        cause: String,
    },
    /// A number or a name makes no sense.
    #[error("{0}")]
    Parameter(String),
    /// A template would lose power, since the search has not kept all its frequencies.
    #[error(
        "the template leaves the band {band}: with spindown and Doppler shift it needs {needed}"
    )]
    #[non_exhaustive]
    OutOfBand {
        /// The frequencies that its bins pass through.
        needed: Band,
        /// What the search has kept.
        band: Band,
    },
    /// The backend failed.
    #[error(transparent)]
    Backend(#[from] skel::Error),
}

impl Error {
    /// A `cause` that has causes of its own is spelled with them all, outermost first.
    pub(crate) fn file(name: &str, cause: impl Display) -> Self {
        Self::File { name: name.into(), cause: format!("{cause:#}") }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
