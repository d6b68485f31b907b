use skel::prelude::*;

fn writes(x: &Vector<usize>, total: usize, counts: Vector<u32>) {
    let _ = x.map(f!(|v| total += v));
    let _ = x.map(f!(|v| counts[v] = 1));
}

#[derive(Clone, Copy)]
struct Settings {
    gain: f32,
}

fn no_element(x: &Vector<f32>, settings: Settings) {
    let _ = x.map(f!(|v| {
        let Settings { gain } = settings;
        gain * v
    }));
}

#[allow(non_snake_case)]
fn capitalised(x: &Vector<f32>, K: f32) {
    let _ = x.map(f!(|v| K * v));
}

fn escaping_window(x: &Vector<f32>) {
    let _ = x.map_overlap([1], Edge::Clamp, f!(|w| w));
}

fn row_sums_that_have_not_run(m: &Matrix<f32>) {
    let sums = m.sum().along(1);
    let _ = indices(2).map(f!(|row| sums[row]));
}

fn main() {}
