//! `Complex`. Arithmetic rounds step for step as `num-complex` does, so backends agree to the bit.

use num_complex::Complex;
use skel_macros::library;

use super::number::power;
use crate::Float;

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
    impl<T> Div for (a: Complex<T>, b: Complex<T>) -> Self: div {
        Complex::new(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im) / b.norm_sqr()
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
        impl Div for (a: $T, b: Complex<$T>) -> Complex<$T>: div {
            Complex::new(a * b.re / b.norm_sqr(), 0.0 - a * b.im / b.norm_sqr())
        }
    })*};
}
real_on_the_left!(f32 f64);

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
        self.conj() / self.norm_sqr()
    }

    fn exp(self) -> Self {
        let grown = self.re.exp();
        // On the real axis, an infinite result must not meet the sine's zero.
        if self.im == T::zero() {
            Complex::new(grown, self.im)
        } else {
            Complex::cis(self.im) * grown
        }
    }

    fn ln(self) -> Self {
        Complex::new(self.norm().ln(), self.arg())
    }

    fn sqrt(self) -> Self {
        let larger = ((self.norm() + self.re.abs()) * T::of(0.5)).sqrt();
        let smaller = if larger == T::zero() { larger } else { self.im.abs() / (larger + larger) };
        let (re, im) = if self.re < T::zero() { (smaller, larger) } else { (larger, smaller) };
        Complex::new(re, im.copysign(self.im))
    }

    fn powf(self, exponent: T) -> Self {
        Complex::from_polar(self.norm().powf(exponent), self.arg() * exponent)
    }

    fn powi(self, exponent: i32) -> Self {
        let power = power(self, exponent.unsigned_abs());
        if exponent < 0 { power.inv() } else { power }
    }

    fn sin(self) -> Self {
        Complex::new(self.re.sin() * self.im.cosh(), self.re.cos() * self.im.sinh())
    }

    fn cos(self) -> Self {
        Complex::new(self.re.cos() * self.im.cosh(), -self.re.sin() * self.im.sinh())
    }

    fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }

    fn is_finite(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }
}
