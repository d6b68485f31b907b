use skel::prelude::*;

fn operator(x: &Vector<f32>) {
    let _ = x.map(|v| v * 2.0);
}

fn literal_first(x: &Vector<f32>) {
    let _ = x.map(|v| 2.0 * v);
}

fn method(x: &Vector<f32>) {
    let _ = x.map(|v| v.sqrt());
}

fn window(x: &Vector<f32>) {
    let _ = x.map_overlap([1], Edge::Clamp, |w| w[1] - w[-1]);
}

fn two_arguments(x: &Vector<f32>) {
    let _ = x.reduce(0.0, |a, b| a + b);
}

fn pattern(x: &Vector<f32>) {
    let _ = x.zip(x).map(|(a, b)| a * b);
}

fn main() {}
