//! A MapOverlap that is applied to its own results.

use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::operators::{float, integer, mix};
use support::sizes::on_large_gpus;
use support::windows::edges;
use support::{Item, assert_fails, check, check_fault, devices, random, stored};

/// What a loop of so many runs gives on one thread. One step is held to plain loops elsewhere.
fn looped<T: Element, const N: usize>(
    start: &Array<T, N>,
    steps: usize,
    step: impl Fn(&Array<T, N>) -> Array<T, N>,
) -> Vec<T> {
    (0..steps).fold(start.clone(), |items, _| step(&items)).into_vec().unwrap()
}

#[track_caller]
fn check_steps<T: Item, const N: usize>(
    x: &Array<T, N>,
    (radius, edges): ([usize; N], impl Into<[Edge<T>; N]> + Copy),
    function: impl Func<(Window<'static, T, N>,), T>,
    steps: usize,
) {
    let expected = looped(x, steps, |x| stored(x.map_overlap(radius, edges, function)));
    let case = format!("{steps} steps, {:?}", edges.into());
    check(case, x.map_overlap(radius, edges, function).repeat(steps), &expected);
}

#[track_caller]
pub fn check_vector(len: usize, edge: Edge<u32>, steps: usize) {
    let digest = f!(|w: Window<'static, u32, 1>| {
        mix(mix(mix(w[-2], w[-1]), mix(w[1], w[2])), w[0] ^ w.position()[0] as u32)
    });
    check_steps(&random([len], integer), ([2], edge), digest, steps);
}

#[track_caller]
pub fn check_matrix(shape: [usize; 2], edges: [Edge<u32>; 2], steps: usize) {
    let digest = f!(|w: Window<'static, u32, 2>| {
        let mut hash = (w.position()[0] * 7 + w.position()[1]) as u32;
        for row in -1..=1 {
            for column in -1..=1 {
                hash = mix(hash, w[[row, column]]);
            }
        }
        hash
    });
    check_steps(&random(shape, integer), ([1, 1], edges), digest, steps);
}

#[track_caller]
pub fn check_tensor(shape: [usize; 3], edges: [Edge<u32>; 3], steps: usize) {
    let digest = f!(|w: Window<'static, u32, 3>| {
        let corners = mix(mix(w[[-1, -1, -1]], w[[1, 1, 1]]), mix(w[[-1, 1, 0]], w[[1, 0, -1]]));
        mix(mix(corners, w[[0, -1, 1]]), w[[0, 0, 0]] ^ w.position()[0] as u32)
    });
    check_steps(&random(shape, integer), ([1; 3], edges), digest, steps);
}

/// Those that keep the shape, each with a constant of its own.
fn modes<const N: usize>(first: usize, stride: usize) -> [Edge<u32>; N] {
    std::array::from_fn(|axis| edges(70 + axis as u32)[(first + axis * stride) % 5])
}

#[test]
fn vectors_take_every_edge_mode_and_any_length() {
    for [edge] in (0..5).map(|n| modes(n, 0)) {
        for (len, steps) in [(1, 3), (2, 9), (7, 5), (60_003, 21)] {
            check_vector(len, edge, steps);
        }
    }
}

#[test]
fn matrices_take_every_edge_mode() {
    let large = on_large_gpus(vec![[1027, 2049], [2048, 1024]]);
    for edges in (0..5).map(|n| modes(n, 0)).chain([modes(0, 2), modes(3, 2), modes(2, 2)]) {
        for &shape in [[75, 1103], [3, 3], [1, 7]].iter().chain(&large) {
            check_matrix(shape, edges, 11);
        }
    }
}

#[test]
fn tensors_take_every_edge_mode() {
    let large = on_large_gpus(vec![[131, 70, 128]]);
    for edges in [modes(0, 0), modes(2, 0), modes(1, 3), modes(3, 2), modes(4, 2)] {
        for &shape in [[35, 19, 131], [3, 3, 3]].iter().chain(&large) {
            check_tensor(shape, edges, 5);
        }
    }
}

#[test]
fn any_number_of_steps_will_do() {
    for steps in [0, 1, 2, 8, 9, 17, 100] {
        check_matrix([43, 67], [Edge::Reflect; 2], steps);
    }
    check_matrix([0, 5], [Edge::Reflect; 2], 4);
}

#[test]
fn several_steps_share_a_launch() -> Result<()> {
    let diffuse = f!(|w: Window<f32, 2>| {
        w[[0, 0]] + 0.2 * (w[[-1, 0]] + w[[1, 0]] + w[[0, -1]] + w[[0, 1]] - 4.0 * w[[0, 0]])
    });
    let x = random([64, 64], float);
    check_steps(&x, ([1, 1], Edge::Clamp), diffuse, 24);
    let later = x.map_overlap([1, 1], Edge::Clamp, diffuse).repeat(24);
    for backend in devices() {
        later.run(&backend)?;
        assert!(backend.counters().launches <= 12, "{backend}: {:?}", backend.counters());
    }
    Ok(())
}

#[test]
fn a_filter_may_be_even_or_large() {
    let x = random([37, 50], float);
    for (shape, edge) in
        [([3, 3], Edge::Wrap), ([2, 4], Edge::Mirror), ([11, 1], Edge::Constant(0.5))]
    {
        let filter = stored(random(shape, float).map(f!(|weight| weight / 4.0)));
        let expected = looped(&x, 6, |x| stored(x.convolve(&filter, edge)));
        check(format!("{shape:?}"), x.convolve(&filter, edge).repeat(6), &expected);
    }
}

#[test]
fn a_second_source_and_maps_on_both_sides_take_part() {
    let (x, field) = (random([41, 70], integer), random([70, 41], |bits| bits as u8));
    let parts = f!(|w: Window<u32, 2>| (w[[0, 0]], mix(w[[-1, 0]], w[[0, 1]])));
    let combine = f!(|(own, around): (u32, u32), k: u8| own + k as u32 * around);
    let step = |x: &Matrix<u32>| {
        let both = x.map_overlap([1, 1], Edge::Mirror, parts).zip(field.transpose());
        stored(both.map(f!(|(parts, k)| combine.call((parts, k)))))
    };
    let odd = x.reverse(1).map(f!(|v| v | 1));
    // One step is not fused.
    for steps in [1, 7] {
        let expected = Vec::from_iter(looped(&stored(odd), steps, step).iter().map(|&v| v as u16));
        let once = odd.map_overlap([1, 1], Edge::Mirror, parts);
        let later = once.repeat_with(steps, field.transpose(), combine);
        check(steps, later.map(f!(|v| v as u16)), &expected);
    }
}

#[test]
fn items_may_be_bytes_or_wide() {
    let x = random([29, 90], |bits| bits as u8);
    let step = f!(|w: Window<u8, 2>| w[[-1, 1]] * 3 + w[[1, 0]] + w[[0, -1]]);
    check_steps(&x, ([1, 1], Edge::Wrap), step, 9);

    let x = random([29, 90], |bits| [bits as u32, 5, (bits >> 32) as u32]);
    let step = f!(|w: Window<[u32; 3], 2>| [w[[-1, 1]][1], mix(w[[1, 0]][2], 1), w[[0, -1]][0]]);
    check_steps(&x, ([1, 1], Edge::Clamp), step, 9);
}

#[test]
fn only_real_cells_and_real_steps_cause_faults() {
    // Each cell counts down, and divides by what it has left. Beyond the array lie zeros.
    let step = f!(|w: Window<u32, 2>| w[[0, 0]] - 1 + w[[0, 1]].min(w[[1, 0]]) / w[[0, 0]] / 8);
    let x = Matrix::full([21, 45], 6).unwrap();
    let later = |steps| x.map_overlap([1, 1], Edge::Constant(0), step).repeat(steps);
    check("to zero", later(6), &[0; 21 * 45]);
    check_fault(later(7), &["division by zero"]);
}

#[test]
fn shapes_must_stay_and_agree() {
    let x = random([9], integer);
    let step = f!(|w: Window<u32, 1>| w[1]);
    let shrinking = x.map_overlap([1], Edge::Valid, step).repeat(0);
    assert_fails("valid", shrinking.shape(), ErrorKind::Shape, &["[9]", "[7]"]);
    let with =
        x.map_overlap([1], Edge::Wrap, step).repeat_with(2, x.slice([1..]), f!(|a, b| a + b));
    assert_fails("second", with.shape(), ErrorKind::Shape, &["[9]", "[8]"]);
}
