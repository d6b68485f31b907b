//! What newcomers type that cannot work. `tests/skeletons/first_attempts.rs` has what does.

use skel::Result;
use skel::prelude::*;

fn unmarked_helper(x: &Vector<f32>, b: &Backend) -> Result<Vector<f32>> {
    fn square(x: f32) -> f32 {
        x * x
    }
    x.map(f!(|v| square(v))).run(b)
}

fn function_without_the_macro(x: &Vector<f32>, b: &Backend) -> Result<Vector<f32>> {
    #[skel::func]
    fn square(x: f32) -> f32 {
        x * x
    }
    x.map(square).run(b)
}

fn weights_of_another_type(x: &Matrix<u8>, g: &Matrix<f32>, b: &Backend) -> Result<Matrix<u8>> {
    x.convolve(g, Edge::Clamp).run(b)
}

fn reading_the_target(edges: &Vector<(u32, u32)>, d: &mut Vector<u32>, b: &Backend) -> Result<()> {
    d.update_at(edges.map(f!(|(s, t)| (t, d[s] + 1))), f!(|a, b| a.min(b))).run(b)
}

fn mixed_ranges(x: &Matrix<f32>, b: &Backend) -> Result<Matrix<f32>> {
    x.slice([1.., ..]).run(b)
}

fn position_as_a_number(b: &Backend) -> Result<Vector<f32>> {
    indices([10]).map(f!(|i| i as f32)).run(b)
}

fn sum_of_bools(x: &Vector<f32>, b: &Backend) -> Result<usize> {
    x.map(f!(|v| v > 0.0)).sum().run(b)?.get()
}

struct Grid {
    dx: f32,
}

impl Grid {
    fn area(&self) -> f32 {
        self.dx * self.dx
    }
}

fn method_of_a_capture(g: &Grid, x: &Vector<f32>, b: &Backend) -> Result<Vector<f32>> {
    x.map(f!(|v| v * g.area())).run(b)
}

fn scan_as_a_fold(x: &Matrix<(f32, f32)>, b: &Backend) -> Result<Matrix<f32>> {
    x.scan(0.0, f!(|acc, (a, c)| a * acc + c)).along(1).run(b)
}

fn capture_that_has_not_run(x: &Vector<f32>, b: &Backend) -> Result<Vector<f32>> {
    let total = x.sum();
    x.map(f!(|v| v / total)).run(b)
}

fn owned_source(x: &Vector<f32>, y: Vector<f32>, b: &Backend) -> Result<Vector<f32>> {
    x.zip(y).map(f!(|(a, b)| a + b)).run(b)
}

fn segments_of_a_matrix(x: &Matrix<f32>, ends: &Vector<u32>, b: &Backend) -> Result<Matrix<f32>> {
    x.sum().segments(ends).run(b)
}

#[allow(non_snake_case)]
fn capitalised_matrix(A: &Matrix<f32>, b: &Backend) -> Result<Vector<f32>> {
    indices([4]).map(f!(|[i]| A[[i, i]])).run(b)
}

fn main() {}
