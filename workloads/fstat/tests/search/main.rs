//! The search, on every backend.

mod bad_input;
mod bands;
mod batches;
mod lalsuite;
mod setting;
mod simulated;
mod top;
