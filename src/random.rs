//! Counter-based random numbers, written as user functions.
//!
//! The streams must never change, nor differ between backends. So the logarithm and the sine are
//! series of correctly rounded operations, and no maths library has a say.

use num_traits::PrimInt;
use skel_lang::library::exact::{begin_exact, end_exact};

use crate::{Element, Float, Integer, Number, func};

/// A stream of random numbers, with the same bits on every backend and in every release.
///
/// Making one costs nothing, so give each item its own:
///
/// ```
/// use skel::prelude::*;
///
/// let seed = 7;
/// let noise = indices([1000]).map(f!(|[i]| Rng::new(seed, i as u64).normal::<f32>()));
/// let noise = noise.run(&Backend::auto()?)?;
/// assert_eq!(noise.read()?[5], Rng::new(seed, 5).normal());
/// # Ok::<(), skel::Error>(())
/// ```
///
/// It is Philox4x32-10 (Salmon and others, 2011). The key is the seed. The counter is the number of
/// the block of four words, then the stream, each with its low half first. It is not for
/// cryptography.
#[derive(Clone, Copy, Debug, Element)]
pub struct Rng {
    seed: u64,
    stream: u64,
    next_block: u64,
    /// The unused words come first. They move up, since indexing would take them out of registers.
    words: [u32; 4],
    unused: u32,
}

#[func]
impl Rng {
    /// The start of one of the 2^64 independent streams that each seed has.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, next_block: 0, words: [0; 4], unused: 0 }
    }

    /// The next word.
    pub fn next_u32(&mut self) -> u32 {
        // No branch assigns to `self`, or its arithmetic would have to be hidden from NVIDIA's optimiser.
        let is_spent = self.unused == 0;
        let [word, a, b, c] =
            if is_spent { philox(self.seed, self.next_block, self.stream) } else { self.words };
        self.words = [a, b, c, 0];
        self.next_block += is_spent as u64;
        self.unused = if is_spent { 3 } else { self.unused - 1 };
        word
    }

    /// The next two words, of which the first is the low half.
    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32() as u64;
        low | (self.next_u32() as u64) << 32
    }

    /// A number in `[0, 1)`: the top 24 bits of one word for `f32`, or 53 of two for `f64`.
    pub fn uniform<T: Float>(&mut self) -> T {
        let spare = if T::Bits::BITS == 32 { 8 } else { 11 };
        T::of(self.bits::<T::Bits>() >> spare) * (T::epsilon() * T::of(0.5))
    }

    /// A normal deviate of mean 0 and variance 1, from two words for `f32` or four for `f64`.
    ///
    /// It is the Box-Muller transform. Its tails reach 6.6 for `f32` and 9.4 for `f64`.
    pub fn normal<T: Float>(&mut self) -> T {
        // Odd numbers keep the logarithm finite, and the angle symmetric about zero.
        let radius = self.bits::<T::Bits>() | T::Bits::of(1);
        let angle = <T::Bits as Integer>::Signed::of(self.bits::<T::Bits>() | T::Bits::of(1));
        begin_exact();
        let length = (T::of(-2) * ln_of_fraction::<T>(radius)).sqrt();
        let deviate = length * sine(T::PI() * fraction(angle));
        end_exact();
        deviate
    }

    fn bits<B: Integer>(&mut self) -> B {
        if B::BITS == 32 { B::of(self.next_u32()) } else { B::of(self.next_u64()) }
    }
}

#[func]
fn philox(key: u64, block: u64, stream: u64) -> [u32; 4] {
    let ([mut k0, mut k1], [a, b], [c, d]) = (halves(key), halves(block), halves(stream));
    let mut words = [a, b, c, d];
    for _ in 0..10 {
        let [low0, high0] = halves(0xd251_1f53 * words[0] as u64);
        let [low2, high2] = halves(0xcd9e_8d57 * words[2] as u64);
        words = [high2 ^ words[1] ^ k0, low2, high0 ^ words[3] ^ k1, low0];
        k0 += 0x9e37_79b9;
        k1 += 0xbb67_ae85;
    }
    words
}

#[func]
fn halves(wide: u64) -> [u32; 2] {
    [wide as u32, (wide >> 32) as u32]
}

/// `bits / 2^B::BITS`
#[func]
fn fraction<T: Float, B: Integer>(bits: B) -> T {
    T::of(bits) * T::of(const { 1.0 / (1_u128 << B::BITS) as f32 })
}

/// Enough terms, after the first, for both series to reach the precision of `T`.
const fn terms<T>() -> u32 {
    if size_of::<T>() == 4 { 6 } else { 10 }
}

/// `ln(fraction(bits))`, by `ln x = 2 atanh((x - 1) / (x + 1))` for an `x` near 1.
#[func]
fn ln_of_fraction<T: Float>(bits: T::Bits) -> T {
    let mut doublings = bits.leading_zeros();
    let mut x: T = fraction(bits << doublings);
    if x < T::FRAC_1_SQRT_2() {
        x += x;
        doublings += 1;
    }
    let ratio = (x - T::one()) / (x + T::one());
    let mut sum = T::zero();
    for n in (0..=const { terms::<T>() }).rev() {
        sum = sum * (ratio * ratio) + T::of(2 * n + 1).recip();
    }
    (ratio + ratio) * sum - T::of(doublings) * T::LN_2()
}

/// Taylor's series, for at most a quarter turn either way.
#[func]
fn sine<T: Float>(angle: T) -> T {
    let mut sum = T::one();
    for n in (1..=const { terms::<T>() }).rev() {
        sum = T::one() - sum * (angle * angle * T::of(2 * n * (2 * n + 1)).recip());
    }
    angle * sum
}

#[cfg(test)]
mod tests {
    use super::philox;

    /// From `kat_vectors` in Random123, by the authors of Philox.
    #[test]
    fn philox_gives_the_published_answers() {
        assert_eq!(philox(0, 0, 0), [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
        assert_eq!(philox(!0, !0, !0), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
        assert_eq!(
            philox(0x299f31d0_a4093822, 0x85a308d3_243f6a88, 0x03707344_13198a2e),
            [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]
        );
    }
}
