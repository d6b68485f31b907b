//! `skel remas`.

mod bad_input;
mod containers;
mod files;
mod live;
mod options;
mod recordings;
mod table;
pub mod tune;
