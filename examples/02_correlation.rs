//! Reduce: the dot product and the correlation of two waves.

use std::f32::consts::TAU;

use skel::prelude::*;

const LEN: usize = 100_000;
const PHASE: f32 = 0.7;

fn main() -> skel::Result<()> {
    let backend = Backend::auto()?;
    let angles = (0..LEN).map(|i| TAU * i as f32 / LEN as f32);
    let x: Vector<f32> = angles.clone().map(|t| t.sin() + 1.0).collect();
    let y: Vector<f32> = angles.map(|t| (t + PHASE).sin() + 2.0).collect();

    // Arithmetic on arrays is a map. It fuses into the sum, so the products are never stored.
    let dot = (&x * &y).sum().run(&backend)?.get()?;

    // A reduction gives a Scalar. It stays on the device, and a function sees a plain number.
    let (mean_x, mean_y) = x.mean().zip(y.mean()).unzip(&backend)?;
    let deviations = x.zip(&y).map(f!(|(x, y)| (x - mean_x, y - mean_y)));

    // Tuples add up field by field, so this makes three sums in one pass.
    let (xx, yy, xy) =
        deviations.map(f!(|(x, y)| (x * x, y * y, x * y))).sum().run(&backend)?.get()?;
    let correlation = xy / (xx * yy).sqrt();

    // Over a whole period, two sines correlate as the cosine of the phase between them.
    println!("Dot product {dot}, correlation {correlation:.5}, cos({PHASE}) {:.5}", PHASE.cos());
    assert!((dot / LEN as f32 - (2.0 + PHASE.cos() / 2.0)).abs() < 1e-4);
    assert!((correlation - PHASE.cos()).abs() < 1e-4);
    Ok(())
}
