use skel::prelude::*;

pub fn run(backend: &Backend, x: &Vector<u32>, sums: &mut Vector<u32>) -> skel::Result<()> {
    x.scan(0, f!(|a, b| a.wrapping_add(b))).run_into(sums, backend)
}
