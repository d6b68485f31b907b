//! Runs the `skel` command as a user does. `SKEL_BIN` names it where Cargo did not build it.

mod bad_input;
mod bench;
mod check;
mod devices;
mod formats;
mod fstat;
mod jpeg;
mod outputs;
mod plain_loop;
mod profile;
mod remas;
mod sandbox;
mod scipy;
mod spmv;
mod spmv_bad_input;
mod spmv_vectors;
mod tune;
