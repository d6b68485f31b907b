//! The methods of `f32` and `f64`. One without a body is in the kernel prelude.

use skel_macros::library;

use super::exact::{begin_exact, end_exact};
use super::number::{power, transmute};
use crate::{Float, Integer};

#[library]
impl<T: Float> FloatMethods for T {
    fn sqrt(self) -> Self;
    fn cbrt(self) -> Self;
    fn near_hypot(self, other: Self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn powf(self, exponent: Self) -> Self;
    fn exp(self) -> Self;
    fn exp2(self) -> Self;
    fn exp_m1(self) -> Self;
    fn ln(self) -> Self;
    fn ln_1p(self) -> Self;
    fn log2(self) -> Self;
    fn log10(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn tan(self) -> Self;
    fn asin(self) -> Self;
    fn acos(self) -> Self;
    fn atan(self) -> Self;
    fn atan2(self, x: Self) -> Self;
    fn sinh(self) -> Self;
    fn cosh(self) -> Self;
    fn tanh(self) -> Self;
    fn asinh(self) -> Self;
    fn acosh(self) -> Self;
    fn atanh(self) -> Self;
    fn erf(self) -> Self;
    fn erfc(self) -> Self;
    fn near_gamma(self) -> Self;
    fn ln_gamma(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn trunc(self) -> Self;
    fn round(self) -> Self;
    fn round_ties_even(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn abs(self) -> Self;

    // Beside the greatest float, an error of one ULP would be an overflow.
    fn hypot(self, other: Self) -> Self {
        let (a, b) = (self.abs(), other.abs());
        let (short, long) = if a < b { (a, b) } else { (b, a) };
        // Up to this ratio, the root of half an epsilon, the short side rounds away.
        let ratio = const { if size_of::<T>() == 4 { 2.44140625e-4 } else { 1.05367121277235e-8 } };
        if short <= long * T::of(ratio) { long } else { a.near_hypot(b) }
    }

    // PoCL's gives up before the result vanishes, and drops its sign. Legendre's duplication formula halves the argument.
    fn gamma(self) -> Self {
        if self > T::of(const { if size_of::<T>() == 4 { -32.0 } else { -168.0 } }) {
            return self.near_gamma();
        }
        let half = self * T::of(0.5);
        let whole = self.floor();
        let halves = half.near_gamma() * (half + T::of(0.5)).near_gamma();
        let size = halves * (T::FRAC_2_SQRT_PI() * T::of(0.25)) * self.exp2();
        if self == whole { T::nan() } else { size.copysign(whole % T::of(2) + T::of(0.5)) }
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    fn log(self, base: Self) -> Self {
        self.ln() / base.ln()
    }

    fn recip(self) -> Self {
        T::one() / self
    }

    fn fract(self) -> Self {
        self - self.trunc()
    }

    fn signum(self) -> Self {
        if self.is_nan() { T::nan() } else { T::one().copysign(self) }
    }

    fn powi(self, exponent: i32) -> Self {
        let power = power(self, exponent.unsigned_abs());
        if exponent < 0 { power.recip() } else { power }
    }

    fn rem_euclid(self, divisor: Self) -> Self {
        let rest = self % divisor;
        if rest < T::zero() { rest + divisor.abs() } else { rest }
    }

    fn div_euclid(self, divisor: Self) -> Self {
        begin_exact();
        let quotient = (self / divisor).trunc();
        end_exact();
        if self % divisor < T::zero() { quotient - divisor.signum() } else { quotient }
    }

    fn to_degrees(self) -> Self {
        self * const { T::one().to_degrees() }
    }

    fn to_radians(self) -> Self {
        self * const { T::one().to_radians() }
    }

    fn midpoint(self, other: Self) -> Self {
        let sum = self + other;
        let half = T::of(0.5);
        if sum.is_finite() { sum * half } else { self * half + other * half }
    }

    fn is_nan(self) -> bool {
        self != self
    }

    fn is_infinite(self) -> bool {
        self.abs() == T::infinity()
    }

    fn is_finite(self) -> bool {
        self.abs() < T::infinity()
    }

    fn is_normal(self) -> bool {
        self.is_finite() & (self.abs() >= T::min_positive_value())
    }

    fn is_subnormal(self) -> bool {
        (self != T::zero()) & (self.abs() < T::min_positive_value())
    }

    fn is_sign_negative(self) -> bool {
        T::one().copysign(self) < T::zero()
    }

    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }
}

macro_rules! float_bits {
    ($($constant:ident)*) => {
        #[library]
        impl<T: Float<Bits = B>, B: Integer> FloatBits<B> for T {
            fn to_bits(self) -> B {
                transmute(self)
            }

            fn from_bits(bits: B) -> Self {
                transmute(bits)
            }

            fn next_up(self) -> Self {
                if self.is_nan() | (self == T::infinity()) {
                    self
                } else if self < T::zero() {
                    T::from_bits(self.to_bits() - B::one())
                } else {
                    T::from_bits(self.abs().to_bits() + B::one())
                }
            }

            fn next_down(self) -> Self {
                -(-self).next_up()
            }

            $(fn $constant() -> Self {
                const { T::$constant() }
            })*
        }
    };
}
float_bits!(
    nan infinity neg_infinity neg_zero epsilon min_value max_value min_positive_value
    E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG10_E LOG2_10 LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2
    FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
);
