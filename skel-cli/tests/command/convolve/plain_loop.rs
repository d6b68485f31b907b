//! Agreement with a plain loop, on every backend.

use ndarray::{Array2, Array3, array, s};
use support::backends;

use super::{EDGES, filtered};
use crate::sandbox::{Sandbox, noise};

/// Where position `at` of an extended axis lies inside it, unless a constant is there.
fn fold(mut at: isize, len: usize, edge: &str) -> Option<usize> {
    let last = len as isize - 1;
    while !(0..=last).contains(&at) {
        let (border, outward) = if at < 0 { (0, -1) } else { (last, 1) };
        at = match edge {
            "clamp" => border,
            "wrap" => at - outward * len as isize,
            "mirror" => 2 * border - at,
            "reflect" => 2 * border - at + outward,
            _ => return None,
        };
    }
    Some(at as usize)
}

fn reference(image: &Array3<u8>, filter: &Array2<f64>, edge: &str, flip: bool) -> Array3<f64> {
    let ((rows, cols, channels), (height, width)) = (image.dim(), filter.dim());
    let outside = edge.strip_prefix("constant:").map_or(0.0, |value| value.parse().unwrap());
    let filter = if flip { filter.slice(s![..;-1, ..;-1]) } else { filter.view() };
    let centre = |taps: usize| if flip { (taps - 1) / 2 } else { taps / 2 } as isize;
    let (shape, top, left) = match edge {
        "valid" => ([rows + 1 - height, cols + 1 - width, channels], 0, 0),
        _ => ([rows, cols, channels], centre(height), centre(width)),
    };
    Array3::from_shape_fn(shape, |(row, col, channel)| {
        let terms = filter.indexed_iter().map(|((i, j), weight)| {
            let row = fold((row + i) as isize - top, rows, edge);
            let col = fold((col + j) as isize - left, cols, edge);
            weight * row.zip(col).map_or(outside, |(row, col)| image[[row, col, channel]].into())
        });
        terms.sum()
    })
}

#[test]
fn a_table_of_weights_in_every_edge_mode() {
    let sandbox = Sandbox::new();
    let image = noise([37, 70, 2]);
    sandbox.save("in.npy", &image);
    // Uneven in every way, and exact in `f32`.
    let filter = array![[1.0, -2.0, 0.5, 4.0], [0.0, 3.0, -1.5, 2.0], [7.0, 0.25, 1.0, -6.0]];
    sandbox.write("filter.csv", "1;-2;0,5;4\r\n0;3;-1,5;2\r\n7;0,25;1;-6\r\n");

    for backend in backends() {
        for (index, edge) in EDGES.into_iter().enumerate() {
            let both = [("", true), (" --correlate", false)];
            // Each pair costs a device a kernel, and the comparison with SciPy has them all.
            let is_cpu = backend.to_string().starts_with("cpu");
            let flips = if is_cpu { &both[..] } else { &both[index % 2..][..1] };
            for &(flag, flip) in flips {
                let arguments =
                    format!("in.npy --backend {backend} --filter filter.csv --edge {edge}{flag}");
                let result = filtered::<f32>(&sandbox, &arguments).mapv(f64::from);
                assert_eq!(
                    result,
                    reference(&image, &filter, edge, flip).into_dyn(),
                    "{arguments}"
                );
            }
        }
    }
}

#[test]
fn the_named_filters() {
    let sandbox = Sandbox::new();
    // Fewer rows than the Gaussian has.
    let image = noise([7, 45, 1]);
    sandbox.save("in.npy", &image);
    let bell = Array2::from_shape_fn([11, 11], |(i, j)| {
        (-((i as f64 - 5.0).powi(2) + (j as f64 - 5.0).powi(2)) / (2.0 * 1.2 * 1.2)).exp()
    });
    let sobel = array![[-1.0, 0.0, 1.0], [-2.0, 0.0, 2.0], [-1.0, 0.0, 1.0]];
    let cases = [
        ("gaussian:1.2", &bell / bell.sum(), "reflect"),
        ("gaussian:0", array![[1.0]], "clamp"),
        ("box:4", Array2::from_elem([4, 4], 1.0 / 16.0), "constant:-7.5"),
        ("box:3", Array2::from_elem([3, 3], 1.0 / 9.0), "valid"),
        ("sobel --correlate", -&sobel, "mirror"),
        ("sobel", sobel, "mirror"),
    ];
    for backend in backends() {
        for (name, filter, edge) in &cases {
            let arguments = format!("in.npy --backend {backend} --filter {name} --edge {edge}");
            let result = filtered::<f32>(&sandbox, &arguments);
            let expected = reference(&image, filter, edge, false);
            assert_eq!(result.shape(), expected.shape(), "{arguments}");
            let close = |(&got, want): (&f32, f64)| (f64::from(got) - want).abs() < 2e-4;
            assert!(result.iter().zip(expected).all(close), "{arguments}");
        }
    }
}
