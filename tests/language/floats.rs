//! Every operator and method of the floats, real and complex.

use skel::prelude::*;
use support::{backends, doubles, seeded};

use crate::compare::{identical, square};

/// How far std's own functions may be from the truth, in units in the last place.
const HOST_ULPS: f64 = 2.0;

fn operands<T: Float>() -> Vec<(T, T)> {
    let (least, tiny) = (T::min_positive_value(), T::min_positive_value() * T::epsilon());
    let mut values = vec![T::infinity(), T::max_value(), least, tiny, tiny * T::of(3)];
    values.extend([0.0, 0.1, 0.49999997, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 8388609.0].map(T::of));
    values.extend(seeded(2, 8, |bits| T::of(bits >> 11) * T::of(2).powi((bits % 20) as i32 - 64)));
    let negated: Vec<_> = values.iter().map(|&value| -value).collect();
    square(&[values, negated, vec![T::nan()]].concat())
}

/// Each row is a result, and how many units in the last place it may be off.
fn within_bound<T: Float>((got, _): (T, f32), (expected, ulps): (T, f32)) -> bool {
    let binade = T::of(2).powf(expected.abs().max(T::min_positive_value()).log2().floor());
    let error = f64::of((got - expected).abs() / (binade * T::epsilon()));
    identical(got, expected) || error <= f64::from(ulps) + HOST_ULPS
}

macro_rules! floats {
    ($($T:ident)*) => {$(mod $T {
        use super::*;

        #[test]
        fn exact_operations_give_the_bits_of_std() {
            each!(operands::<$T>(), identical, |(a, b)| [
                a + b, a - b, a * b, a / b, a % b, -a, a * b - a, a.mul_add(b, -a), a.sqrt(),
                a.abs(), a.recip(), a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(),
                a.fract(), a.signum(), a.copysign(b), a.rem_euclid(b), a.div_euclid(b),
                a.to_degrees(), a.to_radians(), a.midpoint(b), a.next_up(), a.next_down(),
                a.clamp(-1.5, 2.0),
                // Adding zero hides which zero they chose, which std leaves open.
                a.min(b) + 0.0, a.max(b) + 0.0,
                a.powi(0), a.powi(2) => a * a, a.powi(-3) => 1.0 / (a * (a * a)),
                $T::from_bits(a.to_bits() ^ 1 << 20), $T::from_be_bytes(a.to_le_bytes()),
                $T::from(a < b), $T::from(a <= b), $T::from(a > b), $T::from(a >= b),
                $T::from(a == b), $T::from(a != b), $T::from(a.is_nan()), $T::from(a.is_finite()),
                $T::from(a.is_infinite()), $T::from(a.is_normal()), $T::from(a.is_subnormal()),
                $T::from(a.is_sign_negative()), $T::from(a.is_sign_positive()),
                a.total_cmp(&b) as i8 as $T, $T::from(a.total_cmp(&b).reverse().is_lt()),
                $T::MAX, $T::MIN_POSITIVE / 4.0, $T::NAN, $T::NEG_INFINITY, -0.0, std::$T::consts::PI,
            ]);
        }

        /// The bounds are OpenCL 1.2's, which are at least CUDA's.
        #[test]
        fn other_functions_keep_their_bounds() {
            each!(operands::<$T>(), within_bound, |(a, b)| [
                (a.cbrt(), 2.0), (a.hypot(b), 4.0), (a.powf(b), 16.0),
                (a.exp(), 3.0), (a.exp2(), 3.0), (a.exp_m1(), 3.0),
                (a.ln(), 3.0), (a.log2(), 3.0), (a.log10(), 3.0), (a.ln_1p(), 2.0), (a.log(b), 13.0),
                (a.sin(), 4.0), (a.cos(), 4.0), (a.tan(), 5.0), (a.sin_cos().0, 4.0), (a.sin_cos().1, 4.0),
                (a.asin(), 4.0), (a.acos(), 4.0), (a.atan(), 5.0), (a.atan2(b), 6.0),
                (a.sinh(), 4.0), (a.cosh(), 4.0), (a.tanh(), 5.0),
                // std's formulas for these overflow early, and lose digits near -1 or 1.
                (a.clamp(-1e9, 1e9).asinh(), 4.0), ((a.abs().min(1e9) + 2.0).acosh(), 4.0),
                (a.abs().atanh(), 5.0),
            ]);
        }

        #[test]
        fn a_side_that_rounds_away_does_not_overflow_a_hypotenuse() {
            let longest = $T::MAX * ($T::EPSILON / 2.0).sqrt();
            let sides = seeded(3, 200, |bits| longest / (1.001 + (bits % 4096) as $T / 64.0));
            each!(sides, identical, |side| [
                $T::MAX.hypot(side) => $T::MAX.max(side),
                side.hypot($T::MIN) => $T::MAX.max(side),
            ]);
        }

        #[test]
        fn complex_numbers_follow_num_complex() {
            let parts: Vec<_> = doubles(3, 3).iter().map(|&it| 2.0 * it as $T).chain([0.0, -1.5]).collect();
            let numbers = square(&parts).into_iter().map(|(re, im)| Complex::new(re, im));
            let numbers: Vec<_> = numbers.filter(|it| it.norm() > 0.0).collect();
            each!(square(&numbers), identical, |(a, b)| [
                a + b, a - b, a * b, a / b, -a, a + b.re, a - b.re, a * b.re, a / b.re,
                b.re + a, b.re - a, b.re * a, b.re / a, a.conj(), a.inv(), a.scale(b.im),
                a.unscale(b.im), a * Complex::i(), Complex::from(a.norm_sqr()),
                Complex::new(a.l1_norm(), $T::from(a == b)),
                Complex::new($T::from((a / b.re).is_nan()), $T::from((a / b.re).is_finite())),
                { let mut c = a; c *= b; c += b; c /= 2.0; c },
            ]);
            let close = |a: Complex<$T>, b: Complex<$T>| (a - b).norm() <= 32.0 * $T::EPSILON * b.norm();
            each!(square(&numbers), close, |(a, b)| [
                a.exp(), a.ln(), a.sqrt(), a.sin(), a.cos(), a.powf(b.re), a.powi(5), a.powi(-2),
                Complex::cis(a.re), Complex::from_polar(a.re, b.re), Complex::new(a.norm(), a.arg()),
                Complex::new(a.to_polar().0, a.to_polar().1),
            ]);
        }
    })*};
}
floats!(f32 f64);

#[test]
fn multiply_and_add_fuse_only_when_asked() {
    let inputs = [(1.0 + 1.0 / 4096.0_f32, 1.0 + 1.0 / 2048.0_f32)];
    each!(inputs, identical, |(a, c)| [
        a * a - c => { assert_eq!(a * a, c); 0.0 },
        a.mul_add(a, -c) => 1.0 / 16_777_216.0,
    ]);
}

/// NVIDIA's OpenCL makes a multiplication of each division, and would fuse that.
#[test]
fn a_quotient_is_rounded_before_it_is_added() {
    let inputs = [(f32::from_bits(1), f32::MAX, f64::from_bits(1), f64::MAX)];
    each!(inputs, identical, |(tiny, huge, tinier, huger)| [
        (tiny + tiny / 2.0) as f64,
        (huge / 0.5 - huge) as f64,
        (tiny * 3.0 / 2.0 / 4.0) as f64,
        tinier + tinier / 2.0,
        huger / 0.5 - huger,
    ]);
}

/// A function's last step may be a multiplication too.
#[test]
fn a_functions_result_is_rounded_before_it_is_added() {
    let inputs = seeded(5, 200, |bits| 1.0 + (bits >> 40) as f32 / 1024.0);
    let pairs: Vec<_> = inputs.iter().map(|&x| (x, x)).collect();
    each!(pairs, identical, |(x, same)| [
        x.log10() - same.log10() => x - same,
        x.log2() - same.log2() => x - same,
        x.recip().exp() - same.recip().exp() => x - same,
    ]);
}

/// PoCL's optimiser would take each of these as undefined.
#[test]
fn functions_take_constants_that_no_integer_holds() {
    each!([1.0_f64], identical, |one| [
        one * f64::NAN.floor(),
        one * f64::NAN.exp(),
        one * f32::NAN.round() as f64,
        one * f32::NAN.tanh() as f64,
        one * f64::INFINITY.round_ties_even(),
        one * 1e300_f64.round_ties_even(),
        one * (f64::NEG_INFINITY % f64::NEG_INFINITY),
        one * (3.0 % f64::INFINITY),
        one * (3.0_f32 % 0.0) as f64,
    ]);
}

#[test]
fn complex_division_and_exp_overflow_only_if_the_result_does() {
    let parts = [0.0, 1e-42, -3e-30, 2e-19, 1.0, -7e18, 5e25, 3e38_f32];
    let numbers: Vec<_> =
        square(&parts).into_iter().map(|(re, im)| Complex::new(re, im)).skip(1).collect();
    let (pairs, wide) =
        (square(&numbers), |z: Complex<f32>| Complex::new(f64::from(z.re), f64::from(z.im)));
    let grown = |z: Complex<f32>| Complex::new(88.9 + z.re.abs().min(0.1), 0.8);
    let function = f!(|(a, b): (Complex<f32>, Complex<f32>)| {
        [a / b, a.re / b, b.inv(), Complex::new(88.9 + a.re.abs().min(0.1), 0.8).exp()]
    });
    for backend in backends() {
        let results = View::from(&pairs).map(function).run(&backend).unwrap().into_vec().unwrap();
        for (&(a, b), results) in pairs.iter().zip(results) {
            let truths =
                [wide(a) / wide(b), wide(a).re / wide(b), wide(b).inv(), wide(grown(a)).exp()];
            for (got, truth) in results.into_iter().zip(truths) {
                let fits = truth.re.abs().max(truth.im.abs()) < 3.3e38;
                let is_close = (wide(got) - truth).norm() <= 1e-6 * truth.norm() + 3e-45;
                assert!(
                    is_close || !fits,
                    "{backend}: {got:e} is not {truth:e}, for {a:e} and {b:e}"
                );
            }
        }
    }
}

#[test]
fn complex_functions_overflow_only_if_the_result_does() {
    let parts = [0.0, 1e-45, 1e-42, -3e-30, 1e-6, 1.0, -95.0, 1e10, 5e25, 3e38, -3e38_f32];
    let numbers: Vec<_> =
        square(&parts).into_iter().map(|(re, im)| Complex::new(re, im)).skip(1).collect();
    let wide = |z: Complex<f32>| Complex::new(f64::from(z.re), f64::from(z.im));
    let is_close = |got, truth: Complex<f32>| {
        let margin = 32.0 * f64::from(f32::EPSILON) * wide(truth).norm() + 3e-45;
        !truth.is_finite() || (wide(got) - wide(truth)).norm() <= margin
    };
    let narrow = |z: Complex<f64>| Complex::new(z.re as f32, z.im as f32);
    each!(numbers, is_close, |z| [
        z.sqrt() => narrow(wide(z).sqrt()),
        z.ln() => narrow(wide(z).ln()),
        z.powf(0.5) => narrow(wide(z).powf(0.5)),
        z.powf(-0.25) => narrow(wide(z).powf(-0.25)),
        z.powf(1.0) => z,
        z.powi(-5) => narrow(wide(z).powi(-5)),
        z.sin() => narrow(wide(z).sin()),
        z.cos() => narrow(wide(z).cos()),
    ]);
    let infinity = f32::INFINITY;
    let infinite = [(infinity, 0.0), (-infinity, -0.0), (0.0, infinity), (1.0, -infinity)];
    each!(infinite, identical, |(re, im)| [
        Complex::new(re, im).sqrt(),
        Complex::new(re - re, im).powf(0.0),
    ]);
}

/// NVIDIA's compiler would take the quotient to equal itself, and its assembler would drop the absolute value.
#[test]
#[allow(clippy::obfuscated_if_else)]
fn constant_zeros_behave_as_any_others() {
    each!([true, false], |a, b| a == b, |flag| [
        {
            let zero = 0.0_f32;
            u64::from((zero / zero).is_nan() & flag)
        },
        {
            let zero = -0.0_f64;
            u64::from((1.0 / zero - 1.0 / zero).is_nan() & flag)
        },
        u64::from((if flag { 11.0_f32 } else { -0.0 }).abs().to_bits()),
        (if flag { 11.0_f64 } else { -0.0 }).abs().to_bits(),
        u64::from(flag.then_some(11.0_f32).unwrap_or(-0.0).next_up().to_bits()),
    ]);
}

/// NVIDIA's assembler may take the bits of 1.0 for 1. The flag's other uses keep its conversion in the PTX.
#[test]
fn a_float_made_of_a_bool_has_a_floats_bits() {
    agree!(square(&[0_u64, 1, 6]), |(x, y): (u64, u64)| {
        let mut flag = x & 1 == 1;
        let bits = f32::from(flag).to_bits();
        let wide = f64::from(flag).to_bits();
        let mut sum = u64::from(flag) ^ u64::from(x > y);
        if y > 0 {
            flag = if flag { flag } else { y & 1 == 1 };
            sum += 9 / y + u64::from(flag);
        }
        (sum, u64::from(bits), bits as f32, wide as f32)
    });
}
