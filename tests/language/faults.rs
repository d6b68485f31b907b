//! What would panic in plain Rust is an error, after which the backend goes on.

use skel::ErrorKind;
use skel::prelude::*;
use support::{assert_fails, backends, check, check_fault};

use crate::compare::only_on_the_cpu;

#[test]
fn each_fault_names_its_cause_and_ends_every_loop() {
    let (table, empty) = (Vector::from(vec![1, 2, 3]), Vector::<i32>::from(vec![]));
    let function = f!(|(case, zero): (usize, i32)| {
        let (mut local, far) = ([1, 2], zero as usize + 1_000_000_000_000);
        match case {
            0 => return table[far],
            1 => return empty[zero as usize],
            2 => return local[far],
            3 => local[2] = 0,
            4 => return 1 / zero,
            5 => _ = 1 % zero,
            6 => return zero.saturating_div(zero),
            7 => return zero.wrapping_rem_euclid(zero),
            8 => return zero.clamp(1, zero),
            9 => return 1_f32.clamp(0.0, zero as f32 / 0.0) as i32,
            10 => return zero.ilog2() as i32,
            11 => return 5_i32.ilog(zero + 1) as i32,
            12 => return (zero - 4).isqrt(),
            13 => return zero.checked_div(zero).unwrap(),
            14 => local.swap(0, far),
            15 => for _ in (0..5).step_by(zero as usize) {},
            16 => {
                let mut at = 0;
                while table[at] != 0 {
                    at += 1;
                }
            }
            17 => {
                for i in 0..u64::MAX {
                    local[0] += table[i as usize];
                }
            }
            _ => {}
        }
        local[0]
    });
    let causes = [
        "index 1000000000000 is out of range for a length of 3",
        "index 0 is out of range for a length of 0",
        "index 1000000000000 is out of range for a length of 2",
        "index 2 is out of range for a length of 2",
        "division by zero",
        "division by zero",
        "division by zero",
        "division by zero",
        "`clamp`",
        "`clamp`",
        "0 is out of range for an integer logarithm",
        "1 is out of range for an integer logarithm",
        "-4 is out of range for an integer logarithm or root",
        "`unwrap`",
        "for a length of 2",
        "`step_by`",
        "index 3 is out of range",
        "index 3 is out of range",
    ];
    for backend in backends() {
        let run = |case| {
            let mut cases = vec![(causes.len(), 0); 1000];
            cases[777].0 = case;
            Vector::from(cases).map(function).run(&backend)?.into_vec()
        };
        for (case, cause) in causes.iter().enumerate() {
            assert_fails(format!("{backend}, case {case}"), run(case), ErrorKind::Fault, &[cause]);
            assert_eq!(run(causes.len()).unwrap(), [1; 1000], "{backend}");
        }
    }
}

#[test]
fn an_offset_past_the_radius_is_a_fault() {
    let x = Vector::from(vec![1, 2, 3]);
    let shifted = x.map_overlap([1], Edge::Clamp, f!(|w| w[-2]));
    check_fault(shifted, &["offset -2 is past the window's radius"]);
}

#[skel::func]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[skel::func]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[test]
fn mutual_recursion_is_refused_on_a_device() {
    let x = Vector::from(vec![3, 4]);
    only_on_the_cpu(x.map(f!(|n| is_even(n))), &[false, true], "is recursive");
    check("afterwards", x.map(f!(|n| n + 1)), &[4, 5]);
}

#[skel::func]
fn third(items: [u8; 2]) -> u8 {
    items[2]
}

#[test]
#[should_panic = "index 2 is out of range for a length of 2"]
fn outside_a_skeleton_a_fault_is_a_panic() {
    third([1, 2]);
}

#[test]
fn a_fault_names_its_line_and_its_message() {
    let (table, m) = (Vector::from(vec![1, 2, 3]), Matrix::from([[1, 2]]));
    let first_line = line!() + 3;
    let function = f!(|(case, minus): (usize, i8)| {
        match case {
            0 => table[minus],
            1 => table[minus as usize..].len() as i32,
            2 => table[..4].len() as i32,
            3 => m[-minus].iter().sum(),
            4 => 1 / (i32::from(minus) + 1),
            5 => i32::from(minus).clamp(1, 0),
            6 => table.iter().step_by(minus as usize + 1).sum(),
            7 => table.iter().copied().find(|&v| v > 3).unwrap(),
            8 => table.get(3).copied().expect("a fourth item"),
            9 => unreachable!("the \"ninth\" case */ {minus}"),
            10 => *table.iter().max_by_key(|&&v| table[v]).unwrap_or(&0),
            11 => {
                for _ in (0..=3).rev().step_by(minus as usize + 1) {}
                0
            }
            _ => {
                assert!(minus > 0 || case > 12);
                assert_ne!(case, 13, "not thirteen");
                0
            }
        }
    });
    let faults = [
        (0, "index -1 is out of range for a length of 3"),
        (1, "a slice starts at -1, past its end at 3"),
        (2, "a slice ends at 4, past a length of 3"),
        (3, "index 1 is out of range for a length of 1"),
        (4, "integer division by zero in a user function"),
        (5, "`clamp` got a minimum above its maximum, or a NaN"),
        (6, "`step_by` got a step of zero"),
        (7, "`unwrap` got no value in a user function"),
        (8, "a fourth item"),
        (9, "entered unreachable code: the \"ninth\" case */ {minus}"),
        (10, "index 3 is out of range for a length of 3"),
        (12, "`step_by` got a step of zero"),
        (16, "assertion failed: assert!(minus > 0 || case > 12)"),
        (17, "not thirteen"),
    ];
    for backend in backends() {
        let run = |case| Vector::from(vec![(case, -1)]).map(function).run(&backend)?.into_vec();
        for (case, (line, message)) in faults.into_iter().enumerate() {
            let expected = format!("{message}, at {}:{}", file!(), first_line + line);
            assert_eq!(run(case).unwrap_err().to_string(), expected, "{backend}");
        }
        assert_eq!(run(faults.len()).unwrap(), [0], "{backend}");
    }
}
