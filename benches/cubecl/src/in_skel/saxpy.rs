use skel::prelude::*;

pub fn run(
    backend: &Backend,
    a: f32,
    x: &Vector<f32>,
    y: &Vector<f32>,
    z: &mut Vector<f32>,
) -> skel::Result<()> {
    x.zip(y).map(f!(|(x, y)| a * x + y)).run_into(z, backend)
}
