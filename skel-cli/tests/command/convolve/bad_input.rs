//! Bad input gives one line that names the cause, and leaves every file as it was.

use std::fs;

use image::{GrayImage, Rgba, RgbaImage};
use ndarray::array;

use crate::sandbox::{Sandbox, noise, npy, npy_with};

/// A folder with a good input, and earlier results to lose.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let pixels = noise([40, 50]).into_iter().collect();
    let image = GrayImage::from_raw(50, 40, pixels).unwrap();
    image.save(sandbox.path("in.png")).unwrap();
    image.save(sandbox.path("in.jpg")).unwrap();
    for name in ["out.png", "out.jpg", "out.npy"] {
        sandbox.write(name, "an earlier result");
    }
    sandbox
}

#[test]
fn a_huge_table_is_refused_unread() {
    let sandbox = sandbox();
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(3 << 30).unwrap();
    let arguments = format!("convolve in.png -o out.png --filter {}", huge.path().display());
    sandbox.refuse(&arguments, &["cannot read the filter", "more than 2 GiB"]);
}

#[test]
fn bad_options() {
    let sandbox = sandbox();
    for (options, cause) in [
        ("--filter sobel --tiling 17", "17"),
        ("--filter sobel --tiling 0", "1..=16"),
        ("--filter sobel --edge fold", "expected clamp"),
        ("--filter sobel --edge constant:x", "must be a number"),
        ("--filter sobel --edge constant:1e300", "too large"),
        ("--filter sobel --backend vulkan", "vulkan"),
        ("--filter sobel --backend cuda:99", "cuda"),
        ("--filter gaussian", "gaussian:SIGMA"),
        ("--filter gaussian:-1", "from 0 to 1000"),
        ("--filter gaussian:nan", "from 0 to 1000"),
        ("--filter gaussian:1e12", "from 0 to 1000"),
        ("--filter box:0", "from 1 to 10000"),
        ("--filter box:2.5", "whole number"),
        ("--filter box:99999999999", "from 1 to 10000"),
        ("--filter absent.txt", "no such file"),
        ("--filter box:41 --edge valid", "(41 x 41) is larger than the input (40 x 50)"),
        ("--correlate", "--filter"),
    ] {
        sandbox.refuse(&format!("convolve in.png -o out.png {options}"), &[cause]);
    }
}

#[test]
fn bad_inputs() {
    let sandbox = sandbox();
    let (png, jpeg) = (sandbox.read("in.png"), sandbox.read("in.jpg"));
    let mut huge_jpeg = jpeg.clone();
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    huge_jpeg[frame + 5..frame + 9].fill(0xEE);

    for (contents, cause) in [
        (Vec::new(), "is empty"),
        (b"GIF89a".to_vec(), "not a PNG, JPEG or .npy"),
        (png[..png.len() / 2].to_vec(), "does not decode"),
        (jpeg[..jpeg.len() - 100].to_vec(), "cut short"),
        (huge_jpeg, "claims 61166 x 61166 pixels"),
        (b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF{".to_vec(), "ends inside"),
        (npy("<f4", "(2,", &[0; 8]), "header is damaged"),
        (npy("<f4", "(3,)", &[0; 8]), "claims 3 values of 4 bytes, but 8"),
        (npy("<f4", "(1,)", &[0; 8]), "claims 1 values of 4 bytes, but 8"),
        (npy("<f8", "(1000000, 1000000)", &[0; 8]), "claims 1000000 x 1000000"),
        (npy("<f8", "(4294967296, 4294967296)", &[]), "claims 4294967296 x 4294967296"),
        (npy("<f4", "(0, 3)", &[]), "empty"),
        (npy("<f4", "()", &[0; 4]), "0 axes"),
        (npy("<f4", "(1, 1, 1, 1)", &[0; 4]), "4 axes"),
        (npy("<c8", "(1,)", &[0; 8]), "complex"),
        (npy("|O", "(1,)", &[0; 8]), "'O'"),
        (npy("<f4", &format!("{}1,{}", "(".repeat(40), ")".repeat(40)), &[0; 4]), "is damaged"),
        (npy_with(&format!("{{'descr': {}", "[('a', ".repeat(40)), &[]), "a record"),
    ] {
        sandbox.write("bad.file", contents);
        sandbox.refuse("convolve bad.file -o out.npy --filter sobel", &["bad.file", cause]);
    }
    sandbox.refuse("convolve absent.png -o out.npy --filter sobel", &["cannot read absent.png"]);
}

#[test]
fn bad_filter_files() {
    let sandbox = sandbox();
    for (contents, cause) in [
        (b"1 2 1\n2 4\n".to_vec(), "line 2 has 2 values"),
        (b"1 2 1\n2 ? 2\n".to_vec(), "line 2, column 2"),
        (sandbox.read("in.png"), "not text"),
        (
            b"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 1\n".to_vec(),
            "Matrix Market",
        ),
        (npy("<f4", "(1,)", &f32::NAN.to_le_bytes()), "NaN"),
        (npy("|u1", "(1, 1, 1)", &[1]), "3 axes"),
    ] {
        sandbox.write("weights", contents);
        sandbox.refuse("convolve in.png -o out.npy --filter weights", &["weights", cause]);
    }
    sandbox.save("signal.npy", &noise(9));
    sandbox.write("weights", "1 2\n3 4\n");
    sandbox.refuse("convolve signal.npy -o out.npy --filter weights", &["2 x 2", "one axis"]);
}

#[test]
fn the_output_is_checked_before_the_input_is_read() {
    let sandbox = sandbox();
    fs::create_dir(sandbox.path("folder.png")).unwrap();
    let mut permissions = fs::metadata(sandbox.path("out.png")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("out.png"), permissions).unwrap();

    for (output, cause) in [
        ("absent/out.png", "does not exist"),
        ("folder.png", "is a folder"),
        ("new.png/", "names a folder"),
        ("out.png", "read-only"),
        ("out.bmp", "must end in"),
    ] {
        sandbox.refuse(&format!("convolve none.png -o {output} --filter sobel"), &[output, cause]);
    }
}

#[test]
fn what_the_output_format_cannot_hold() {
    let sandbox = sandbox();
    RgbaImage::from_pixel(4, 4, Rgba([1, 2, 3, 4])).save(sandbox.path("alpha.png")).unwrap();
    sandbox.refuse("convolve alpha.png -o out.jpg --filter sobel", &["out.jpg", "alpha"]);
    sandbox.save("bands.npy", &noise([4, 4, 5]));
    sandbox.refuse("convolve bands.npy -o out.png --filter sobel", &["out.png", "not 5"]);

    // These two fail only while the result is being written.
    sandbox.save("nan.npy", &array![[1.0, f32::NAN]]);
    sandbox.refuse("convolve nan.npy -o out.png --filter box:1", &["out.png", "NaN"]);
    sandbox.save("wide.npy", &noise([1, 70_000]));
    sandbox.refuse("convolve wide.npy -o out.jpg --filter box:1", &["out.jpg"]);
}
