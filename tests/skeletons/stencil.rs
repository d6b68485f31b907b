//! MapOverlap with a user function.

use proptest::prelude::*;
use skel::prelude::*;
use support::operators::{integer, mix};
use support::reference::{self, item, tabulate};
use support::sizes::around_powers;
use support::windows::{Seen, Windows, edges};
use support::{cases, check, check_change, random};

/// A hash of a window's position and of all its items.
fn digest<const N: usize>(window: Seen<u32, N>) -> u32 {
    window.position.map(|index| index as u32).into_iter().chain(window.items()).fold(0, mix)
}

/// [`digest`] as a user function. It walks the window by one counter, so that it serves any rank.
fn digesting<const N: usize>(size: [usize; N]) -> impl Func<(Window<'static, u32, N>,), u32> {
    let (size, len) = (size.map(|len| len as isize), size.iter().product::<usize>() as isize);
    f!(|w: Window<'static, u32, N>| {
        let mut hash = 0;
        for index in w.position() {
            hash = mix(hash, index as u32);
        }
        for n in 0..len {
            let mut offset = [0; N];
            let mut rest = n;
            for axis in (0..N).rev() {
                offset[axis] = rest % size[axis] - size[axis] / 2;
                rest /= size[axis];
            }
            hash = mix(hash, w[offset]);
        }
        hash
    })
}

#[track_caller]
pub fn check_windows<const N: usize>(shape: [usize; N], windows: Windows<u32, N>) {
    let x = random(shape, integer);
    let Windows { size, before, stride, edges } = windows;
    let stencil = x.map_overlap(before, edges, digesting(size)).stride(stride);
    let case = format!("{shape:?}, {windows:?}");
    let expected = windows.map(&x, digest);
    assert_eq!(stencil.shape(), Ok(expected.shape()), "{case}");
    check(case, stencil, expected.read().unwrap());
}

#[test]
fn vectors_carry_halos_across_tiles() {
    for len in around_powers(15) {
        check_windows([len], Windows::around([2], Edge::Reflect));
    }
}

#[test]
fn vectors_take_every_edge_mode() {
    for edge in edges(77) {
        // The window is longer than the first two.
        for shape in [[1], [3], [1027], [9001]] {
            check_windows(shape, Windows::around([5], edge));
        }
    }
}

#[test]
fn matrices_take_every_edge_mode() {
    for edge in edges(77) {
        for shape in [[0, 9], [35, 131], [131, 259]] {
            check_windows(shape, Windows::around([1, 2], edge));
        }
    }
}

#[test]
fn wide_rows_take_every_edge_mode_and_stride() {
    // The CPU reads the inside of these where it lies.
    for edge in edges(77) {
        check_windows([37, 2600], Windows::around([2, 1], edge));
    }
    check_windows([9, 1700], Windows { stride: [2, 3], ..Windows::around([1, 4], Edge::Mirror) });
    check_windows([11, 4, 2100], Windows::around([1, 1, 1], Edge::Wrap));
}

#[test]
fn matrices_may_be_thin_or_aligned() {
    for shape in [[1, 301], [301, 1], [300, 8], [65, 128], [129, 260], [3, 4100]] {
        check_windows(shape, Windows::around([1, 1], Edge::Wrap));
    }
}

#[test]
fn each_axis_has_its_own_edge_mode() {
    check_windows([19, 37], Windows::around([2, 1], [Edge::Constant(5), Edge::Constant(6)]));
    check_windows([19, 38], Windows::around([2, 3], [Edge::Mirror, Edge::Valid]));
    check_windows([19, 40], Windows::around([0, 4], [Edge::Constant(5), Edge::Wrap]));
}

#[test]
fn a_window_may_be_larger_than_the_matrix() {
    check_windows([2, 3], Windows::around([5, 7], [Edge::Mirror, Edge::Reflect]));
    check_windows([2, 3], Windows::around([5, 7], [Edge::Wrap, Edge::Clamp]));
    check_windows([2, 3], Windows::around([5, 7], Edge::Valid));
}

#[test]
fn tensors_have_windows_on_every_axis() {
    for shape in [[5, 7, 21], [11, 19, 133], [9, 17, 132]] {
        check_windows(shape, Windows::around([1, 1, 1], Edge::Constant(9)));
    }
    check_windows([6, 5, 7], Windows::around([2, 0, 1], [Edge::Wrap, Edge::Clamp, Edge::Mirror]));
    let mixed = [Edge::Reflect, Edge::Constant(3), Edge::Valid, Edge::Wrap];
    check_windows([5, 6, 7, 9], Windows::around([1, 1, 1, 1], mixed));
    check_windows([3, 2, 9, 36], Windows::around([0, 0, 1, 2], Edge::Clamp));
}

#[test]
fn strides_skip_results() {
    check_windows([5003], Windows { stride: [3], ..Windows::around([2], Edge::Mirror) });
    check_windows([41, 263], Windows { stride: [2, 2], ..Windows::around([1, 1], Edge::Clamp) });
    check_windows([41, 82], Windows { stride: [7, 5], ..Windows::around([2, 1], Edge::Valid) });
    check_windows([9, 9], Windows { stride: [100, 1], ..Windows::around([1, 1], Edge::Wrap) });
    let windows = Windows::around([1, 1, 1], Edge::Reflect);
    check_windows([9, 10, 11], Windows { stride: [2, 3, 2], ..windows });
}

#[test]
fn loops_over_a_captured_radius_see_the_whole_window_at_any_tiling() {
    let x = random([53, 70], integer);
    // The CPU has a loop of its own for each radius up to 4.
    for (radius, tiling) in [(1, 16), (2, 3), (4, 1), (5, 7)] {
        let r = radius as isize;
        let hash = f!(|w: Window<u32, 2>| {
            let mut hash = 0;
            for row in -r..=r {
                for column in -r..=r {
                    hash = mix(hash, w[[row, column]]);
                }
            }
            hash
        });
        let expected =
            Windows::around([radius; 2], Edge::Clamp).map(&x, |w| w.items().fold(0, mix));
        let stencil = x.map_overlap([radius; 2], Edge::Clamp, hash).tiling(tiling);
        check(format!("radius {radius}, tiling {tiling}"), stencil, expected.read().unwrap());
    }
}

#[test]
fn a_tall_windows_rows_come_in_order() {
    #[skel::func]
    fn hash_rows(w: Window<u32, 2>, rows: isize) -> u32 {
        let mut hash = 0;
        // A variable may get its first value in the loop.
        let mut item;
        for row in -rows..rows + 1 {
            for column in -1..=1 {
                item = w[[row, column]];
                hash = mix(hash, item);
            }
        }
        hash
    }
    let x = random([21, 40], integer);
    // The CPU takes the first six rows three at a time.
    for radius in [0, 1, 3, 4, 7] {
        let expected = Windows::around([radius, 1], Edge::Wrap).map(&x, |w| w.items().fold(0, mix));
        let expected = expected.read().unwrap();
        let rows = radius as isize;
        let by_loops = f!(|w: Window<u32, 2>| hash_rows(w, rows));
        let stencil = x.map_overlap([radius, 1], Edge::Wrap, by_loops);
        check(format!("loops, {radius}"), stencil, expected);
        let by_iterator = f!(|w: Window<u32, 2>| w.iter().fold(0, |hash, &item| mix(hash, item)));
        let stencil = x.map_overlap([radius, 1], Edge::Wrap, by_iterator);
        check(format!("iterator, {radius}"), stencil, expected);
    }
}

#[test]
fn pools_take_whole_blocks() {
    for (shape, stride) in [([37, 50], [2, 3]), ([64, 264], [2, 3]), ([37, 50], [1, 2])] {
        let x = random(shape, |bits| bits as u8);
        let windows = Windows { before: [0, 0], stride, ..Windows::new([2, 3], Edge::Valid) };
        let expected = windows.map(&x, |w| (w.diagonal(), w.position));
        let pool = x.map_pool([2, 3], f!(|w| ([w[[0, 0]], w[[1, 0]], w[[1, 2]]], w.position())));
        let pool = if stride == [2, 3] { pool } else { pool.stride(stride) };
        check(format!("{shape:?} by {stride:?}"), pool, expected.read().unwrap());
    }
}

#[test]
fn bytes_come_from_a_view_and_go_through_a_zip() {
    for [rows, width] in [[21, 144], [21, 139]] {
        let x = random([rows, 160], |bits| bits as u8);
        let y = random([rows, width], |bits| bits as u16);
        let halved = reference::array([rows, width], |[r, c]| item(&x, [rows - 1 - r, c + 16]) / 2);
        let seen = Windows::around([1, 1], Edge::Constant(200)).map(&halved, |w| w.diagonal());
        let expected = tabulate([rows, width], |at| {
            let [first, _, last] = item(&seen, at);
            u16::from(first ^ (last / 2)) ^ item(&y, at)
        });
        let source = x.reverse(0).slice_axis(1, 16..16 + width).map(f!(|v| v / 2));
        let stencil =
            source.map_overlap([1, 1], Edge::Constant(200), f!(|w| w[[-1, -1]] ^ (w[[1, 1]] / 2)));
        check("fused", stencil.zip(&y).map(f!(|(a, b)| a as u16 ^ b)), &expected);
    }
}

#[test]
fn a_window_may_be_too_large_for_shared_memory() {
    // Over a megabyte, which is more than any device has.
    const R: isize = 300;
    let x = random([23, 37], integer);
    let edges = [Edge::Wrap, Edge::Reflect];
    let windows = Windows { stride: [1, 2], ..Windows::around([R as usize; 2], edges) };
    let expected = windows.map(&x, |w| (w.diagonal(), w.position));
    let corners = f!(|w: Window<u32, 2>| ([w[[-R, -R]], w[[0, 0]], w[[R, R]]], w.position()));
    let stencil = x.map_overlap([R as usize; 2], edges, corners).stride([1, 2]);
    check("large window", stencil, expected.read().unwrap());
}

#[test]
fn a_red_black_sweep_updates_one_colour_and_then_the_other() {
    for edge in [Edge::Wrap, Edge::Valid] {
        let x = random([19, 37], integer);
        let [rows, columns] = [19, 37];
        let sweep = |x: &Matrix<u32>, colour: usize| {
            Windows::around([1, 1], Edge::Wrap).map(x, |w| {
                let [r, c] = w.position;
                let is_inside = (1..rows - 1).contains(&r) && (1..columns - 1).contains(&c);
                let is_due = (r + c) % 2 == colour && (is_inside || edge != Edge::Valid);
                if is_due { digest(w) } else { w.diagonal()[1] }
            })
        };
        let update = |x: &mut Matrix<u32>, backend: &Backend| {
            x.update_red_black([1, 1], edge, digesting([3, 3])).run(backend)
        };
        check_change(format!("{edge:?}"), &x, update, sweep(&sweep(&x, 0), 1).read().unwrap());
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_matrix(shape in [3..80_usize, 17..150_usize]) {
        check_windows(shape, Windows::around([1, 1], Edge::Wrap));
    }
}
