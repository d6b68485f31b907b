//! Stencils, sums along an axis and all pairs, at sizes that fill a GPU.

use skel::prelude::*;

use super::{Case, REORDERED, Rows, by_hand, front, gpu_len};
use crate::data;
use crate::nvcc::{CudaFile, cuda_file};
use crate::race::Bench;

const NBODY: CudaFile = cuda_file!("nbody");

pub fn cases(small: bool) -> Vec<Case> {
    let len = gpu_len(small);
    let (volume, bodies) = if small { ([64, 64, 1024], 2048) } else { ([512, 512, 1024], 65_536) };
    let (root, side) = (usize::isqrt(len), usize::isqrt(len / 4));
    let x = move || data::shared_floats(len);

    let mut cases = vec![
        Case::gpu("stencil 5x5", None, move |bench| stencil(bench, x(), side)),
        Case::gpu("stencil 3D", None, move |bench| laplacian(bench, x(), volume)),
    ];
    let shapes = [
        [root, root],
        [len / 4, 4],
        [4, len / 4],
        [len / 64, 64],
        [len / 3, 3],
        [len / 1024, 1023],
    ];
    for shape @ [rows, columns] in shapes {
        cases.extend([0, 1].map(|axis| {
            let name = format!("axis {axis} of {rows}x{columns}");
            Case::gpu(name, None, move |bench| sum_along(bench, x(), shape, axis))
        }));
    }
    cases.push(Case::gpu("n-body", NBODY, move |bench| n_body(bench, bodies)));
    cases
}

fn stencil(bench: &Bench, x: &Vector<f32>, side: usize) -> Rows {
    let (image, pixels) = front(x, [side, side])?;
    let filter = data::filter(5)?;
    // A fixed array travels with the launch. Each read of a captured `Matrix` would be checked.
    let taps = filter.read()?;
    let weights: [[f32; 5]; 5] = std::array::from_fn(|r| std::array::from_fn(|c| taps[5 * r + c]));
    let weighted = image.map_overlap(
        [2, 2],
        Edge::Clamp,
        f!(|w| {
            let mut sum = 0.0_f32;
            for r in -2..=2_isize {
                for c in -2..=2_isize {
                    sum = weights[(r + 2) as usize][(c + 2) as usize].mul_add(w[[r, c]], sum);
                }
            }
            sum
        }),
    );
    let race = bench.race(weighted).expecting(by_hand::correlated(pixels, filter.read()?));
    let race = race.within(REORDERED).over(pixels.len(), 2 * size_of_val(pixels));
    race.against_skel("our convolve", image.convolve(&filter, Edge::Clamp))
}

fn laplacian(bench: &Bench, x: &Vector<f32>, shape: [usize; 3]) -> Rows {
    let (volume, items) = front(x, shape)?;
    let seven_points = volume.map_overlap(
        [1, 1, 1],
        Edge::Clamp,
        f!(|w| {
            let sum = w[[-1, 0, 0]] + w[[1, 0, 0]] + w[[0, -1, 0]] + w[[0, 1, 0]];
            sum + w[[0, 0, -1]] + w[[0, 0, 1]] - 6.0 * w[[0, 0, 0]]
        }),
    );
    let race = bench.race(seven_points).expecting(by_hand::laplacian(items, shape));
    race.over(items.len(), 2 * size_of_val(items)).against_skel("our copy", x)
}

fn sum_along(bench: &Bench, x: &Vector<f32>, shape: [usize; 2], axis: usize) -> Rows {
    let (matrix, items) = front(x, shape)?;
    let race = bench.race(matrix.sum().along(axis)).moving(1.0 + 1.0 / shape[axis] as f64);
    let race = race.expecting(by_hand::sums_along(items, shape, axis)).within(REORDERED);
    let race = race.over(items.len(), size_of_val(items) + size_of_val(items) / shape[axis]);
    race.against_skel("our sum", x.slice_axis(0, ..items.len()).sum())
}

#[derive(Clone, Copy, Element)]
struct Body {
    position: [f32; 3],
    mass: f32,
}

const SOFTENING: f32 = 0.01;

/// The acceleration that `other` gives `own`.
#[skel::func]
fn pull(own: Body, other: Body) -> [f32; 3] {
    let x = other.position[0] - own.position[0];
    let y = other.position[1] - own.position[1];
    let z = other.position[2] - own.position[2];
    let square = z.mul_add(z, y.mul_add(y, x.mul_add(x, SOFTENING)));
    let scale = other.mass / (square * square.sqrt());
    [x * scale, y * scale, z * scale]
}

fn n_body(bench: &Bench, count: usize) -> Rows {
    let body = |n| Body {
        position: [1, 2, 3].map(|seed| data::uniform(n, seed)),
        mass: (0.5 + data::uniform(n, 4)) / count as f32,
    };
    let bodies: Vector<Body> = (0..count).map(body).collect();
    let pulls = pairs(&bodies, &bodies).map(f!(|(own, other)| pull(own, other)));
    let totals = pulls.reduce([0.0; 3], f!(|a, b| [a[0] + b[0], a[1] + b[1], a[2] + b[2]]));
    let race = bench.race(totals.along(1)).within(REORDERED);
    let fields = |&Body { position: [x, y, z], mass }| [x, y, z, mass];
    let fields = Vec::from_iter(bodies.read()?.iter().flat_map(fields));
    let race = race.over(count, count * (size_of::<Body>() + size_of::<[f32; 3]>()));
    race.against_cuda("tiled CUDA", "nbody", &[fields[..].into()], &[count])
}
