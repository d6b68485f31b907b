//! `skel spmv` names the file, the line and the cause, and keeps an earlier result.

use super::{SPMV, gzip};
use crate::sandbox::Sandbox;

const GOOD: &str = "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1\n";

fn sandbox() -> Sandbox {
    Sandbox::new().with("a.mtx", GOOD).with("x.txt", "1\n2\n").with("y.txt", "an earlier result")
}

#[test]
fn malformed_matrices() {
    let sandbox = sandbox();
    for (rest, line, cause) in [
        ("coordinate real\n2 2 0", 1, "expected the banner"),
        ("sparse real general\n2 2 0", 1, "format 'sparse'"),
        ("coordinate float general\n2 2 0", 1, "field 'float'"),
        ("coordinate real upper\n2 2 0", 1, "symmetry 'upper'"),
        ("array pattern general\n2 2", 1, "cannot be a pattern"),
        ("coordinate real general\n% no more\n", 2, "before the size line"),
        ("coordinate real general\n2 2", 2, "ROWS COLUMNS ENTRIES"),
        ("array real general\n2 2 4", 2, "'ROWS COLUMNS'"),
        ("coordinate real general\n-2 2 0", 2, "'-2' is not a count of rows"),
        ("coordinate real symmetric\n3 2 0", 2, "square, not 3 x 2"),
        ("coordinate real general\n2 2 99999999999999999999999", 2, "entries are too many"),
        ("coordinate real general\n2 4294967296 0", 2, "columns are too many"),
        ("coordinate real general\n2000000000 2 1\n1 1 1", 2, "rows are too many"),
        ("coordinate real symmetric\n2 2 3000000000", 2, "limit is 2147483647"),
        ("array real general\n4294967295 4294967295", 2, "entries are too many"),
        ("array real symmetric\n4294967295 4294967295", 2, "entries are too many"),
        ("coordinate real general\n4000000000 2 4000000000\n1 1 1", 3, "1 of the 4000000000"),
        ("array real general\n2 2\n1\n2\n3\n", 5, "3 of the 4 entries that line 2"),
        ("array real skew-symmetric\n2 2\n0\n1\n0", 4, "more entries than the 1"),
        ("coordinate real general\r\n2 2 1\r\n\r\n1 1 1\r\n2 2 1", 5, "more entries than the 1"),
        ("coordinate real general\n2 2 1\n0 1 1", 3, "row '0' is not a whole number from 1 to 2"),
        ("coordinate real general\n2 2 1\n1 3 1", 3, "column '3'"),
        ("coordinate real general\n2 2 1\n1.5 1 1", 3, "row '1.5'"),
        ("coordinate real general\n2 2 1\n1 1", 3, "'ROW COLUMN VALUE'"),
        ("coordinate real general\n2 2 1\n1 1 1 2", 3, "found '1 1 1 2'"),
        ("coordinate pattern general\n2 2 1\n1 1 5", 3, "'ROW COLUMN'"),
        ("coordinate complex general\n2 2 1\n1 1 5", 3, "REAL IMAGINARY"),
        ("coordinate real general\n2 2 1\n1 1 1,5", 3, "use a decimal point"),
        ("coordinate real general\n2 2 1\n1 1 1.5-2", 3, "'1.5-2' is not a number"),
        ("coordinate real general\n2 2 1\n1 1 1e999", 3, "'1e999'"),
        ("coordinate real general\n2 2 1\n1 1 50%", 3, "'50%'"),
        ("coordinate integer general\n2 2 1\n1 1 1.5", 3, "not an integer"),
        ("coordinate real skew-symmetric\n2 2 1\n1 1 1", 3, "must be zero"),
        ("coordinate complex hermitian\n2 2 1\n1 1 1 1", 3, "must be real"),
        ("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1", 4, "line 3 is below"),
    ] {
        sandbox.write("a.mtx", format!("%%MatrixMarket matrix {rest}"));
        sandbox.refuse(SPMV, &[&format!("a.mtx: line {line}: "), cause]);
    }
}

#[test]
fn files_that_are_no_matrix() {
    let sandbox = sandbox();
    let packed = gzip(GOOD);
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (b"2 2 1\n1 1 1\n", "line 1: expected the banner"),
        (b"PK\x03\x04\0\0", "not text"),
        (&vec![b'1'; 5 << 20], "line 1: it is longer"),
        (&packed[..packed.len() - 3], "end of file"),
    ] {
        sandbox.write("a.mtx", bytes);
        sandbox.refuse(SPMV, &["a.mtx", cause]);
    }
    sandbox.refuse("spmv absent.mtx --x x.txt -o y.txt", &["absent.mtx"]);
}
