//! `skel convolve`.

mod bad_input;
mod formats;
mod jpeg;
mod plain_loop;
mod scipy;

use ndarray::ArrayD;
use ndarray_npy::ReadableElement;

use crate::sandbox::Sandbox;

const EDGES: [&str; 7] =
    ["clamp", "wrap", "reflect", "mirror", "valid", "constant", "constant:-7.5"];

/// The result for these `arguments`, which must have items of type `T`.
fn filtered<T: ReadableElement>(sandbox: &Sandbox, arguments: &str) -> ArrayD<T> {
    sandbox.run(&format!("convolve {arguments} -o out.npy"));
    sandbox.load("out.npy")
}
