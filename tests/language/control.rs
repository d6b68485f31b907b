//! Branches, loops, patterns and variables.

use skel::prelude::*;

use crate::compare::{only_on_the_cpu, same, square};

#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum Turn {
    Left = -1,
    Straight,
    Right = 300,
}

#[derive(Clone, Copy, Debug, Element)]
struct Point {
    x: i32,
    y: i32,
}

#[derive(Clone, Copy, Debug, Element)]
struct Metres(i32, bool);

const LIMIT: i32 = 7;

fn pairs_of_small_numbers() -> Vec<(i32, i32)> {
    square(&[-9, -2, -1, 0, 1, 2, 3, 5, 7, 12])
}

#[test]
fn both_sides_of_a_condition_run_only_if_needed() {
    agree!([0, 5, 20], |d| {
        let mut runs = 0;
        let either = d == 0 || {
            runs += 1;
            10 / d > 1
        };
        (if d != 0 && 10 / d > 1 { 1 } else { 0 }, either, runs, (d > 0) ^ either & !either)
    });
}

#[test]
fn match_takes_every_kind_of_pattern() {
    each!(pairs_of_small_numbers(), |a, b| a == b, |(a, b)| [
        match a {
            -1 => 0,
            0 | 2 => 1,
            LIMIT => 2,
            i32::MAX => 3,
            other => other,
        },
        match a {
            ..-2 => 0,
            -2..1 => 1,
            small @ 1..=3 => small * 10,
            4.. => 4,
        },
        match (a, b > 0) {
            (0, _) | (1, true) => 0,
            (n, false) if n > b => n,
            (_, true) => 2,
            _ => 3,
        },
        match [a, b, a + b] {
            [0, .., last] => last,
            [_, 1..=3, _] => 100,
            [first, ..] => first,
        },
        match (Point { x: a, y: b }) {
            Point { x: 0, y } => y,
            Point { y: 1 | 2, .. } => 50,
            Point { x, .. } => x,
        },
        match Metres(a, b == 0) {
            Metres(n, true) => n,
            Metres(1, ..) => 60,
            _ => 70,
        },
        match a.checked_rem(b) {
            Some(0) => 0,
            Some(rest) if rest < 0 => -1,
            Some(_) => 1,
            None => 2,
        },
        match a as f32 / 2.0 {
            0.5 => 1,
            1.0..3.0 => 2,
            _ => 3,
        },
        match a as u8 {
            b'\x05' => 1,
            200..=u8::MAX => 2,
            _ => 3,
        },
        if let (1, n) = (a, b) {
            n
        } else if let 2..=5 = b {
            a
        } else {
            0
        },
    ]);
}

#[test]
fn enums_are_matched_compared_cast_and_stored() {
    use Turn::Right;
    agree!(square(&[Turn::Left, Turn::Straight, Right]), |(a, b)| {
        let mirrored = match a {
            Turn::Left => Right,
            Right => Turn::Left,
            straight => straight,
        };
        (mirrored, a == b, (a, 1) != (Right, 1), a as i64, b as u8, [a, b][(a != b) as usize])
    });
}

#[test]
#[expect(clippy::mut_range_bound)]
fn loops_break_continue_and_carry_labels() {
    each!(pairs_of_small_numbers(), |a, b| a == b, |(a, b)| [
        {
            let mut n = a;
            while n < b {
                n += 3;
            }
            n
        },
        {
            let mut n = a;
            loop {
                n += 1;
                if n % 4 != 0 {
                    continue;
                }
                if n > b {
                    break n * 2;
                }
            }
        },
        {
            let (mut n, mut steps) = (a as u8, b);
            while let Some(less) = n.checked_sub(50) {
                n = less;
                steps += 1;
            }
            steps
        },
        'found: {
            for i in 0..a {
                if i * i > b {
                    break 'found i;
                }
            }
            -1
        },
        {
            let mut sum = 0;
            'rows: for i in a..b {
                for j in 0..=i {
                    match i + j {
                        3 => continue 'rows,
                        4 => continue,
                        9 => break,
                        15 => break 'rows,
                        _ => {}
                    }
                    sum = sum * 2 % 1000 + j;
                }
                sum += 1;
            }
            sum
        },
        {
            let (mut end, mut runs) = (b, 0);
            for _ in a..end {
                end += 1;
                runs += 1;
            }
            runs + end
        },
        {
            let mut n = 0;
            for i in a.. {
                n += i;
                if i >= b {
                    break;
                }
            }
            n
        },
    ]);
}

macro_rules! digest {
    ($inputs:expr, |$pat:pat_param| $($range:expr),*) => {
        each!($inputs, |a, b| a == b, |$pat| [$({
            let mut digest = 0_u64;
            for i in $range {
                digest = digest.wrapping_mul(31).wrapping_add(i as u64 ^ 1 << 40);
            }
            digest
        }),*])
    };
}

#[test]
fn ranges_step_and_reverse_up_to_the_ends_of_their_type() {
    let ends = square(&[i8::MIN, -5, 0, 1, 6, i8::MAX]);
    let inputs: Vec<_> = [1, 3, 200, 256, 1000]
        .iter()
        .flat_map(|&step| ends.iter().map(move |&it| (it, step)))
        .collect();
    digest!(
        inputs,
        |((a, b), step)| a..b,
        a..=b,
        (a..b).rev(),
        (a..=b).rev(),
        (a..b).step_by(step),
        (a..=b).step_by(step),
        (a..b).rev().step_by(step),
        (a..b).step_by(step).rev(),
        (a..=b).step_by(2).step_by(step),
        a as u8..=b as u8,
        u64::MAX - 2..=u64::MAX,
        (i64::MIN..i64::MAX).step_by(usize::MAX / 3),
        [a, b, 3]
    );
}

#[test]
fn a_range_of_every_word_has_its_last_item() {
    agree!([1, usize::MAX / 3, usize::MAX], |step| {
        let (mut items, mut n) = ([0; 6], 0);
        for item in (i64::MIN..=i64::MAX).rev().step_by(step) {
            (items[n], n) = (item, n + 1);
            if n == 6 {
                break;
            }
        }
        (items, n)
    });
}

#[test]
fn return_leaves_from_any_depth() {
    agree!(pairs_of_small_numbers(), |(a, b)| -> (i32, bool) {
        if a == b {
            return (0, true);
        }
        let step = match a {
            ..0 => return (a, false),
            0 => 1,
            _ => a,
        };
        let mut n = 0;
        loop {
            for i in 0..3 {
                if n + i > b {
                    return (n, i == 0);
                }
            }
            n += step;
        }
    });
}

#[test]
#[expect(clippy::needless_late_init)]
fn variables_shadow_copy_and_come_apart() {
    agree!(pairs_of_small_numbers(), |(mut a, mut b)| {
        let before = a;
        (a, b) = (b, a + b);
        [a, _] = [a + 1, b];
        let sum =
            a + {
                a *= 2;
                a
            } + a;
        let a = a as f32;
        let a = {
            let a = a * 0.5;
            a + 1.0
        } + a;
        let late;
        if b > 0 {
            b <<= 2;
            late = 1
        } else {
            b |= 8;
            late = 2
        }
        let (Point { x, y: why }, [first, .., last]) = (Point { x: b, y: sum }, [1, 2, before]);
        (a, before, late, x - why, first + last)
    });
}

#[test]
fn local_arrays_take_computed_indices() {
    const PRIMES: [i32; 5] = [2, 3, 5, 7, 11];
    static GRID: [[u8; 2]; 2] = [[1, 2], [3, 4]];
    agree!(pairs_of_small_numbers(), |(a, b)| {
        let mut sorted = [a, b, PRIMES[a.rem_euclid(5) as usize], a * b, 0];
        let unsorted = sorted;
        for end in (1..sorted.len()).rev() {
            for i in 0..end {
                if sorted[i] > sorted[i + 1] {
                    sorted.swap(i, i + 1);
                }
            }
        }
        sorted.reverse();
        let mut cells = [[Point { x: 0, y: 0 }; 2]; 2];
        for &item in &unsorted {
            let (row, column) = ((item & 1) as usize, (item > 0) as usize);
            cells[row][column].y += GRID[column][row] as i32;
        }
        (sorted, unsorted, cells, sorted == unsorted)
    });
}

#[test]
#[allow(unreachable_patterns)]
fn zeros_of_either_sign_take_the_first_arm_that_fits() {
    let function = f!(|(x, n): (f32, u8)| [
        match x {
            0.0 if n == 1 => 1,
            -0.0 => 2,
            _ => 3,
        },
        match (x, n) {
            (-0f32, 1) => 1,
            (0.0_f32, 7) | (-0.0..=-0.0, _) => 2,
            _ => 3,
        }
    ]);
    let first_that_fits = |(x, n): (f32, u8)| [if x == 0.0 { 2 - n } else { 3 }; 2];
    same(&[(0.0, 0), (-0.0, 0), (0.0, 1), (-0.0, 1), (1.0, 1)], function, first_that_fits);
}

#[test]
fn a_device_refuses_a_negative_zero_that_a_pattern_names() {
    const ORIGIN: (u8, f32) = (1, -0.0);
    let x = Vector::from(vec![(1, 0.0)]);
    only_on_the_cpu(x.map(f!(|v| if let ORIGIN = v { 1 } else { 0 })), &[1], "holds -0.0");
}
