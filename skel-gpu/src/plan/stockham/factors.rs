//! How a transform's length is cut into passes, and a pass into stages.

/// The primes that the kernel has small transforms for.
const PRIMES: [usize; 6] = [13, 11, 7, 5, 3, 2];

/// Whether `len` is a product of those.
pub fn is_smooth(len: usize) -> bool {
    primes(len).iter().product::<usize>() == len
}

/// Deals the prime factors of `len` out evenly to the fewest passes that span `most` or less.
pub fn spans(len: usize, most: usize) -> Vec<usize> {
    let primes = primes(len);
    let deal = |passes: usize| {
        let mut spans = vec![1; passes];
        for prime in &primes {
            spans.sort_unstable();
            spans[0] *= prime;
        }
        spans
    };
    let fit = |spans: &Vec<usize>| spans.iter().all(|&span| span <= most.max(PRIMES[0]));
    (1..).map(deal).find(fit).expect("a pass for each prime fits")
}

/// The factors of `span`: the fewest powers of two, and then odd numbers. None but a prime is above `most`.
pub fn radices(span: usize, most: usize) -> Vec<usize> {
    let twos = span.trailing_zeros();
    let powers = twos.div_ceil(most.max(2).ilog2());
    let mut odd: Vec<usize> = Vec::new();
    for prime in primes(span >> twos) {
        match odd.iter_mut().find(|radix| **radix * prime <= most) {
            Some(radix) => *radix *= prime,
            None => odd.push(prime),
        }
    }
    (0..powers).map(|n| 1 << (twos - n).div_ceil(powers)).chain(odd).collect()
}

/// The factors of `len` that are among the [`PRIMES`].
fn primes(mut len: usize) -> Vec<usize> {
    let mut factors = Vec::new();
    for prime in PRIMES {
        while len > 1 && len.is_multiple_of(prime) {
            factors.push(prime);
            len /= prime;
        }
    }
    factors
}
