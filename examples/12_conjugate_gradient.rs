//! Staying on the device: conjugate gradients for Poisson's equation, in a loop that the device replays.

use skel::prelude::*;

const SIDE: usize = 48;
const MOST_ITERATIONS: usize = 1000;
const TOLERANCE: f32 = 1e-5;

/// The product `A u`, where `A` is the five-point Laplacian, negated. It needs no matrix.
fn poisson(u: &Matrix<f32>) -> impl Source<2, Item = f32> {
    let stencil = f!(|w: Window<f32, 2>| {
        4.0 * w[[0, 0]] - w[[-1, 0]] - w[[1, 0]] - w[[0, -1]] - w[[0, 1]]
    });
    u.map_overlap([1, 1], Edge::Constant(0.0), stencil)
}

fn dot(a: &Matrix<f32>, b: &Matrix<f32>) -> impl Source<0, Item = f32> {
    (a * b).sum()
}

fn main() -> skel::Result<()> {
    let backend = Backend::auto()?;

    // Pick the answer, and make the problem `A x = b` from it.
    let mut rng = Rng::new(12, 0);
    let answer = Matrix::from_vec([SIDE; 2], (0..SIDE * SIDE).map(|_| rng.uniform()).collect())?;
    let b = poisson(&answer).run(&backend)?;

    let mut x = b.map(f!(|_| 0.0)).run(&backend)?;
    let (mut r, mut p) = (b.run(&backend)?, b.run(&backend)?);
    let mut rr = dot(&r, &r).run(&backend)?;

    // The dot products are Scalars. Functions capture them where they are, so nothing waits.
    let state = (&mut x, &mut r, &mut p, &mut rr);
    let iterations = backend.iterate_until(MOST_ITERATIONS, state, |(x, r, p, rr), backend| {
        let q = poisson(p).run(backend)?;
        let alpha = dot(p, &q).map(f!(|pq| rr / pq)).run(backend)?;
        let residual = r.update_with(&q, f!(|r, q| r - alpha * q));
        let next_rr = residual.map(f!(|r| r * r)).sum().run(backend)?;
        let descent =
            (x, p).update_with(&*r, f!(|(x, p), r| (x + alpha * p, r + next_rr / rr * p)));
        descent.run(backend)?;
        *rr = next_rr;
        rr.map(f!(|rr| rr.sqrt() < TOLERANCE)).run(backend)
    })?;

    println!("After {iterations} iterations, the residual is {:.1e}", rr.get()?.sqrt());
    assert!(iterations < MOST_ITERATIONS);
    assert!(x.read()?.iter().zip(answer.read()?).all(|(x, answer)| (x - answer).abs() < 1e-3));
    Ok(())
}
