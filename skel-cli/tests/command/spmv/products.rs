//! `skel spmv` gives the right products.

use std::fs;

use ndarray::{Array2, array};
use skel::Complex;
use support::{backends, data, seeded};

use super::{SPMV, gzip};
use crate::sandbox::Sandbox;

/// `[[1.5, 0, -2], [0, 0, 0], [0, 30, 4]]`
const PLAIN: &str =
    "%%MatrixMarket matrix coordinate real general\n3 3 4\n3 3 4\n1 1 1.5\n3 2 30\n1 3 -2\n";
const PRODUCT: &str = "-4.5\n0.0\n72.0\n";

fn product(matrix: impl AsRef<[u8]>, x: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::new().with("a.mtx", matrix).with("x.txt", x);
    sandbox.run(SPMV);
    sandbox.text("y.txt")
}

fn numbers(text: &str) -> Vec<Vec<f64>> {
    text.lines().map(|line| line.split(' ').map(|word| word.parse().unwrap()).collect()).collect()
}

/// `sum |a x|` of each row of a well-formed file, against which the row's error is measured.
fn row_scales(matrix: &str, x: impl Fn(usize) -> f64) -> (Vec<f64>, usize) {
    let banner = matrix.lines().next().unwrap().to_lowercase();
    let data =
        matrix.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%'));
    let mut lines = data.map(|line| -> Vec<f64> {
        line.split_whitespace().map(|word| word.parse().unwrap()).collect()
    });
    let size = lines.next().unwrap();
    let (rows, columns) = (size[0] as usize, size[1] as usize);
    let (general, skew) = (banner.contains("general"), banner.contains("skew"));
    let top = |column| if general { 0 } else { column + usize::from(skew) };
    let mut places = (0..columns).flat_map(|j| (top(j)..rows).map(move |i| (i, j)));
    let mut scales = vec![0.0; rows];
    for line in lines {
        let ((i, j), parts) = if banner.contains("array") {
            (places.next().unwrap(), &line[..])
        } else {
            ((line[0] as usize - 1, line[1] as usize - 1), &line[2..])
        };
        let magnitude = parts.iter().copied().reduce(f64::hypot).map_or(1.0, f64::abs);
        scales[i] += magnitude * x(j);
        if !general && i != j {
            scales[j] += magnitude * x(i);
        }
    }
    (scales, columns)
}

#[test]
fn public_matrices_give_their_recorded_products() {
    let Some(folder) = data("cudpp/matrices") else { return };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some("mtx".as_ref())).collect();
    assert_eq!(paths.len(), 31);

    let sandbox = Sandbox::new();
    let x = |i: usize| (i * 37 % 101) as f64 / 101.0 + 0.5;
    for path in paths {
        let matrix = fs::read_to_string(&path).unwrap();
        let recorded = numbers(&fs::read_to_string(path.with_extension("y.txt")).unwrap());
        let (scales, columns) = row_scales(&matrix, x);
        sandbox.write("a.mtx", matrix);
        sandbox.write("x.txt", (0..columns).map(|i| x(i).to_string() + "\n").collect::<String>());
        for backend in backends() {
            sandbox.run(&format!("{SPMV} --backend {backend}"));
            let y = numbers(&sandbox.text("y.txt"));
            assert_eq!(y.len(), recorded.len(), "{path:?} on {backend}");
            for (row, (got, want)) in y.iter().zip(&recorded).enumerate() {
                let close = |(a, b): (&f64, &f64)| {
                    a == b || b.is_finite() && (a - b).abs() <= 1e-12 * scales[row]
                };
                assert!(
                    got.len() == want.len() && got.iter().zip(want).all(close),
                    "{path:?} on {backend}, row {row}: {got:?} for {want:?}"
                );
            }
        }
    }
}

/// A file of the given form, and the matrix that it stands for.
fn sample(layout: &str, field: &str, symmetry: &str) -> (String, Array2<Complex<f64>>) {
    let rows = if symmetry == "general" { 4 } else { 3 };
    let mut dense = Array2::zeros([rows, 3]);
    let mut lines = Vec::new();
    for (j, i) in (0..3).flat_map(|j| (0..rows).map(move |i| (j, i))) {
        let implied = symmetry != "general" && (i < j || i == j && symmetry == "skew-symmetric");
        if implied || layout == "coordinate" && (i, j) == (2, 0) {
            continue;
        }
        let re = (4 * j + i) as f64 - 3.0;
        let im = (i as f64 - j as f64) / 4.0;
        let (value, text) = match field {
            "pattern" => (Complex::ONE, String::new()),
            "integer" => (re.into(), re.to_string()),
            "complex" => (Complex::new(re, im), format!("{re} {im}")),
            _ => ((re / 8.0).into(), (re / 8.0).to_string()),
        };
        match symmetry {
            "symmetric" => dense[[j, i]] = value,
            "skew-symmetric" => dense[[j, i]] = -value,
            "hermitian" => dense[[j, i]] = value.conj(),
            _ => {}
        }
        dense[[i, j]] = value;
        lines.push(if layout == "array" { text } else { format!("{} {} {text}", i + 1, j + 1) });
    }
    let count = if layout == "array" { String::new() } else { lines.len().to_string() };
    let banner = format!("%%MatrixMarket matrix {layout} {field} {symmetry}");
    (format!("{banner}\n{rows} 3 {count}\n{}\n", lines.join("\n")), dense)
}

#[test]
fn every_header_form_with_a_real_and_a_complex_vector() {
    let real = array![1.0, -16.0, 256.0].mapv(Complex::from);
    let complex = &real + array![2.0, 0.5, -7.0].mapv(|im| Complex::new(0.0, im));
    let vectors = [("1\n-16\n256\n", real), ("re im\n1 2\n-16 0.5\n256 -7\n", complex)];
    for layout in ["coordinate", "array"] {
        let fields = ["real", "double", "integer", "complex", "pattern"];
        for field in fields.into_iter().filter(|&field| (layout, field) != ("array", "pattern")) {
            for symmetry in ["general", "symmetric", "skew-symmetric", "hermitian"] {
                let (file, dense) = sample(layout, field, symmetry);
                for (text, x) in &vectors {
                    let width = if field == "complex" || text.contains(' ') { 2 } else { 1 };
                    let parts = |y: Complex<f64>| [y.re, y.im][..width].to_vec();
                    let expected: Vec<_> = dense.dot(x).into_iter().map(parts).collect();
                    assert_eq!(numbers(&product(&file, text)), expected, "{file}{text}");
                }
            }
        }
    }
}

#[test]
fn every_spelling_of_a_matrix_gives_the_same_product() {
    let utf16 = format!("\u{FEFF}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        PLAIN.to_uppercase(),
        PLAIN.trim_end().to_owned(),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(' ', " \t"),
        PLAIN.replace('\n', "\n\n  % 1 1 1\n "),
        PLAIN.replace("1.5", "1.5 % a note"),
        PLAIN.replace("1.5", "+.15D+01").replace("30", "0.3+002"),
        PLAIN.replacen("3 3 4", "3 3 5", 1).replace("30", "10\n3 2 20"),
        format!("\u{FEFF}{}", PLAIN.replace('\n', "\r\n")),
    ];
    let latin1 = [PLAIN.as_bytes(), b"% Gau\xDF"].concat();
    for file in texts.map(String::into_bytes).into_iter().chain([utf16, latin1, gzip(PLAIN)]) {
        assert_eq!(product(&file, "1\n2\n3\n"), PRODUCT, "{}", file.escape_ascii());
    }
}

#[test]
fn the_upper_triangle_and_empty_shapes_are_read() {
    let banner = "%%MatrixMarket matrix coordinate real";
    for (rest, x, y) in [
        ("skew-symmetric\n2 2 2\n1 2 3\n2 2 0", "1\n2", "6.0\n-3.0\n"),
        ("general\n0 2 0", "1\n2", ""),
        ("general\n2 0 0", "", "0.0\n0.0\n"),
    ] {
        assert_eq!(product(format!("{banner} {rest}"), x), y, "{rest}");
    }
}

#[test]
fn output_reads_back_exactly() {
    let mut x = seeded(4, 200, f64::from_bits);
    x.retain(|value| !value.is_nan());
    x.extend([f64::MAX, 5e-324, 0.1, f64::NEG_INFINITY]);
    let len = x.len();
    let diagonal: String = (1..=len).map(|i| format!("{i} {i}\n")).collect();
    let identity =
        format!("%%MatrixMarket matrix coordinate pattern general\n{len} {len} {len}\n{diagonal}");
    let text = x.iter().map(|value| format!("{value:.20e}")).collect::<Vec<_>>().join("\n");
    let y = product(&identity, text);
    assert_eq!(numbers(&y).concat(), x);
    assert_eq!(product(&identity, &y), y);
}
