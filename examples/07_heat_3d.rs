//! Time steps: heat spreads from a hot cube, through an insulated block.

mod picture;

use skel::prelude::*;

const SIDE: usize = 37;
const MIDDLE: usize = SIDE / 2;
const STEPS: usize = 39;
/// The scheme is stable up to 1/6.
const RATE: f32 = 0.125;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let backend = Backend::auto()?;
    let mut heat = Tensor3::full([SIDE; 3], 0.0)?;
    let cube = [0; 3].map(|_| MIDDLE - 4..=MIDDLE + 4);
    heat.slice_mut(cube).update(f!(|_| 1.0)).run(&backend)?;

    let diffuse = f!(|w: Window<f32, 3>| {
        let around: f32 = [-1, 1].iter().map(|&d| w[[d, 0, 0]] + w[[0, d, 0]] + w[[0, 0, d]]).sum();
        w[[0, 0, 0]] + RATE * (around - 6.0 * w[[0, 0, 0]])
    });

    // No heat crosses a clamped edge. The picture shows the start, and every 13th step.
    let mut sections = vec![heat.index_axis(0, MIDDLE).run(&backend)?];
    for _ in 0..3 {
        heat = heat.map_overlap([1; 3], Edge::Clamp, diffuse).repeat(STEPS / 3).run(&backend)?;
        sections.push(heat.index_axis(0, MIDDLE).run(&backend)?);
    }

    // Heat is conserved, and each step adds 2 RATE to its variance along each of the three axes.
    let moments = heat.enumerate().map(f!(|(position, heat)| {
        let distance2: usize = position.iter().map(|i| i.abs_diff(MIDDLE).pow(2)).sum();
        heat * distance2 as f32
    }));
    let total = heat.sum().run(&backend)?.get()?;
    let variance = moments.sum().run(&backend)?.get()? / total / 3.0;
    let expected = (9.0 * 9.0 - 1.0) / 12.0 + 2.0 * RATE * STEPS as f32;
    println!("Total heat {total:.2}, variance {variance:.3}, in theory {expected:.3}");
    assert!((total - 9.0 * 9.0 * 9.0).abs() < 0.05 && (variance - expected).abs() < 0.01);

    picture::save("heat_3d.png", &sections)
}
