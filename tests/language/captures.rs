//! What a closure takes from its surroundings.

use skel::prelude::*;
use support::{backends, check_on};

use crate::compare::same;

#[test]
fn more_captures_than_a_tuple_holds_keep_their_places() {
    let [a, b, c, d, e, f, g] = [1_u8, 2, 3, 4, 5, 6, 7];
    let (h, i, j, k, l, m, n) = (8.5, true, -10_i16, [11_u64, 12], &13.0_f32, (14, 15_u8), ());
    agree!([0_usize, 1], |at| ([a, b, c, d, e, f, g], h, i, j, k[at], m.1, m, n, l.sqrt()));
}

struct Model {
    name: String,
    gain: f32,
    table: Vec<f32>,
    limits: (f32, f32),
}

impl Model {
    fn response(&self, x: &Vector<usize>, backend: &Backend) -> Vec<f32> {
        let function =
            f!(|at: usize| (self.gain * self.table[at]).clamp(self.limits.0, self.limits.1));
        x.map(function).run(backend).unwrap().into_vec().unwrap()
    }
}

#[test]
fn fields_are_captured_one_by_one_and_changing_them_compiles_nothing() {
    let x = Vector::from(vec![2, 0, 1]);
    for backend in backends() {
        let (name, table) = (backend.to_string(), vec![1.0, 2.0, 30.0]);
        let mut model = Model { name, gain: 2.0, table, limits: (0.0, 10.0) };
        assert_eq!(model.response(&x, &backend), [10.0, 2.0, 4.0], "{}", model.name);
        let sources =
            |model: &Model| backend.kernels_of(|lent| Ok(model.response(&x, lent))).unwrap();
        let before = sources(&model);
        model.gain = 3.0;
        assert_eq!(model.response(&x, &backend), [10.0, 3.0, 6.0], "{}", model.name);
        assert_eq!(sources(&model), before);
    }
}

#[test]
fn a_local_hides_a_capture_only_within_its_scope() {
    let (a, b, i) = (10, 20, 3);
    agree!([Complex::new(1, 2), Complex::new(0, 5)], |z| {
        let first = {
            let a = a + 1;
            a * 2
        };
        let mut sum = 0;
        for i in 0..i {
            sum += i;
        }
        let last = match z.re {
            0 => b,
            b => b + a,
        };
        (first, sum + i, last + b)
    });
}

#[test]
fn arrays_of_any_rank_come_with_their_shapes() {
    let cube = Tensor3::from_vec([2, 3, 4], (0..24).collect()).unwrap();
    for backend in backends() {
        let total = cube.sum().run(&backend).unwrap();
        let function = f!(|[i]: [usize; 1]| (
            cube[[1, i, 3]] + total,
            cube.shape(),
            cube.len(),
            cube.is_empty()
        ));
        let expected = [291, 295].map(|it| (it, [2, 3, 4], 24, false));
        check_on(&backend, "cube", indices([2]).map(function), &expected);
    }
}

#[test]
fn an_index_is_any_integer_and_a_literal_is_a_usize() {
    let (table, m) = (Vector::from(vec![10, 20, 30]), Matrix::from([[1, 2], [3, 4]]));
    let function = f!(|n: u8| {
        let literal = 1;
        let picks =
            [table[n], table[n as isize], table[n as i64], m[[n, 1]], m[n][literal], [5, 6][n]];
        (picks, [0_u16, 2].iter().map(|at| table[at]).sum::<i32>(), literal << 40)
    });
    same(&[1], function, |_| ([20, 20, 20, 4, 4, 6], 40, 1_usize << 40));
}

#[derive(Clone, Copy, Element)]
struct Fit<T> {
    count: u8,
    line: (T, Complex<T>),
}

#[test]
fn a_scalar_gives_its_fields_without_a_download() {
    let x = Vector::from(vec![1.0_f32, 4.0, 2.0]);
    for backend in backends() {
        let best = x.argmax().run(&backend).unwrap();
        let fit = best.map(f!(|(v, _)| Fit { count: 3, line: (v, Complex::new(0.5, -v)) }));
        let fits = (fit.run(&backend).unwrap(), 100.0);
        let before = backend.counters();
        let y = x.map(f!(|v| v / best.0
            + best.1[0] as f32
            + fits.0.line.1.im * f32::from(fits.0.count)
            + fits.1));
        let y = y.run(&backend).unwrap();
        assert_eq!((backend.counters() - before).downloads, 0, "{backend}");
        assert_eq!(y.read().unwrap(), [89.25, 90.0, 89.5], "{backend}");
    }
}
