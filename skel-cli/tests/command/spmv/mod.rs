//! `skel spmv`.

mod bad_input;
mod products;
mod vectors;

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

const SPMV: &str = "spmv a.mtx --x x.txt -o y.txt";

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}
