//! Arrays in other code: your own CUDA or OpenCL calls, and the crates `ndarray` and `image`.
//!
//! [`Cuda`] and [`OpenCl`] give a backend's raw handles, lend an array's buffer, and adopt one of
//! yours. The features `ndarray` and `image` add `From` and `TryFrom` to [`Array`](crate::Array)
//! and [`View`](crate::View).

mod driver;
#[cfg(feature = "image")]
mod image;
mod lender;
#[cfg(feature = "ndarray")]
mod ndarray;

pub use driver::{Cuda, Loan, OpenCl};
