//! Runs the `skel` command as a user does. `SKEL_BIN` names it where Cargo did not build it.

mod bench;
mod check;
mod convolve;
mod devices;
mod fstat;
mod outputs;
mod profile;
mod remas;
mod sandbox;
mod spmv;
mod tune;
