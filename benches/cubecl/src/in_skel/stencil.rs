use skel::prelude::*;

pub fn run(backend: &Backend, x: &Matrix<f32>, means: &mut Matrix<f32>) -> skel::Result<()> {
    let mean =
        f!(|w: Window<f32, 2>| 0.2 * (w[[-1, 0]] + w[[0, -1]] + w[[0, 0]] + w[[0, 1]] + w[[1, 0]]));
    x.map_overlap([1, 1], Edge::Clamp, mean).run_into(means, backend)
}
