//! Each index has the accuracy of `sum`, whatever the others hold.

use skel::Result;
use skel::prelude::*;
use support::operators::double;
use support::{assert_same, backends, check_run, seeded};

use super::adding;

fn sums<T: Float>(pairs: &[(usize, T)], room: usize, backend: &Backend) -> Result<Vector<T>> {
    let mut sums = Vector::full([room], T::of(0))?;
    sums.update_at(View::from(pairs), adding()).run(backend)?;
    Ok(sums)
}

/// Asserts that each sum is within `tolerance` of its values' sizes, and repeats its bits.
pub fn check_sums<T: Float>(pairs: &[(usize, T)], room: usize, tolerance: f64) -> Result<()> {
    // Each sum, what its roundings have lost, and the sizes.
    let mut exact = vec![(0.0_f64, 0.0, 0.0); room];
    for &(index, value) in pairs {
        let (sum, lost, size) = exact[index];
        let value = f64::of(value);
        let next = sum + value;
        let more = if sum.abs() > value.abs() { sum - next + value } else { value - next + sum };
        exact[index] = (next, lost + more, size + value.abs());
    }
    for backend in &backends() {
        let got = sums(pairs, room, backend)?.into_vec()?;
        for (index, (&got, &(sum, lost, size))) in got.iter().zip(&exact).enumerate() {
            let got = f64::of(got);
            let sum = sum + lost;
            assert!(
                (got - sum).abs() <= tolerance * size,
                "{backend}: {index} of {room} is {got:e}, not {sum:e}"
            );
        }
        let twin = if backend.memory().is_none() { &"cpu:5".parse()? } else { backend };
        assert!(got == sums(pairs, room, twin)?.into_vec()?, "{backend} differs from {twin}");
    }
    Ok(())
}

/// The values of index `n` are about `2^(step * (n % 5 - 2))`.
pub fn of_many_scales<T: Float>(len: usize, room: usize, step: i32) -> Vec<(usize, T)> {
    seeded(3, len, |bits| {
        let index = if bits % 3 == 0 { 1 } else { (bits >> 8) as usize % room };
        let value = (double(bits) + 0.5) * 2_f64.powi(step * (index as i32 % 5 - 2));
        (index, T::of(value))
    })
}

#[test]
fn twenty_million_ones() {
    check_run("ones", &[2e7], |backend| {
        let mut sum = Vector::full([1], 0.0_f32)?;
        sum.update_at(indices([20_000_000]).map(f!(|_| (0, 1.0))), adding()).run(backend)?;
        Ok(sum)
    });
}

#[test]
fn one_index_does_not_drown_another() -> Result<()> {
    for room in [7, 5000] {
        // The smallest are subnormal only in `f64`, since some devices flush those of `f32`.
        for step in [0, 50] {
            check_sums(&of_many_scales::<f32>(200_003, room, step), room, 1e-6)?;
        }
        for step in [0, 20, 500] {
            check_sums(&of_many_scales::<f64>(200_003, room, step), room, 2e-15)?;
        }
        check_sums(&vec![(2, 0.1_f32); 200_003], room, 1e-6)?;
        check_sums(&vec![(2, 5e-324_f64); 200_003], room, 0.0)?;
    }
    Ok(())
}

#[test]
fn many_tiny_values_count_beside_a_large_one() -> Result<()> {
    for tiny in [1e-8_f32, 1e-10, 1e-20] {
        let mut pairs = vec![(0, tiny); 1 << 20];
        pairs[0].1 = 1.0;
        check_sums(&pairs, 1, 1e-6)?;
    }
    Ok(())
}

#[test]
fn nan_and_infinity_stay_with_their_index() {
    let (nan, inf) = (f32::NAN, f32::INFINITY);
    let rare = [
        (0, nan),
        (1, inf),
        (1, inf),
        (2, -inf),
        (3, inf),
        (3, -inf),
        (4, -nan),
        (5, 3e38),
        (5, 3e38),
    ];
    let pairs: Vec<_> = (0..7000).map(|n| (n % 7, 1.0)).chain(rare).collect();
    check_run("sums", &[nan, inf, -inf, nan, nan, inf, 1000.0, 0.0], |on| sums(&pairs, 8, on));
}

#[test]
fn an_array_and_a_count_add_up_side_by_side() -> Result<()> {
    let pairs = seeded(1, 9001, |bits| (bits as u8 % 3, ([(bits >> 60) as f32, 0.5, -1.0], 1_u32)));
    let mut expected = [([0.0; 3], 0); 3];
    for &(label, (point, _)) in &pairs {
        let (sum, count) = expected[label as usize];
        expected[label as usize] = (std::array::from_fn(|n| sum[n] + point[n]), count + 1);
    }
    let add = f!(|mut a: ([f32; 3], u32), b: ([f32; 3], u32)| {
        for n in 0..3 {
            a.0[n] += b.0[n];
        }
        (a.0, a.1 + b.1)
    });
    for backend in &backends() {
        let mut sums = Vector::full([3], ([0.0; 3], 0))?;
        assert!(!sums.update_at(View::from(&pairs), add).explain(backend)?.contains("partition"));
        sums.update_at(View::from(&pairs), add).run(backend)?;
        assert_same(backend, "sums", sums.read()?, &expected);
    }
    Ok(())
}
