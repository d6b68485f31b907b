//! Agreement with `scipy.ndimage` on the photographs in `$SKEL_TEST_DATA/images`.

use std::fs;
use std::path::Path;

use support::{backends, data, python};

use super::EDGES;
use crate::sandbox::{Sandbox, noise};

const PHOTOGRAPHS: [&str; 3] = ["camera.png", "chelsea.png", "coffee.png"];

/// An even, lopsided filter, which shows a wrong flip or centre.
const WEIGHTS: &str = "weights.txt";

#[derive(Clone, Copy)]
struct Case {
    filter: &'static str,
    edge: &'static str,
    tiling: Option<usize>,
    correlate: bool,
}

impl Case {
    fn tiled(edge: &'static str, tiling: usize) -> Self {
        Self { filter: WEIGHTS, edge, tiling: Some(tiling), correlate: tiling.is_multiple_of(2) }
    }
}

/// One run of Python judges all backends, so that it computes each reference once.
fn compare(photograph: &Path, cases: &[Case]) {
    let Some(mut python) = python("scipy, PIL") else { return };
    let sandbox = Sandbox::new();
    fs::copy(photograph, sandbox.path("in.png")).unwrap();
    let weights = noise([4, 5]).mapv(|byte| ((f64::from(byte) - 90.0) / 1500.0).to_string());
    let rows: Vec<_> = weights.outer_iter().map(|row| row.to_vec().join(" ")).collect();
    sandbox.write(WEIGHTS, rows.join("\n"));

    python.current_dir(sandbox.path(".")).args(["-c", include_str!("compare.py"), "in.png"]);
    for backend in backends() {
        let label = backend.to_string().replace(':', "-");
        for (index, &Case { filter, edge, tiling, correlate }) in cases.iter().enumerate() {
            let result = format!("{label}-case-{index}-tiling-{}.npy", tiling.unwrap_or(0));
            let tiling = tiling.map(|factor| format!(" --tiling {factor}")).unwrap_or_default();
            let (flag, operation) =
                if correlate { (" --correlate", "correlate") } else { ("", "convolve") };
            sandbox.run(&format!(
                "convolve in.png -o {result} --backend {backend} --filter {filter} \
                 --edge {edge}{tiling}{flag}"
            ));
            python.args([result.as_str(), filter, edge, operation]);
        }
    }
    let output = python.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{}:\n{said}", photograph.display());
}

#[test]
fn each_edge_mode_and_each_tiling_factor() {
    let Some(folder) = data("images") else { return };
    let cases: Vec<_> =
        EDGES.into_iter().cycle().zip(1..=16).map(|(e, t)| Case::tiled(e, t)).collect();
    // Any seven in a row hold every edge mode, and together these hold every factor.
    for (name, first) in PHOTOGRAPHS.into_iter().zip([0, 5, 9]) {
        compare(&folder.join(name), &cases[first..first + EDGES.len()]);
    }
}

#[test]
fn the_named_filters() {
    let Some(folder) = data("images") else { return };
    let cases = [
        ("gaussian:2", "nearest"),
        ("gaussian:0.9", "constant:40"),
        ("box:5", "reflect"),
        ("box:6", "valid"),
        ("sobel", "mirror"),
    ];
    let cases = cases.map(|(filter, edge)| Case { filter, edge, tiling: None, correlate: false });
    for name in PHOTOGRAPHS {
        compare(&folder.join(name), &cases);
    }
}

#[test]
#[ignore = "compiles about a hundred kernels for each device"]
fn every_edge_mode_with_every_tiling_factor() {
    let Some(folder) = data("images") else { return };
    for edge in EDGES {
        let cases: Vec<_> = (1..=16).map(|tiling| Case::tiled(edge, tiling)).collect();
        for name in PHOTOGRAPHS {
            compare(&folder.join(name), &cases);
        }
    }
}
