//! The vector of `skel spmv` gives the clean file's product, or else an error that names the cause.

use ndarray::{ShapeBuilder, array};
use skel::Complex;

use super::{SPMV, gzip};
use crate::sandbox::{Sandbox, npy};

const REAL: &str = "1.5\n-2.0\n3.0\n";
const COMPLEX: &str = "1.5 4.0\n-2.0 5.0\n3.0 6.0\n";

/// A folder whose matrix is the identity.
fn sandbox(field: &str) -> Sandbox {
    let one = if field == "complex" { "1 0" } else { "1" };
    let banner = format!("%%MatrixMarket matrix coordinate {field} general");
    Sandbox::new().with("a.mtx", format!("{banner}\n3 3 3\n1 1 {one}\n2 2 {one}\n3 3 {one}\n"))
}

#[track_caller]
fn assert_gives(sandbox: &Sandbox, x: impl AsRef<[u8]>, flags: &str, expected: &str) {
    sandbox.write("x.txt", &x);
    let report = sandbox.run(&format!("{SPMV} {flags}"));
    let y = sandbox.text("y.txt");
    assert!(
        y == expected && !report.contains("warning"),
        "{}: {y}{report}",
        x.as_ref().escape_ascii()
    );
}

#[test]
fn every_spelling_of_a_real_vector() {
    let sandbox = sandbox("real");
    for x in [
        "\u{FEFF}1.5\r\n-2\r\n3",
        "\n1.5\n\n-2\n3\n\n",
        "x\n1,50E+00\n-2,00E+00\n3,00E+00\n",
        "1.5\t\n-2d0\n .3E1\n",
        "1,5;\n-2;\n3;\n",
        "1.5, -2, 3\n",
        ",0\n0,1.5\n1,-2.0\n2,3.0\n",
        "\"x\"\n\"1\" 1.5\n\"2\" -2\n\"3\" 3\n",
        "# node value\n10 1.5\n20 -2\n30 3\n",
        "%%MatrixMarket matrix array real general\n%\n3 1\n1.5\n-2\n3\n",
        "%%MatrixMarket matrix coordinate real general\n1 3 4\n1 3 3\n1 2 -2\n1 1 1\n1 1 .5\n",
        "%%MatrixMarket vector coordinate real general\n3 3\n3 3\n2 -2\n1 1.5\n",
    ] {
        assert_gives(&sandbox, x, "", REAL);
    }
    assert_gives(&sandbox, gzip(REAL), "", REAL);
    let values = [1.5_f32, -2.0, 3.0].map(f32::to_le_bytes).concat();
    for shape in ["(3,)", "(3, 1)", "(1, 3)"] {
        assert_gives(&sandbox, npy("<f4", shape, &values), "", REAL);
    }
}

#[test]
fn every_spelling_of_a_complex_vector() {
    let real = sandbox("real");
    for x in [
        "Imag,Real\n4,1.5\n5,-2\n6,3\n",
        "# im re\n4 1.5\n5 -2\n6 3\n",
        ",Re(x),Im(x)\n0,1.5,4\n1,-2,5\n2,3,6\n",
        " (1.5e+00+4.0e+00j)\n (-2+5j)\n3+6i\n",
        "%%MatrixMarket matrix array complex general\n3 1\n1.5 4\n-2 5\n3 6\n",
    ] {
        assert_gives(&real, x, "", COMPLEX);
    }
    assert_gives(&sandbox("complex"), COMPLEX, "", COMPLEX);

    real.save(
        "x.npy",
        &array![(1.5, 4.0), (-2.0, 5.0), (3.0, 6.0)].mapv(|(re, im)| Complex::new(re, im)),
    );
    assert_gives(&real, real.read("x.npy"), "", COMPLEX);
    let columns = vec![1.5, -2.0, 3.0, 4.0, 5.0, 6.0];
    real.save("x.npy", &ndarray::Array::from_shape_vec([3, 2].f(), columns).unwrap());
    assert_gives(&real, real.read("x.npy"), "--complex", COMPLEX);
}

#[test]
fn two_readings_need_a_flag() {
    let numbered = "0 1.5\n1 -2\n2 3\n";
    for (field, x, flag, expected) in [
        ("real", COMPLEX, "--complex", COMPLEX),
        ("real", numbered, "--row-labels yes", REAL),
        ("real", "id,x\n3,1.5\n1,-2\n2,3\n", "--row-labels yes", REAL),
        ("real", "0\n1.5\n-2.0\n3.0\n", "--heading yes", REAL),
        ("real", "1,5E0\n-2,0E0\n3,0E0\n", "--separator space --decimal comma", REAL),
        ("complex", numbered, "--row-labels no", "0.0 1.5\n1.0 -2.0\n2.0 3.0\n"),
        ("complex", &format!("# size phase\n{COMPLEX}"), "--complex", COMPLEX),
    ] {
        let sandbox = sandbox(field).with("x.txt", x);
        sandbox.refuse(SPMV, &["x.txt", " or ", flag]);
        assert_gives(&sandbox, x, flag, expected);
    }
}

#[test]
fn bad_vectors() {
    let sandbox = sandbox("real");
    for (x, cause) in [
        (&b"1\n2\n"[..], "has 2 values, but a.mtx has 3 columns"),
        (&b"1\n".repeat(200_000), "has over 100009 lines, but a.mtx has 3 columns"),
        (b"", "has 0 values, but a.mtx has 3 columns"),
        (b"1\ntwo\n3\n", "line 2, column 1: 'two'"),
        (b"1\n1e999\n3\n", "line 2, column 1: '1e999'"),
        (b"1\n1/0\n3\n", "line 2, column 1: '1/0'"),
        (b"1 2\n3\n", "line 2 has 1 values"),
        (b"1 2 3\n4 5 6\n", "one value a line"),
        (b"%%MatrixMarket matrix coordinate real general\n3 3 0\n", "it is 3 x 3"),
        (&npy("|u1", "(3, 2)", &[0; 6]), "it is 3 x 2"),
    ] {
        sandbox.write("x.txt", x);
        sandbox.refuse(SPMV, &["x.txt", cause]);
    }
    sandbox.refuse("spmv a.mtx --x absent.txt -o y.txt", &["absent.txt"]);
    sandbox.refuse("spmv a.mtx --x x.txt -o absent/y.txt", &["does not exist"]);
}

/// The limit leaves 32 MiB for the program, and 48 bytes for each value.
#[test]
#[cfg(target_os = "linux")]
fn memory_follows_the_values() {
    let len = 1 << 19;
    let matrix = format!("%%MatrixMarket matrix coordinate real general\n1 {len} 1\n1 {len} 2\n");
    let sandbox = Sandbox::new().with("a.mtx", matrix).with("x.txt", "1\n".repeat(len));
    let limit = format!("ulimit -d {}", (32 << 10) + 48 * len / 1024);
    assert!(sandbox.run_after(&limit, &format!("{SPMV} --backend cpu:1")).success());
    assert_eq!(sandbox.read("y.txt"), b"2.0\n");
}
