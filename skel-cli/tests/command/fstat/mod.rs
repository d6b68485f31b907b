//! `skel fstat`.

mod bad_input;
mod checkpoints;
mod grids;
mod lalsuite;
mod mpi;
mod pulsar;
mod searches;
mod table;
