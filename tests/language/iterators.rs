//! Iterators, closures and slices, against what rustc makes of the same text.

// The forms under test have shorter spellings.
#![allow(clippy::filter_map_bool_then, clippy::double_ended_iterator_last, clippy::manual_contains)]

use skel::ErrorKind;
use skel::prelude::*;
use support::windows::Windows;
use support::{assert_fails, check, devices, stored_items};

use crate::compare::{identical, same};

const ROWS: [([i32; 5], usize); 5] = [
    ([3, -1, 4, -1, 5], 2),
    ([0; 5], 0),
    ([9, 7, 7, 2, 9], 5),
    ([-4, -8, 1, 0, 6], 7),
    ([1, 2, 3, 4, 5], 1),
];

#[test]
fn adaptors_give_stds_items_in_stds_order() {
    each!(ROWS, identical, |(a, n)| [
        a.iter().fold(0, |hash, v| 31 * hash + v),
        a.iter().rev().skip(n).fold(0, |hash, &v| 31 * hash + v),
        a.iter().copied().take(n).rev().fold(0, |hash, v| 31 * hash + v),
        a.iter().step_by(n + 1).rev().fold(0, |hash, v| 31 * hash + v),
        a.iter().filter(|&&v| v > 0).enumerate().map(|(i, v)| i as i32 * v).sum::<i32>(),
        a.iter().filter(|v| **v != 7).skip(1).step_by(2).take(n).product::<i32>(),
        a.iter().zip(a.iter().skip(n)).map(|(a, b)| a * b - 1).sum(),
        a.iter().filter(|v| **v > 0).zip(1..).map(|(v, i)| v << i).sum(),
        (1..).zip(a.into_iter().filter(|v| v % 2 != 0)).map(|(i, v)| i * v).sum(),
        a.iter().filter_map(|&v| (v > 2).then(|| v * v)).sum(),
        (0..n).flat_map(|i| (i..n).map(move |j| (i * j) as i32)).take(9).sum(),
        a.iter().take_while(|&&v| v != 4).count() as i32,
        (i32::MAX - 3..=i32::MAX).rev().skip(n).map(|v| v % 10).sum(),
        (0..=u64::MAX).rev().take(n).map(|v| (v % 10) as i32).sum(),
        (n..3).map(|i| a[i]).skip(1).sum(),
    ]);
}

#[test]
fn consumers_give_stds_answers() {
    each!(ROWS, identical, |(a, n)| [
        a.iter().skip(n).min().copied(),
        a.into_iter().take(n).max(),
        a.iter().enumerate().max_by_key(|&(_, v)| *v).map(|(i, _)| i as i32),
        a.iter().enumerate().min_by(|a, b| a.1.cmp(b.1)).map(|(i, _)| i as i32),
        (0..5).map(|i| (a[i], i)).min().map(|(_, i)| i as i32),
        a.iter().position(|&v| v < 0).map(|i| i as i32),
        a.iter().rev().find(|v| **v < n as i32).copied(),
        a.iter().copied().reduce(|a, b| 2 * a - b),
        a.iter().take(n).last().copied(),
        a.iter().map(|v| v + 1).nth(n),
        a.iter().any(|&v| v == 7).then_some(0),
        a.iter().take(n).all(|v| v.abs() > 1).then_some(0),
        Some(a.iter().map(|&v| v as f32).fold(f32::MIN, f32::max) as i32),
        Some(a.iter().take(n).map(|&v| -(v as f32)).sum::<f32>().to_bits() as i32),
    ]);
}

#[test]
fn a_mut_reaches_its_place_through_adaptors_and_patterns() {
    agree!(ROWS, |(mut a, n): ([i32; 5], usize)| {
        let mut pairs = [(1, 2), (3, 4)];
        for v in &mut a {
            *v *= 2;
        }
        for (i, (v, w)) in a.iter_mut().rev().zip([7, 8, 9]).enumerate() {
            *v += w * i as i32;
        }
        a[1..4].iter_mut().filter(|v| **v > 0).for_each(|v| *v = -*v);
        for (first, second) in pairs.iter_mut().skip(n % 2) {
            std::mem::swap(first, second);
        }
        let middle = &mut a[n % 5];
        *middle += 100;
        let old = std::mem::replace(&mut pairs[0].0, a[0]);
        a[..n % 5].reverse();
        (a, pairs, old)
    });
}

#[test]
fn closures_see_and_change_what_rusts_do() {
    agree!(ROWS, |(a, n): ([i32; 5], usize)| {
        let (mut calls, mut gain) = (0, 2);
        let frozen = move |v: i32| v * gain;
        gain += 1;
        let mut counted = |v| {
            calls += 1;
            if v > 3 {
                return calls;
            }
            v * gain
        };
        let first = counted(a[0]);
        let skipped: i32 = a.into_iter().map(&mut counted).skip(n).sum();
        let mut rest = a.iter().filter(|v| **v != 0);
        let found = rest.any(|v| *v > 3);
        let mut after = 0;
        while let Some(v) = rest.next() {
            after = 10 * after + v + rest.next().map_or(0, |v| -v);
        }
        let squares: [i32; 3] = std::array::from_fn(|i| a[i].pow(2) + frozen(1));
        (first, skipped, calls, found, after, squares, a.map(&frozen))
    });
}

#[test]
fn a_fixed_array_sorts() {
    let rows: Vec<[i16; 40]> = (0..20)
        .map(|seed| Rng::new(seed, 0))
        .map(|mut rng| std::array::from_fn(|_| (rng.next_u32() % 30) as i16 - 15))
        .collect();
    agree!(rows, |mut a: [i16; 40]| {
        let mut nine: [i16; 9] = std::array::from_fn(|i| a[i]);
        let mut floats = nine.map(|v| (f32::from(v / 4), v));
        nine.sort_unstable();
        floats.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap());
        a[3..7].sort_by_key(|v| v.abs());
        let before = a;
        a.sort();
        (nine, floats, before, a)
    });
}

#[skel::func]
fn norm(items: &[f32]) -> f32 {
    items.iter().map(|v| v * v).sum::<f32>() + items.first().map_or(-1.0, |&v| v)
}

#[skel::func]
fn scale(items: &mut [f32], by: impl Fn(usize) -> f32) {
    for i in 0..items.len() {
        items[i] *= by(i);
    }
}

#[test]
fn a_capture_is_a_slice_whatever_its_strides() {
    let whole = Matrix::from_vec([4, 4], (0..16).map(|n| (n * n) as f32).collect()).unwrap();
    let line = Vector::from(vec![1.0_f32, 2.0, 2.0, 7.0]);
    let column = line.insert_axis(1);
    let views = [
        whole.view(),
        whole.transpose(),
        whole.reverse(1),
        line.broadcast([4, 4]),
        column.broadcast([4, 4]),
    ];
    for m in views {
        let sorted = m.index_axis(1, 2);
        let plain = stored_items(m);
        let (rows, _) = plain.as_chunks::<4>();
        let keys: Vec<f32> = rows.iter().map(|row| row[2]).collect();
        macro_rules! body {
            ($($wrap:ident)?; $m:ident, $sorted:ident) => {
                body!(@ $($wrap)?; |i: u8| {
                    let (row, mut local) = (&$m[i as usize], [1.0, 2.0, 3.0]);
                    scale(&mut local[1..], |j| row[j]);
                    let mut rest = &$sorted[..];
                    rest = &rest[i as usize..];
                    let found = $sorted.binary_search_by(|v| v.total_cmp(&2.0));
                    let before = $sorted.partition_point(|&v| v < row[1]);
                    ([norm(row), norm(&row[1..=2]), norm(&rest[1..]), norm(&local), row[3]], found, before)
                })
            };
            (@ f; $($closure:tt)*) => { f!($($closure)*) };
            (@ ; $($closure:tt)*) => { $($closure)* };
        }
        same(&[0, 1, 2, 3], body!(f; m, sorted), body!(; rows, keys));
    }
}

#[test]
fn a_window_may_be_walked_in_part() {
    let x = Matrix::from_vec([5, 70], (0..350).map(|n| n * n % 97).collect()).unwrap();
    let weights = Vector::from([3, -1, 4, 1, -5]);
    let walked = f!(|w: Window<i32, 2>| {
        let mut rest = w.iter();
        let first = *rest.next().unwrap();
        let mut weighed = 0;
        for weight in weights {
            weighed += -weight * rest.next().unwrap();
        }
        let last = rest.cloned().step_by(3).take(2).fold(0, |all, v| 100 * all + v);
        [first, weighed, last]
    });
    let expected = Windows::around([1, 2], Edge::Wrap).map(&x, |w| {
        let w = Vec::from_iter(w.items());
        let terms = weights.read().unwrap().iter().zip(&w[1..]);
        [w[0], terms.map(|(weight, v)| -weight * v).sum(), 100 * w[6] + w[9]]
    });
    check("in part", x.map_overlap([1, 2], Edge::Wrap, walked), expected.read().unwrap());
}

#[test]
fn a_window_gives_its_items_in_row_major_order() {
    let x = Matrix::from_vec([5, 70], (0..350).map(|n| n * n % 97).collect()).unwrap();
    let walked = f!(|w: Window<i32, 2>| {
        let hash = w.iter().fold(0, |hash, v| 3 * hash + v);
        (hash, w.iter().rev().zip(0..).map(|(v, n)| v * n).sum::<i32>())
    });
    for radius in [[1, 1], [1, 2]] {
        let expected = Windows::around(radius, Edge::Wrap).map(&x, |w| {
            let w = Vec::from_iter(w.items());
            let hash = w.iter().fold(0, |hash, v| 3 * hash + v);
            (hash, w.iter().rev().zip(0..).map(|(v, n)| v * n).sum())
        });
        let stencil = x.map_overlap(radius, Edge::Wrap, walked);
        check(format!("{radius:?}"), stencil, expected.read().unwrap());
    }
}

#[derive(Clone, Copy, Element)]
struct Dial(i32);

#[skel::func]
impl Dial {
    fn map(self, gain: i32) -> Self {
        Self(self.0 * gain)
    }

    fn iter(self) -> i32 {
        self.0 + 1
    }

    fn sum(&self, other: i32) -> i32 {
        self.0 - other
    }
}

#[skel::func]
trait Ends {
    fn first(self) -> i32;
}

#[skel::func]
impl Ends for [i32; 5] {
    fn first(self) -> i32 {
        self[4]
    }
}

#[skel::func]
fn max(a: i32, b: i32) -> i32 {
    a - b
}

#[test]
fn a_users_own_names_come_before_stds() {
    let gain = 3;
    agree!(ROWS, |(a, _): ([i32; 5], usize)| {
        use std::cmp::min;
        let dial = Dial(a[0]).map(gain);
        (
            dial.iter(),
            dial.sum(a.iter().sum()),
            a.first(),
            max(a[0], a[1]),
            min((a[0], 1), (a[2], 0)),
        )
    });
}

#[skel::func]
fn apply_twice(v: i32, min: impl Fn(i32) -> i32) -> i32 {
    min(min(v))
}

#[test]
fn a_closure_parameter_may_have_a_name_of_stds() {
    agree!(ROWS, |(a, _): ([i32; 5], usize)| apply_twice(a[0], |v| 2 * v + a[1]));
}

#[test]
fn zip_leaves_out_an_item_without_a_partner() {
    let table = Vector::from(vec![2_u32, 3]);
    let x = Vector::from(vec![[5_u32, 7]]);
    let dot = x.map(f!(|a| (0..3).map(|i| table[i]).zip(a).map(|(t, v)| t * v).sum::<u32>()));
    check("dot", dot, &[31]);
}

#[test]
fn a_device_does_not_walk_a_range_to_its_end() -> skel::Result<()> {
    let x = Vector::from(vec![0_usize, 1, 1 << 60]);
    let ends = x.map(f!(|n| ((0..n).count(), (0..n).step_by(2).last())));
    for backend in devices() {
        let expected = [(0, None), (1, Some(0)), (1 << 60, Some((1 << 60) - 2))];
        assert_eq!(ends.run(&backend)?.read()?, expected, "{backend}");
    }
    Ok(())
}

#[test]
fn a_device_unrolls_a_loop_over_a_window() -> skel::Result<()> {
    let image = Matrix::full([20, 20], 1_u32)?;
    let sums = image.map_overlap([3, 3], Edge::Wrap, f!(|w| w.iter().sum::<u32>()));
    for backend in devices() {
        let kernels = backend.kernels_of(|backend| sums.run(backend))?;
        let function = kernels[0].split_once(" function0(").unwrap().1;
        let function = function.split_once("\n}\n").unwrap().0;
        assert!(function.contains("UNROLL for"), "{function}");
        assert_eq!(sums.run(&backend)?.read()?, [49; 400]);
    }
    Ok(())
}

#[test]
fn what_no_variable_can_hold_is_refused_on_a_device() {
    let x = Vector::from(vec![[1, 2, 3]]);
    for backend in devices() {
        let chosen = x.map(f!(|a| (if a[0] > 0 { &a[1..] } else { &a[..1] }).len()));
        let stored = x.map(f!(|mut a| {
            if let Some(first) = a.iter_mut().next() {
                *first = 0;
            }
            a[0]
        }));
        assert_fails(&backend, chosen.run(&backend), ErrorKind::Unsupported, &["keep an index"]);
        assert_fails(&backend, stored.run(&backend), ErrorKind::Unsupported, &["keep an index"]);
    }
}

#[test]
fn an_index_may_read_the_array_that_is_written() {
    agree!([[1, 2, 3, 0], [3, 3, 0, 1]], |mut parent: [usize; 4]| {
        parent[parent[0]] = parent[parent[1]];
        parent[parent.len() - 1] %= 2;
        let mut grid = [parent; 2];
        let item = &mut grid[grid[0][3]][grid[1][0]];
        *item += 10;
        grid[grid[0][3] % 2].swap(0, 2);
        grid[grid[1][0].min(1)].reverse();
        grid[grid[0][1] % 2].iter_mut().for_each(|it| *it *= 3);
        (grid, grid[grid[0][0] % 2].iter().sum::<usize>())
    });
}
