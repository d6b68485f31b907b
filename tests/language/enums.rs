//! Enums with fields, in every layout that rustc has for them, and what `derive` gives a type.

use std::cmp::Ordering;

use skel::prelude::*;
use support::check;

use crate::compare::{only_on_the_cpu, square};

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
enum Shape {
    #[default]
    Point,
    Circle(f32),
    Block {
        sides: [u8; 3],
        depth: f64,
    },
    Ring {
        inner: f32,
        outer: f32,
    },
}

#[skel::func]
impl Shape {
    fn size(&self) -> f32 {
        match self {
            Self::Point => 0.0,
            Self::Circle(radius) | Self::Ring { outer: radius, .. } => radius * radius,
            Self::Block { sides: [0, ..], .. } => -1.0,
            Self::Block { sides, depth } => f32::from(sides[sides[0] as usize % 3]) * *depth as f32,
        }
    }

    fn grow(&mut self, by: u8) {
        match self {
            Self::Point => *self = Self::Circle(by.into()),
            Self::Circle(radius) => *radius += 1.0,
            Self::Block { sides, .. } => sides[usize::from(by) % 3] += by,
            Self::Ring { inner, outer } => std::mem::swap(inner, outer),
        }
    }
}

const SHAPES: [Shape; 6] = [
    Shape::Point,
    Shape::Circle(1.5),
    Shape::Circle(f32::NAN),
    Shape::Block { sides: [0, 2, 3], depth: 0.5 },
    Shape::Block { sides: [2, 4, 8], depth: -2.0 },
    Shape::Ring { inner: 1.5, outer: 3.0 },
];

#[test]
fn variants_are_matched_made_changed_and_compared() {
    let captured = SHAPES[4];
    agree!(square(&SHAPES), |(mut a, b): (Shape, Shape)| {
        let tests = [
            a == b,
            a != captured,
            matches!(b, Shape::Circle(r) if r > 1.0),
            b == Shape::default(),
        ];
        a.grow(b.size() as u8);
        (a, tests, a.size(), [SHAPES[3], captured][tests[0] as usize])
    });
}

/// Its tag hides in the `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum Niche {
    Short(u16),
    Long(u32, bool, u16),
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(i16)]
enum Numbered<T> {
    Low(T) = -300,
    High = 300,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
enum Foreign {
    Byte(u8),
    Wide(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum Only {
    Pair(u8, bool),
}

type Layouts = (
    Option<Niche>,
    Option<Option<bool>>,
    Option<(bool, Ordering, bool)>,
    Option<Option<f64>>,
    Option<Numbered<f32>>,
    Result<Foreign, i8>,
    Option<Only>,
    Option<()>,
);

#[skel::func]
fn layouts(n: u8) -> Layouts {
    let (odd, some) = (n % 2 == 1, n % 5 > 0);
    let niche =
        [Niche::Short(n.into()), Niche::Long(n.into(), odd, 7), Niche::Empty][n as usize % 3];
    (
        some.then_some(niche),
        some.then_some((n % 3 > 0).then_some(odd)),
        some.then_some((odd, n.cmp(&7), !odd)),
        some.then_some(odd.then_some(f64::from(n))),
        some.then_some(if odd { Numbered::Low(n.into()) } else { Numbered::High }),
        if some { Ok(if odd { Foreign::Byte(n) } else { Foreign::Wide(!0) }) } else { Err(-3) },
        some.then_some(Only::Pair(n, odd)),
        odd.then_some(()),
    )
}

#[test]
fn a_device_reads_and_writes_each_layout() {
    let inputs: Vec<_> = (0..30).map(|n| (n, layouts(n), layouts(n / 2))).collect();
    agree!(inputs, |(n, own, other): (u8, Layouts, Layouts)| {
        let made = layouts(n);
        let each = [
            own.0 == other.0,
            own.1 == other.1,
            own.2 == other.2,
            own.3 == other.3,
            own.5 == other.5,
        ];
        (made, made == own, each, own.1.unwrap_or(None).unwrap_or(true))
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Tally {
    sum: f32,
    best: Option<u32>,
}

impl Default for Tally {
    fn default() -> Self {
        Self { sum: 0.5, best: Some(9) }
    }
}

#[skel::func]
fn halved(tally: Tally) -> Option<Tally> {
    let half = tally.best?.checked_sub(1)? / 2;
    Some(Tally { best: Some(half), ..Default::default() })
}

#[test]
fn options_and_structs_have_stds_small_change() {
    let tallies = [None, Some(0), Some(19)].map(|best| Tally { sum: 2.0, best });
    agree!(tallies, |tally: Tally| {
        let half = halved(tally);
        (
            half,
            half == Some(Tally::default()),
            (0.0..2.0).contains(&tally.sum),
            (..=2.0).contains(&tally.sum),
        )
    });
}

#[test]
fn an_operator_folds_options() {
    let x: Vector<_> = (0..5000_u32).map(|n| (n % 7 == 3).then_some(n as f32)).collect();
    check("the last", x.reduce(None, f!(|a, b| b.or(a))), &[Some(4994.0)]);
}

#[derive(Clone, Copy, Element)]
struct Keyed {
    key: u32,
    _payload: f32,
}

impl PartialEq for Keyed {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

#[derive(Clone, Copy, Element)]
struct Degrees(u32);

impl PartialEq for Degrees {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 360 == other.0 % 360
    }
}

#[derive(Clone, Copy, Element)]
struct Ratio(u32, u32);

/// It panics on some values, which this test's data does not have.
impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.0 / self.1 == other.0 / other.1
    }
}

#[test]
fn a_device_refuses_an_equality_that_is_not_derived() {
    let keyed = Vector::from(vec![[1.0, 2.0].map(|_payload| Some(Keyed { key: 1, _payload }))]);
    let angles = Vector::from(vec![[Degrees(10), Degrees(370)]]);
    let ratios = Vector::from(vec![[Ratio(4, 2), Ratio(6, 3)]]);
    let cause = "is not the derived one";
    only_on_the_cpu(keyed.map(f!(|[a, b]| a == b)), &[true], cause);
    only_on_the_cpu(angles.map(f!(|[a, b]| a == b)), &[true], cause);
    only_on_the_cpu(ratios.map(f!(|[a, b]| a == b)), &[true], cause);
}
