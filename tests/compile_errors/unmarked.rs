use skel::prelude::*;

#[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
struct Metres(f32);

impl Metres {
    fn new(length: f32) -> Self {
        Self(length)
    }

    fn in_feet(self) -> f32 {
        self.0 / 0.3048
    }
}

impl std::ops::Add for Metres {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

fn twice(v: f32) -> f32 {
    2.0 * v
}

fn calls(x: &Vector<f32>, lengths: &Vector<Metres>) {
    let _ = x.map(f!(twice));
    let _ = x.map(f!(|v| Metres::new(v)));
    let _ = lengths.map(f!(|m| m.in_feet()));
    let _ = lengths.map(f!(|m| m + m));
    let _ = lengths.map(f!(|m| m < Metres(0.0)));
}

fn main() {}
