//! A stencil into a stencil is one pass, with the bits of two.

use skel::Result;
use skel::prelude::*;
use support::operators::{float, integer, mix};
use support::windows::edges;
use support::{backends, check_cost, check_fault, check_on, random, stored, stored_items};

fn corners() -> impl Func<(Window<'static, u32, 2>,), u32> {
    f!(|w| mix(
        mix(w[[-1, -2]], w[[1, 2]]),
        mix(w[[1, -1]], (w.position()[0] * 999 + w.position()[1]) as u32)
    ))
}

pub fn check_twice(shape: [usize; 2], first: Edge<u32>, second: [Edge<u32>; 2]) {
    let x = random(shape, integer);
    let once = x.map_overlap([1, 2], first, corners());
    let expected = stored_items(stored(once).map_overlap([1, 2], second, corners()));
    let case = format!("{first:?}, then {second:?}");
    let wraps = second.map(|edge| matches!(edge, Edge::Wrap));
    for backend in backends() {
        check_on(&backend, &case, once.map_overlap([1, 2], second, corners()), &expected);
        let stays_apart = wraps.contains(&true) && !matches!(first, Edge::Wrap)
            || wraps[0] && backend.memory().is_none();
        assert_eq!(backend.counters().passes, 1 + u64::from(stays_apart), "{backend}, {case}");
    }
}

#[test]
fn each_stage_has_its_own_edges() {
    let all = edges(7);
    for (n, &second) in all.iter().enumerate() {
        check_twice([75, 301], all[(n + 1) % 6], [second; 2]);
        check_twice([75, 301], Edge::Wrap, [second, all[(n + 2) % 6]]);
    }
    check_twice([5, 6], Edge::Wrap, [Edge::Wrap; 2]);
    check_twice([5, 6], Edge::Constant(1), [Edge::Constant(2), Edge::Constant(3)]);
    check_twice([500, 100], Edge::Clamp, [Edge::Mirror; 2]);
}

#[test]
fn grey_blur_sobel_threshold_is_one_pass() {
    let rgb = random([70, 260], |bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]);
    let bell = random([5], float);
    let grey = rgb.map(f!(|[r, g, b]| 0.299 * r as f32 + 0.587 * g as f32 + 0.114 * b as f32));
    let slope =
        f!(|w: Window<f32, 2>| (w[[-1, 1]] + 2.0 * w[[0, 1]] - w[[1, -1]])
            * (w[[1, 0]] - w[[-1, 0]]));
    let mark = f!(|m: f32| (m.to_bits(), m > 60.0));
    let rows = stored(grey.convolve(bell.view().reshape([5, 1]), Edge::Clamp));
    let blurred = stored(rows.convolve(bell.view().reshape([1, 5]), Edge::Clamp));
    let expected = stored_items(blurred.map_overlap([1, 1], Edge::Reflect, slope).map(mark));
    let fused = grey
        .convolve_separable([&bell, &bell], Edge::Clamp)
        .map_overlap([1, 1], Edge::Reflect, slope)
        .map(mark);
    check_cost(fused, &expected, (1, 0));
}

#[test]
fn maps_between_the_stages_change_type_and_read_arrays() {
    let (x, y) = (random([40_003], integer), random([40_003], |bits| bits as u8));
    let between = x
        .map_overlap([3], Edge::Mirror, f!(|w| mix(w[-3], w[3])))
        .zip(&y)
        .map(f!(|(v, y)| (v as u8 ^ y, v)));
    let last = f!(|w: Window<(u8, u32), 1>| w[-2].0 as u32 + w[2].1);
    let expected = stored_items(stored(between).map_overlap([2], Edge::Constant((1, 2)), last));
    check_cost(between.map_overlap([2], Edge::Constant((1, 2)), last), &expected, (1, 0));
}

#[test]
fn each_image_of_a_batch_has_its_own_edges() {
    let (x, filter) = (random([3, 20, 50], integer), random([1, 2, 4], integer));
    let once = x.convolve(&filter, Edge::Reflect);
    let expected = stored_items(stored(once).convolve(&filter, Edge::Clamp));
    check_cost(once.convolve(&filter, Edge::Clamp), &expected, (1, 0));
}

#[test]
fn only_cells_that_exist_can_fault() -> Result<()> {
    // Beyond the edges all neighbours are equal, and the division would fault.
    let steps = f!(|w: Window<i32, 2>| 1000 / (w[[0, 1]] - w[[0, -1]]));
    let total = f!(|w: Window<i32, 2>| w[[-1, -1]] + w[[1, 1]]);
    let mut x = stored(indices([9, 21]).map(f!(|[_, c]| (c * c) as i32)));
    let once = x.map_overlap([0, 1], Edge::Clamp, steps);
    let expected = stored_items(stored(once).map_overlap([1, 1], Edge::Clamp, total));
    check_cost(once.map_overlap([1, 1], Edge::Clamp, total), &expected, (1, 0));

    x.write()?[9 * 21 - 1] = 19 * 19;
    let once = x.map_overlap([0, 1], Edge::Clamp, steps);
    check_fault(once.map_overlap([1, 1], Edge::Clamp, total), &["zero"]);
    Ok(())
}

#[test]
fn a_wide_halo_does_not_pay() {
    let x = random([30, 30], integer);
    let once = x.map_overlap([1, 2], Edge::Clamp, corners());
    let far = f!(|w: Window<u32, 2>| w[[-6, 0]] + w[[6, 0]]);
    let expected = stored_items(stored(once).map_overlap([6, 0], Edge::Clamp, far));
    check_cost(once.map_overlap([6, 0], Edge::Clamp, far), &expected, (2, 1));
}
