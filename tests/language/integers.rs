//! Every operator and method of every integer type.

use skel::prelude::*;
use support::{check, check_run, seeded};

use crate::compare::square;

/// Gives results that come with a flag one type.
#[skel::func]
trait Row {
    fn row(self) -> [u64; 2];
}

#[skel::func]
impl<T: Integer> Row for Option<T> {
    fn row(self) -> [u64; 2] {
        if let Some(value) = self { [u64::of(value), 1] } else { [0, 0] }
    }
}

#[skel::func]
impl<T: Integer> Row for (T, bool) {
    fn row(self) -> [u64; 2] {
        [u64::of(self.0), self.1 as u64]
    }
}

/// Pairs from the type's edges and from all over it, each with a count of bits.
fn operands<T: Integer>() -> Vec<(T, T, u32)> {
    let (least, greatest) = (i64::of(T::LEAST), i64::of(T::GREATEST));
    let root = 1 << (T::BITS / 2);
    let mut edges = vec![least, least + 1, greatest, greatest - 1, root, root - 1, -root / 2];
    edges.extend([0, 1, 2, 3, 7, 10, 99, 100, -1, -2, -7, 1 << (T::BITS - 1)]);
    edges.extend(seeded(1, 21, |bits| bits.cast_signed() >> (bits % 64)));
    let counts = (0..67).chain([127, 128, 256, u32::MAX]).cycle();
    square(&edges).into_iter().zip(counts).map(|((a, b), n)| (T::of(a), T::of(b), n)).collect()
}

/// The operands, with a divisor that is not zero and a number that is positive.
fn inputs<T: Integer>() -> Vec<(T, T, u32, T, T)> {
    let unless_zero = |value: T| if value == T::zero() { T::one() } else { value };
    let extend = |(a, b, n)| (a, b, n, unless_zero(b), unless_zero(a & T::GREATEST));
    operands().into_iter().map(extend).collect()
}

macro_rules! methods {
    ($T:ident: |$a:ident, $b:ident, $n:ident, $d:ident, $p:ident|
        [$($value:expr $(=> $plain:expr)?),* $(,)?] [$($wrapped:expr),* $(,)?]) => {
        #[test]
        #[allow(unused_variables)]
        fn $T() {
            each!(inputs::<$T>(), |a, b| a == b, |($a, $b, $n, $d, $p)| [
                $($value as u64 $(=> $plain as u64)?),*
            ]);
            each!(inputs::<$T>(), |a, b| a == b, |($a, $b, $n, $d, $p)| [$($wrapped.row()),*]);
        }
    };
}

/// What all integers have, and more. `d` is not zero, and `p` is positive.
macro_rules! common {
    ($T:ident: |$a:ident, $b:ident, $n:ident, $d:ident, $p:ident| [$($values:tt)*] [$($wrapped:tt)*]) => {
        methods!($T: |$a, $b, $n, $d, $p| [
            $a + $b => $a.wrapping_add($b), $a - $b => $a.wrapping_sub($b),
            $a * $b => $a.wrapping_mul($b), $a / $d => $a.wrapping_div($d),
            $a % $d => $a.wrapping_rem($d), $a << $n => $a.wrapping_shl($n),
            $a >> $n => $a.wrapping_shr($n), $a >> $b => $a.wrapping_shr($b as u32),
            $a.pow($n) => $a.wrapping_pow($n),
            $a.div_euclid($d) => $a.wrapping_div_euclid($d),
            $a.rem_euclid($d) => $a.wrapping_rem_euclid($d),
            $a & $b, $a | $b, $a ^ $b, !$a, $a < $b, $a <= $b, $a > $b, $a >= $b, $a == $b, $a != $b,
            $a.wrapping_add($b) / 2, $a.min($b), $a.max($b), $a.clamp($b.min($p), $p),
            $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.leading_ones(),
            $a.trailing_zeros(), $a.trailing_ones(), $a.rotate_left($n), $a.rotate_right($n),
            $a.reverse_bits(), $a.swap_bytes(), $a.abs_diff($b), $a.midpoint($b),
            $a.unbounded_shl($n), $a.unbounded_shr($n), $p.isqrt(), $p.ilog2(),
            $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b),
            $a.saturating_div($d), $a.saturating_pow($n), $T::from_be_bytes($a.to_le_bytes()),
            $($values)*
        ] [
            $a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b),
            $a.overflowing_neg(), $a.overflowing_pow($n), $a.overflowing_shl($n),
            $a.overflowing_shr($n), $a.checked_div($b), $a.checked_ilog($b), $($wrapped)*
        ]);
    };
}

macro_rules! unsigned {
    ($($T:ident)*) => {$(common!($T: |a, b, n, d, p| [
        a.div_ceil(d), a.is_multiple_of(b), a.is_power_of_two(), a.cast_signed(),
        a.next_power_of_two() => a.checked_next_power_of_two().unwrap_or(0),
        a.next_multiple_of(d) => a.div_ceil(d).wrapping_mul(d),
        a.saturating_add_signed(b.cast_signed()),
    ] [a.checked_next_power_of_two(), a.checked_next_multiple_of(b)]);)*};
}
unsigned!(u8 u16 u32 u64 usize);

macro_rules! signed {
    ($($T:ident)*) => {$(common!($T: |a, b, n, d, p| [
        -a => a.wrapping_neg(), a.abs() => a.wrapping_abs(), a.unsigned_abs(), a.signum(),
        a.is_negative(), a.is_positive(), a.saturating_abs(), a.saturating_neg(),
        a.saturating_add_unsigned(b.cast_unsigned()), a.saturating_sub_unsigned(b.cast_unsigned()),
    ] [a.overflowing_abs(), a.checked_isqrt()]);)*};
}
signed!(i8 i16 i32 i64 isize);

/// Methods that only repackage those above, so that two types are enough.
mod derived {
    use super::*;

    methods!(i16: |a, b, n, d, p| [
        a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(), a.wrapping_abs(), a.wrapping_pow(n),
        a.wrapping_shl(n), a.wrapping_shr(n), a.wrapping_div(d), a.wrapping_rem(d),
        a.wrapping_div_euclid(d), a.wrapping_rem_euclid(d), p.ilog10(), p.ilog(3),
        a.wrapping_add_unsigned(b as u16), a.wrapping_sub_unsigned(b as u16),
        a.to_be(), a.to_le(), i16::from_be(a), i16::from_le(a), a.to_be_bytes()[0],
        a.to_ne_bytes()[1], i16::from_ne_bytes([a as u8, b as u8]), i64::from(a),
    ] [
        a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_neg(), a.checked_abs(),
        a.checked_pow(n), a.checked_shl(n), a.checked_shr(n), a.checked_rem(b),
        a.checked_div_euclid(b), a.checked_rem_euclid(b), a.checked_ilog2(), a.checked_ilog10(),
        a.overflowing_div(d), a.overflowing_rem(d), a.overflowing_div_euclid(d),
        a.overflowing_rem_euclid(d), a.overflowing_add_unsigned(b as u16),
        a.overflowing_sub_unsigned(b as u16), a.checked_add_unsigned(b as u16),
        a.checked_sub_unsigned(b as u16),
    ]);

    methods!(u32: |a, b, n, d, p| [a.wrapping_add_signed(b as i32), f64::from(a)] [
        a.overflowing_add_signed(b as i32), a.checked_add_signed(b as i32), a.checked_neg(),
    ]);
}

/// These came after the oldest Rust that Skel supports.
#[rustversion::since(1.91)]
mod recent {
    use super::*;

    methods!(u64: |a, b, n, d, p| [
        a.wrapping_sub_signed(b as i64), a.saturating_sub_signed(b as i64),
        a.carrying_mul(b, p).0, a.carrying_mul(b, p).1,
        a.carrying_mul_add(b, p, d).0, a.carrying_mul_add(b, p, d).1,
    ] [
        a.overflowing_sub_signed(b as i64), a.checked_sub_signed(b as i64),
        a.checked_signed_diff(b), a.carrying_add(b, n & 1 == 1), a.borrowing_sub(b, n & 1 == 1),
    ]);
}

/// NVIDIA's assembler would widen the least `i16` before it negates it, and takes an absolute value
/// never to be negative.
#[test]
fn a_negation_in_disguise_wraps() {
    each!([(i16::MIN, i32::MIN, 3_i16)], |a, b| a == b, |(a, wide, b)| [
        (a * -1) as i64 => a.into(),
        (a / -1) as i64 => a.into(),
        (!a + 1) as i64 => a.into(),
        (b - a - b) as i64 => b.wrapping_sub(a).wrapping_sub(b).into(),
        { let mut sum = b - b; sum -= a; sum as i64 } => a.into(),
        (-1 * wide) as i64 => wide.into(),
        { let small = a >> 5; (small - small * 33) as i64 } => a.into(),
        (0 - a as u16) as i16 as i64 => a.into(),
        (0 - a as i32) as i16 as i64 => a.into(),
        if 0 - a as u16 >= 0x8000 { b as i64 } else { 7 } => b.into(),
        { let size = if wide < 0 { wide.wrapping_neg() } else { wide }; if size < 0 { b as i64 } else { 7 } } => b.into(),
    ]);
}

/// NVIDIA's compiler sees through these to an absolute value.
#[test]
fn an_absolute_value_in_disguise_wraps() {
    each!([(i32::MIN, 3_i32, i64::MIN, 3_i64)], |a, b| a == b, |(x, b, y, c)| [
        (if x < 0 { b - x - b } else { x }) < 0 => x.wrapping_abs() < 0,
        (if x < 0 { !x + 1 } else { x }) < 0 => x.wrapping_abs() < 0,
        (if x < 0 { x * 3 - x * 4 } else { x }) < 0 => x.wrapping_abs() < 0,
        (x ^ (x >> 31)) - (x >> 31) < 0 => x.wrapping_abs() < 0,
        (x + (x >> 31)) ^ (x >> 31) < 0 => x.wrapping_abs() < 0,
        (if y < 0 { c - y - c } else { y }) < 0 => y.wrapping_abs() < 0,
        (y + (y >> 63)) ^ (y >> 63) < b as i64 - c => y.wrapping_abs() < i64::from(b) - c,
    ]);
}

/// The compiler knows the operand here, and merges it with whatever hides the negation.
#[test]
fn the_absolute_value_of_a_constant_least_integer_wraps() {
    agree!([0_i64, 5], |offset: i64| {
        let mut least = 0_i32;
        least = least.wrapping_sub(i32::MIN);
        i64::from(least.wrapping_abs()) + 1 + offset
    });
}

/// NVIDIA's assembler may compute just one of these two sums.
#[test]
fn sums_of_one_product_stay_apart() {
    agree!([-3_i64, 0, 2, 9], |radius: i64| {
        let mut hash = 0_i64;
        for n in -radius..radius + 1 {
            hash = (hash ^ (n * 1025 - 1) as i32 as i64).rotate_left(7);
            hash = (hash ^ (n * 1025 + 1) as i32 as i64).rotate_left(7);
        }
        hash
    });
}

/// NVIDIA's compiler merges the two products, and may believe of both that they cannot overflow.
#[test]
fn twin_operations_in_two_branches_wrap() {
    agree!(square(&[0_u64, 7, 1 << 40, u64::MAX - 3]), |(x, y): (u64, u64)| {
        let small = u64::from(y as u16);
        let words = if x as u8 <= y as u8 {
            [x.wrapping_mul(1000), x << 32, x.wrapping_add(1000)]
        } else {
            [small * 1000, small << 32, small + 1000]
        };
        (words[0] / 1000, words[1] >> 32, words[2] < 1000)
    });
}

/// The two that are hidden from it must not be twins again.
#[test]
fn so_do_those_in_three_branches() {
    agree!(square(&[0_u64, 7, 1 << 40, u64::MAX - 3]), |(x, y): (u64, u64)| {
        let small = u64::from(y as u16);
        if x == y {
            [y << 32, y.wrapping_mul(1000)]
        } else {
            let words = if x as u8 <= y as u8 {
                [x << 32, x.wrapping_mul(1000)]
            } else {
                [small << 32, small * 1000]
            };
            [words[0] >> 32, words[1] / 1000]
        }
    });
}

#[test]
fn so_do_those_on_a_constant_table() {
    const LARGE: [u64; 3] = [7, 1 << 40, u64::MAX - 3];
    const SMALL: [u64; 3] = [0, 9, 65_535];
    agree!(square(&[0_usize, 1, 2]), |(i, j): (usize, usize)| {
        let (large, small) = (LARGE[i], u64::from(SMALL[j] as u16));
        let words = if i <= j {
            [large.wrapping_mul(1000), large << 32, large.wrapping_add(1000)]
        } else {
            [small * 1000, small << 32, small + 1000]
        };
        (words[0] / 1000, words[1] >> 32, words[2] < 1000)
    });
}

/// Index arithmetic that is known to be small is done in 32 bits, and widened afterwards.
#[test]
fn twin_operations_on_small_indices_keep_their_signs() {
    agree!(square(&[i8::MIN, -9, 0, 1, 7]), |(a, b): (i8, i8)| {
        let (x, y) = (i64::from(a), i64::from(b));
        let offsets = if a < b { [x * 3, x - y, x + 1] } else { [x * y, x - 5, x + y] };
        offsets.map(|it| (it, [10, 20, 30][it.rem_euclid(3) as usize]))
    });
}

#[test]
fn a_sum_wraps_before_it_is_widened() {
    agree!([696_198_562_i32, 696_198_589, -5, i32::MAX], |x: i32| {
        let sum = x.wrapping_sub(-1_752_113_091);
        let wide = [x as u64, sum as u64, 3];
        (wide[x as usize % 3], wide[1], if sum as i8 == i8::MIN { sum as u64 } else { 0 })
    });
}

/// NVIDIA's compiler would hang on this kernel.
#[test]
fn long_chains_of_sums_and_shifts_compile() {
    let items: Vec<u32> = (0..37 * 131).collect();
    let matrix = Matrix::from_vec([37, 131], items.clone()).unwrap();
    let hash = |item| (0..40).fold(item, |v, _| stir(v));
    let sums: Vec<_> = items
        .chunks(131)
        .map(|row| row.iter().map(|&v| hash(v)).fold(0, u32::wrapping_add))
        .collect();
    let hashes = matrix.map(f!(|item| (0..40).fold(item, |v, _| stir(v))));
    check_run("sums", &sums, |on| hashes.reduce(0, f!(|a, b| a + b)).along(1).run(on));
}

#[skel::func]
fn stir(v: u32) -> u32 {
    v.wrapping_mul(33).wrapping_add(v >> 9)
}

/// It would hang on each of these too.
#[test]
fn chains_of_minima_compile() {
    let items = [[1_u64, 9, 4], [7, 3, 8], [6, 9, 2], [5, 5, u64::MAX - 1]];
    agree!(items, |[x, y, z]: [u64; 3]| (x - 1).min(y - 1).min(!z));
    agree!(items, |[x, y, z]: [u64; 3]| {
        let mut most = x + 1;
        for next in [9 - y, !z] {
            if next > most {
                most = next;
            }
        }
        most
    });
    agree!(items, |[x, y, z]: [u64; 3]| {
        (x.min(y - 1).min(z - 1)..y).fold(0, |hash, n| hash * 3 + n)
    });
}

#[test]
fn so_do_those_that_span_fused_functions() {
    let items = Vector::from(vec![[1_u64, 9, 4], [7, 3, 8], [6, 9, u64::MAX - 1]]);
    let operands = items.map(f!(|[x, y, z]| [x - 1, y - 1, !z]));
    check("from operands", operands.map(f!(|[x, y, z]| x.min(y).min(z))), &[0, 2, 1]);
    let begun = items.map(f!(|[x, y, z]| ((x - 1).min(y - 1), z)));
    check("from a minimum", begun.map(f!(|(least, z)| least.min(!z))), &[0, 2, 1]);
}

#[test]
fn a_counter_from_the_least_integer_keeps_its_sign() {
    agree!([i32::MIN, i32::MIN + 1, i32::MIN + 4], |end: i32| {
        let mut hash = 0_u64;
        for n in i32::MIN..end {
            hash = (hash.rotate_left(7) ^ u64::from(n.trailing_zeros())).wrapping_add(n as u64);
        }
        hash
    });
}

#[test]
fn options_behave_as_in_std() {
    agree!(square(&[0_u8, 1, 200]), |(a, b)| {
        let (sum, mut last) = (a.checked_add(b).or(None::<u8>), None);
        if a > b {
            last = Some((a, b));
        }
        let Some((high, _)) = last.or((a == b).then_some((7, 7))) else { return (0, 0, false) };
        let both = if sum.is_some() { b.checked_add(a).unwrap() } else { high };
        (both, sum.unwrap_or(9), last.is_none())
    });
}
