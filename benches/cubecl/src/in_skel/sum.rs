use skel::prelude::*;

pub fn run(backend: &Backend, x: &Vector<f32>, total: &mut Scalar<f32>) -> skel::Result<()> {
    x.sum().run_into(total, backend)
}
