//! The search, on every backend.

mod bad_input;
mod bands;
mod batches;
mod case;
mod lalsuite;
mod simulated;
#[path = "../../../../tests/support/mod.rs"]
mod support;
mod top;
