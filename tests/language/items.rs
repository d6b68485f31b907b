//! Marked functions, methods, operators and traits.

use std::ops::{Add, AddAssign, Mul, Neg};

use skel::Captured;
use skel::prelude::*;
use support::check;
use support::other_crate::{Interval, smoothstep};

use crate::compare::{identical, same};

#[skel::func]
fn horner<T: Number, const K: usize>(coefficients: &[T; K], x: T) -> T {
    let mut sum = T::zero();
    for &coefficient in coefficients {
        sum = sum * x + coefficient;
    }
    sum
}

#[skel::func]
fn gcd<T: Integer>(mut a: T, mut b: T) -> T {
    while b != T::zero() {
        (a, b) = (b, a % b);
    }
    a
}

#[test]
fn generic_functions_take_any_type_from_any_crate() {
    each!([0.25_f32, 1.5, 6.0], identical, |x| [
        horner(&[2.0, 3.0, 4.0], x) as f64 => (2.0 * x * x + 3.0 * x + 4.0) as f64,
        horner::<u8, 2>(&[100, 1], x as u8) as f64 => ((100 * x as u32 + 1) % 256) as f64,
        gcd(x as i64 * 7, 21) as f64 => if x == 1.5 { 7.0 } else { 21.0 },
        smoothstep(x) as f64 => (x * x * (3.0 - 2.0 * x)) as f64,
        support::other_crate::smoothstep(x as f64) => (x * x * (3.0 - 2.0 * x)) as f64,
        Interval::between(x, 1.0).at(0.5) as f64 => (x as f64 + 1.0) / 2.0,
    ]);
}

#[derive(Clone, Copy, Debug, Element)]
struct Vec2<T> {
    x: T,
    y: T,
}

#[skel::func]
impl<T: Float> Vec2<T> {
    const AXES: usize = 2;

    fn splat(value: T) -> Self {
        Self { x: value, y: value }
    }

    fn dot(&self, other: &Self) -> T {
        self.x * other.x + self.y * other.y
    }

    /// Shares its name with a built-in method.
    fn max(mut self, other: Self) -> Self {
        self.x = self.x.max(other.x);
        self
    }

    fn flip(&mut self) {
        *self = Self { x: self.y, y: self.x };
    }
}

#[skel::func]
impl<T: Float> Add for Vec2<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<T: Float> AddAssign for Vec2<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[skel::func]
impl Mul<Vec2<f32>> for f32 {
    type Output = Vec2<f32>;

    fn mul(self, Vec2 { x, y }: Vec2<f32>) -> Self::Output {
        Vec2 { x: self * x, y: self * y }
    }
}

#[skel::func]
impl<T: Float> Neg for Vec2<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y }
    }
}

#[test]
fn structs_have_methods_and_operators() {
    agree!([Vec2 { x: 1.0_f32, y: -2.0 }, Vec2 { x: -3.0, y: 0.5 }], |v| {
        let mut w = [-v + 2.0_f32 * Vec2::splat(v.y); Vec2::<f32>::AXES];
        w[(v.x > 0.0) as usize].flip();
        w[0] += v;
        (w, v.dot(&w[1]), Vec2::dot(&v, &v), v.max(w[0]), Vec2::max(w[1], v))
    });
}

#[skel::func]
trait Shape {
    const SIDES: u32;

    fn side(&self) -> u32;

    fn grow(&mut self, by: u32);

    fn perimeter(&self) -> u32 {
        Self::SIDES * self.side()
    }
}

#[derive(Clone, Copy, Element)]
struct Square(u32);

#[skel::func]
impl Shape for Square {
    const SIDES: u32 = 4;

    fn side(&self) -> u32 {
        self.0
    }

    fn grow(&mut self, by: u32) {
        self.0 += by;
    }
}

#[skel::func]
fn grown<S: Shape>(mut shape: S) -> u32 {
    S::grow(&mut shape, 1);
    shape.grow(10);
    shape.perimeter()
}

#[skel::func]
fn bump(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter
}

#[skel::func]
fn bump_often(counter: &mut u32, log: &mut [u32; 2]) {
    // The counter that this hides is a `&mut` again after the loop.
    for counter in 0..2 {
        log[counter] += 100;
    }
    log[0] += bump(counter);
    if *counter > 5 {
        return;
    }
    bump(&mut log[*counter as usize % 2]);
}

#[test]
fn traits_dispatch_and_mut_parameters_write_through() {
    let function = f!(|n| {
        let (mut state, mut log) = ((n, 0_u8), [0; 2]);
        bump_often(&mut state.0, &mut log);
        (grown(Square(n)), state.0, log, bump(&mut 7))
    });
    let log = |n| if n == 2 { [103, 101] } else { [110, 100] };
    same(&[2, 9], function, |n| (4 * (n + 11), n + 1, log(n), 8));
}

#[skel::func]
fn weighted(window: &Window<i32, 1>, weights: Captured<i32, 1>) -> i32 {
    window[-1] * weights[0] + window[1] * weights[weights.len() - 1]
}

#[test]
fn windows_and_captured_arrays_can_be_passed_on() {
    let (x, weights) = (Vector::from(vec![1, 2, 3]), Vector::from(vec![1, 0, 10]));
    check("weighted", x.map_overlap([1], Edge::Wrap, f!(|w| weighted(&w, weights))), &[23, 31, 12]);
}
