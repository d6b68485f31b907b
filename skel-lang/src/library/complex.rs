//! `Complex`. Arithmetic rounds step for step as `num-complex` does, so backends agree to the bit. A division does so
//! too, unless that overflows or vanishes on the way.

use num_complex::Complex;
use skel_macros::{func, library};

use super::number::power;
use super::operators::Div;
use crate::Float;
use crate::stage::Sym;

macro_rules! operators {
    ($(impl$(<$T:ident>)? $Trait:ident for ($a:ident: $A:ty, $b:ident: $B:ty) -> $Out:ty: $method:ident $body:block)*) => {$(
        #[library]
        impl$(<$T: Float>)? $Trait<$B> for $A {
            fn $method(self, $b: $B) -> $Out {
                let $a = self;
                $body
            }
        }
    )*};
}

operators! {
    impl<T> Add for (a: Complex<T>, b: Complex<T>) -> Self: add {
        Complex::new(a.re + b.re, a.im + b.im)
    }
    impl<T> Sub for (a: Complex<T>, b: Complex<T>) -> Self: sub {
        Complex::new(a.re - b.re, a.im - b.im)
    }
    impl<T> Mul for (a: Complex<T>, b: Complex<T>) -> Self: mul {
        Complex::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
    }
    impl<T> Add for (a: Complex<T>, b: T) -> Self: add { Complex::new(a.re + b, a.im) }
    impl<T> Sub for (a: Complex<T>, b: T) -> Self: sub { Complex::new(a.re - b, a.im) }
    impl<T> Mul for (a: Complex<T>, b: T) -> Self: mul { Complex::new(a.re * b, a.im * b) }
    impl<T> Div for (a: Complex<T>, b: T) -> Self: div { Complex::new(a.re / b, a.im / b) }
}

macro_rules! real_on_the_left {
    ($($T:ident)*) => {$(operators! {
        impl Add for (a: $T, b: Complex<$T>) -> Complex<$T>: add { b + a }
        impl Sub for (a: $T, b: Complex<$T>) -> Complex<$T>: sub { Complex::new(a - b.re, 0.0 - b.im) }
        impl Mul for (a: $T, b: Complex<$T>) -> Complex<$T>: mul { b * a }
    })*};
}
real_on_the_left!(f32 f64);

/// A power of four that brings the parts of `z` to where their products neither overflow nor vanish.
#[func]
fn moderation<T: Float>(z: Complex<T>) -> T {
    // Its cube is about the greatest float.
    let limit =
        T::of(const { f64::from_bits((1023 + if size_of::<T>() == 4 { 43 } else { 341 }) << 52) });
    let larger = z.re.abs().max(z.im.abs());
    let unless_huge = if larger < limit.recip() { limit * limit } else { T::one() };
    if larger > limit { (limit * limit).recip() } else { unless_huge }
}

/// `a / b`, where `numerator` multiplies by a conjugate.
#[func]
fn quotient<T: Float>(
    a: Complex<T>,
    b: Complex<T>,
    numerator: impl Fn(Complex<T>, Complex<T>) -> Complex<T>,
) -> Complex<T> {
    let above = numerator(a, b);
    let below = b.norm_sqr();
    let is_whole = (above.re.abs() + above.im.abs()).is_normal() | (a == Complex::from(T::zero()));
    if is_whole & below.is_normal() {
        return above / below;
    }
    let (of_a, of_b) = (moderation(a), moderation(b));
    let moderate = numerator(a * of_a, b * of_b) / (b * of_b).norm_sqr();
    // The ratio of the two may not be a float.
    if of_a == of_b { moderate } else { moderate * of_b * of_a.recip() }
}

#[func]
fn of_complex<T: Float>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    quotient(a, b, |a, b| Complex::new(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im))
}

#[func]
fn of_real<T: Float>(a: T, b: Complex<T>) -> Complex<T> {
    let conjugate = quotient(Complex::from(a), b, |a, b| b * a.re);
    Complex::new(conjugate.re, T::zero() - conjugate.im)
}

macro_rules! divisions {
    ($(impl$(<$T:ident>)? for ($A:ty, $B:ty): $function:ident;)*) => {$(
        impl$(<$T: Float>)? Div<$B> for $A {
            #[inline(always)]
            fn __native_div(a: Self, b: $B) -> $B {
                $function(a, b)
            }

            fn __staged_div(a: Sym<Self>, b: Sym<$B>) -> Sym<$B> {
                $function::staged((a, b))
            }
        }
    )*};
}
divisions! {
    impl<T> for (Complex<T>, Complex<T>): of_complex;
    impl for (f32, Complex<f32>): of_real;
    impl for (f64, Complex<f64>): of_real;
}

/// Whether `exp(x)` overflows, or nearly does.
#[func]
fn exp_is_huge<T: Float>(x: T) -> bool {
    x > T::of(const { if size_of::<T>() == 4 { 88.0 } else { 709.0 } })
}

/// `a cosh x + i b sinh x`, which may be in range where the two functions are not.
#[func]
fn hyperbolic<T: Float>(a: T, b: T, x: T) -> Complex<T> {
    if !exp_is_huge(x.abs()) {
        return Complex::new(a * x.cosh(), b * x.sinh());
    }
    let root = (x.abs() * T::of(0.5)).exp();
    Complex::new(a, b * x.signum()) * (root * T::of(0.5)) * root
}

#[library]
impl<T: Float> Neg for Complex<T> {
    fn neg(self) -> Self {
        Complex::new(-self.re, -self.im)
    }
}

#[library]
impl<T: Float> ComplexMethods<T> for Complex<T> {
    fn new(re: T, im: T) -> Self {
        Complex { re, im }
    }

    fn i() -> Self {
        Complex::new(T::zero(), T::one())
    }

    fn from(re: T) -> Self {
        Complex::new(re, T::zero())
    }

    fn cis(phase: T) -> Self {
        Complex::new(phase.cos(), phase.sin())
    }

    fn from_polar(radius: T, phase: T) -> Self {
        Complex::cis(phase) * radius
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn conj(&self) -> Self {
        Complex::new(self.re, -self.im)
    }

    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    fn l1_norm(&self) -> T {
        self.re.abs() + self.im.abs()
    }

    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    fn scale(&self, factor: T) -> Self {
        *self * factor
    }

    fn unscale(&self, divisor: T) -> Self {
        *self / divisor
    }

    fn inv(&self) -> Self {
        quotient(Complex::from(T::one()), *self, |one, z| z.conj() * one.re)
    }

    fn exp(self) -> Self {
        // A sine or a cosine may bring back into range what overflows by itself.
        let is_huge = exp_is_huge(self.re);
        let grown = if is_huge { self.re * T::of(0.5) } else { self.re }.exp();
        let again = if is_huge { grown } else { T::one() };
        // On the real axis, an infinite result must not meet the sine's zero.
        if self.im == T::zero() {
            Complex::new(grown * again, self.im)
        } else {
            Complex::cis(self.im) * grown * again
        }
    }

    fn ln(self) -> Self {
        let scale = moderation(self);
        Complex::new((self * scale).norm().ln() - scale.ln(), self.arg())
    }

    fn sqrt(self) -> Self {
        let scale = moderation(self);
        let moderate = self * scale;
        let larger = ((moderate.norm() + moderate.re.abs()) * T::of(0.5)).sqrt() / scale.sqrt();
        let is_diagonal = (larger == T::zero()) | self.im.is_infinite();
        let smaller = if is_diagonal { larger } else { self.im.abs() / (larger + larger) };
        let (re, im) = if self.re < T::zero() { (smaller, larger) } else { (larger, smaller) };
        Complex::new(re, im.copysign(self.im))
    }

    fn powf(self, exponent: T) -> Self {
        let turn =
            Complex::cis(if exponent == T::zero() { exponent } else { self.arg() * exponent });
        let norm = self.norm();
        let size = norm.powf(exponent);
        if norm.is_normal() & size.is_finite() {
            return turn * size;
        }
        // The root of a norm is always in range.
        let scale = moderation(self);
        let root = ((self * scale).norm().sqrt() / scale.sqrt()).powf(exponent);
        turn * root * root
    }

    fn powi(self, exponent: i32) -> Self {
        power(if exponent < 0 { self.inv() } else { self }, exponent.unsigned_abs())
    }

    fn sin(self) -> Self {
        hyperbolic(self.re.sin(), self.re.cos(), self.im)
    }

    fn cos(self) -> Self {
        hyperbolic(self.re.cos(), -self.re.sin(), self.im)
    }

    fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }

    fn is_finite(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }
}
