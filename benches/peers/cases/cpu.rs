//! Cases at sizes that suit a CPU: in its cache, and in memory.

use bench_support::python::{PythonFile, python_file};
use rayon::prelude::*;
use skel::prelude::*;

use super::{Case, REORDERED, Rows, by_hand};
use crate::data;
use crate::foreign::Foreign::Python;
use crate::race::Bench;

const OPENCV: PythonFile = python_file!("opencv" after "peer");

/// The side of the square images.
const SIDE: usize = 1024;

/// The sum of a square window with these offsets, with every term spelt out.
macro_rules! written_out {
    ($($offset:literal),*) => { written_out!(@each [$($offset),*] $($offset),*) };
    (@each $columns:tt $($row:literal),*) => { written_out!(@terms $($row $columns)*) };
    (@terms $($row:literal [$($column:literal),*])*) => {
        f!(|w| 0.0 $($(+ w[[$row, $column]])*)*)
    };
}

/// The same sum, as loops.
macro_rules! loops {
    ($radius:ident) => {
        f!(|w| {
            let mut sum = 0.0_f32;
            for row in -$radius..=$radius {
                for column in -$radius..=$radius {
                    sum += w[[row, column]];
                }
            }
            sum
        })
    };
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for power in [16, 20, 25] {
        let mut add = |name, run: fn(&Bench, usize) -> Rows| {
            cases.push(Case::cpu(format!("{name} 2^{power}"), move |it| run(it, 1 << power)));
        };
        add("saxpy", saxpy);
        add("saxpy in place", saxpy_in_place);
        add("sum f32", sum);
        add("argmin", argmin);
        add("scan u32", scan_integers);
        add("scan f32", scan_floats);
    }
    cases.extend([3, 5, 7, 9, 17, 33].map(|span| {
        Case::cpu(format!("convolve {span}x{span} on {SIDE}^2"), move |it| convolve(it, span))
    }));
    cases.extend(stencils::<1>(written_out!(-1, 0, 1)));
    cases.extend(stencils::<2>(written_out!(-2, -1, 0, 1, 2)));
    cases.extend(stencils::<3>(written_out!(-3, -2, -1, 0, 1, 2, 3)));
    cases.push(Case::cpu("stencil 9x9, captured weights", weighted_stencil));
    cases.extend(
        [100, SIDE].map(|len| {
            Case::cpu(format!("scan along rows of {len}"), move |it| scan_rows(it, len))
        }),
    );
    cases
}

fn saxpy(bench: &Bench, len: usize) -> Rows {
    let x = data::floats(len, 1);
    let y = data::floats(len, 2);
    let a = 2.5_f32;
    let (xs, ys) = (x.read()?, y.read()?);
    bench.race(x.zip(&y).map(f!(|(x, y)| a * x + y))).against_rayon("Rayon", |zs| {
        (zs, xs, ys).into_par_iter().for_each(move |(z, x, y)| *z = a * x + y);
    })
}

fn saxpy_in_place(bench: &Bench, len: usize) -> Rows {
    let x = data::floats(len, 1);
    let y = data::floats(len, 2);
    let a = 2.5_f32;
    let xs = x.read()?;
    bench
        .race_in_place(y.read()?, |y, backend| y.update_with(&x, f!(|y, x| y + a * x)).run(backend))
        .against_rayon("Rayon", |ys| (ys, xs).into_par_iter().for_each(move |(y, x)| *y += a * x))
}

fn sum(bench: &Bench, len: usize) -> Rows {
    let x = data::floats(len, 1);
    let xs = x.read()?;
    let race = bench.race(x.sum()).expecting(by_hand::sums_along(xs, [1, len], 1));
    race.within(REORDERED).against_rayon("Rayon", |total| total[0] = xs.par_iter().sum())
}

fn argmin(bench: &Bench, len: usize) -> Rows {
    let x = data::floats(len, 1);
    let xs = x.read()?;
    bench.race(x.argmin()).against_rayon("Rayon", |found| {
        let least = xs.par_iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1));
        found[0] = least.map_or_else(Default::default, |(at, &item)| (item, [at]));
    })
}

fn scan_integers(bench: &Bench, len: usize) -> Rows {
    let x = data::integers(len, 3);
    let xs = x.read()?;
    let mut sums = vec![0; len];
    by_hand::running_sums(xs, &mut sums);
    let race = bench.race(x.scan(0, f!(|a, b| a + b))).expecting(sums);
    race.against_rayon("Rayon copy", |output| copy(xs, output))
}

fn scan_floats(bench: &Bench, len: usize) -> Rows {
    let x = data::floats(len, 1);
    let xs = x.read()?;
    let sums = xs.iter().scan(0.0, |total, &item| {
        *total += f64::from(item);
        Some(*total as f32)
    });
    let race = bench.race(x.scan(0.0, f!(|a, b| a + b))).expecting(sums.collect());
    race.within(REORDERED).against_rayon("Rayon copy", |output| copy(xs, output))
}

fn scan_rows(bench: &Bench, len: usize) -> Rows {
    let x = data::floats(SIDE * len, 1).reshape([SIDE, len])?;
    let xs = x.read()?;
    let race = bench.race(x.scan(0.0, f!(|a, b| a + b)).along(1)).within(REORDERED);
    race.against_rayon("Rayon", |sums| by_hand::running_sums_of_rows(xs, len, sums))
}

/// Rayon has no scan. A copy moves the same bytes, so no scan can beat it.
fn copy<T: Element>(items: &[T], output: &mut [T]) {
    let chunks = output.par_chunks_mut(1 << 14).zip(items.par_chunks(1 << 14));
    chunks.for_each(|(to, from)| to.copy_from_slice(from));
}

fn image() -> skel::Result<Matrix<f32>> {
    data::floats(SIDE * SIDE, 1).reshape([SIDE, SIDE])
}

fn convolve(bench: &Bench, span: usize) -> Rows {
    let image = image()?;
    let filter = data::filter(span)?;
    let (pixels, weights) = (image.read()?, filter.read()?);
    let convolved = image.convolve(&filter, Edge::Clamp);
    let mut rows = (bench.race(convolved).within(REORDERED))
        .against_rayon("Rayon", |output| by_hand::correlate(pixels, weights, output))?;
    // OpenCV has one thread count at a time, so each backend has a race of its own.
    for backend in bench.backends.iter().filter(|_| bench.interpreters.get(OPENCV).is_some()) {
        let name = backend.to_string();
        let threads =
            name.strip_prefix("cpu:").map_or(Ok(rayon::current_num_threads()), str::parse)?;
        let bench = Bench { backends: std::slice::from_ref(backend), ..*bench };
        rows.extend(bench.race(convolved).within(REORDERED).against(
            &[("OpenCV", Python(OPENCV, "convolve"))],
            &[pixels.into(), weights.into()],
            &[SIDE, span, threads],
        )?);
    }
    Ok(rows)
}

/// More products than LLVM unrolls by itself.
fn weighted_stencil(bench: &Bench) -> Rows {
    let image = image()?;
    let filter = data::filter(9)?;
    let (pixels, weights) = (image.read()?, filter.read()?);
    let weigh = f!(|w: Window<f32, 2>| {
        let mut sum = 0.0_f32;
        for row in -4..=4 {
            for column in -4..=4 {
                sum += filter[[(row + 4) as usize, (column + 4) as usize]] * w[[row, column]];
            }
        }
        sum
    });
    let race = bench.race(image.map_overlap([4, 4], Edge::Clamp, weigh));
    race.against_rayon("Rayon", |output| by_hand::correlate(pixels, weights, output))
}

/// A window's sum as loops, whose radius is a constant or is captured, against `written_out`.
fn stencils<const R: isize>(
    written_out: impl Func<(Window<'static, f32, 2>,), f32> + 'static,
) -> [Case; 2] {
    let case = |radius: &str, is_captured: bool| {
        Case::cpu(format!("stencil {0}x{0}, {radius} radius", 2 * R + 1), move |bench| {
            let image = image()?;
            let radius = [R as usize; 2];
            let r = std::hint::black_box(R);
            let race = if is_captured {
                bench.race(image.map_overlap(radius, Edge::Clamp, loops!(r)))
            } else {
                bench.race(image.map_overlap(radius, Edge::Clamp, loops!(R)))
            };
            let ones = vec![1.0; (2 * R + 1).pow(2) as usize];
            let race = race.expecting(by_hand::correlated(image.read()?, &ones));
            race.against_skel("written out", image.map_overlap(radius, Edge::Clamp, written_out))
        })
    };
    [case("constant", false), case("captured", true)]
}
