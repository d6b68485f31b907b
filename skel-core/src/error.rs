//! The one error type.

use std::fmt;
use std::sync::Arc;

/// A `Result` whose error is Skel's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed. It prints as a sentence that names the cause.
///
/// The wording may change in any release, so react to its [`kind`](Self::kind).
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Arc<Details>);

/// They are behind one pointer, so that a small `Result` is returned in registers.
#[derive(PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`], for programs that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Shapes do not fit each other, or a range or an axis lies outside one.
    Shape,
    /// An argument has a value that the operation does not take.
    InvalidArgument,
    /// The backend that was asked for is not on this machine.
    Unavailable,
    /// The device lacks something that the operation needs, such as `f64`.
    Unsupported,
    /// The host or the device has too little memory.
    OutOfMemory,
    /// A user function indexed out of range, divided an integer by zero, or the like.
    Fault,
    /// The driver or the kernel compiler reported a failure.
    Device,
    /// Another process of a distributed program has failed or left, or is making another call.
    Cluster,
}

impl Error {
    /// An error for a composition of your own to return.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Arc::new(Details { kind, message: message.to_string() }))
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

// `main` and `unwrap` print this form, so it reads as a sentence too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?})", self.0.message, self.0.kind)
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`] from a kind and a format string.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)*))
    };
}

/// Returns the [`error!`] of a kind and a format string.
#[macro_export]
macro_rules! bail {
    ($($error:tt)*) => { return Err($crate::error!($($error)*)) };
}
