//! What goes in comes out: channels, depth, orientation and element types.

use std::fs::File;

use half::f16;
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{
    ColorType, DynamicImage, GrayImage, ImageBuffer, ImageDecoder, ImageEncoder, ImageReader, Luma,
    Rgba, RgbaImage,
};
use ndarray::{Axis, array, s};

use super::filtered;
use crate::sandbox::{Sandbox, noise, npy, npy_with};

#[test]
fn png_keeps_its_channels_and_depth() {
    let sandbox = Sandbox::new();
    let samples = noise([6, 7, 4]).iter().map(|&byte| u16::from(byte) * 251).collect();
    let full = DynamicImage::ImageRgba16(ImageBuffer::from_raw(7, 6, samples).unwrap());
    let images: [DynamicImage; 8] = [
        full.to_luma8().into(),
        full.to_luma_alpha8().into(),
        full.to_rgb8().into(),
        full.to_rgba8().into(),
        full.to_luma16().into(),
        full.to_luma_alpha16().into(),
        full.to_rgb16().into(),
        full,
    ];
    for image in images {
        image.save(sandbox.path("in.png")).unwrap();
        let stderr = sandbox.run("convolve in.png -o out.PNG --filter box:1");
        assert_eq!(image::open(sandbox.path("out.PNG")).unwrap(), image);
        assert!(!stderr.contains("warning"), "{stderr}");
    }
}

#[test]
fn alpha_is_copied_and_stays_under_its_pixels() {
    let sandbox = Sandbox::new();
    let pixels = noise([6, 7, 4]);
    let image = RgbaImage::from_raw(7, 6, pixels.iter().copied().collect()).unwrap();
    image.save(sandbox.path("in.png")).unwrap();
    // Doubles the pixel under the centre of an even filter.
    sandbox.write("double.txt", "0 0 0 0\n0 0 2 0\n");

    for (flag, kept) in [("", s![..5, 1..5, ..]), (" --correlate", s![1.., 2..6, ..])] {
        sandbox.run(&format!("convolve in.png -o out.npy --filter double.txt --edge valid{flag}"));
        let expected = pixels.slice(kept).mapv(f32::from) * array![2.0, 2.0, 2.0, 1.0];
        assert_eq!(sandbox.load::<f32>("out.npy"), expected.into_dyn(), "{flag}");
    }
}

#[test]
fn images_are_rounded_and_clamped_with_a_warning_and_arrays_are_not() {
    let sandbox = Sandbox::new();
    let values = array![[-3.0_f32, -0.25, 1.25, 1.75, 255.25, 300.0]];
    sandbox.save("in.npy", &values);

    let stderr = sandbox.run("convolve in.npy -o out.png --filter box:1");
    assert!(stderr.contains("warning: 2 of 6 values were clipped"), "{stderr}");
    assert_eq!(image::open(sandbox.path("out.png")).unwrap().as_bytes(), [0, 0, 1, 2, 255, 255]);

    assert!(!sandbox.run("convolve in.npy -o out.npy --filter box:1").contains("warning"));
    assert_eq!(sandbox.load::<f32>("out.npy"), values.into_dyn());
}

#[test]
fn jpeg_takes_sixteen_bits_and_opaque_alpha() {
    let sandbox = Sandbox::new();
    let grey = 100 * 257;
    let image = ImageBuffer::from_pixel(8, 8, Rgba([grey, grey, grey, u16::MAX]));
    image.save(sandbox.path("in.png")).unwrap();
    sandbox.run("convolve in.png -o out.jpg --filter box:3");
    let result = image::open(sandbox.path("out.jpg")).unwrap();
    assert_eq!(result.color(), ColorType::Rgb8);
    assert!(result.as_bytes().iter().all(|level| level.abs_diff(100) <= 1));
}

#[test]
fn jpeg_is_turned_upright() {
    let sandbox = Sandbox::new();
    // One tag: orientation (0x0112) is 6, a quarter turn clockwise.
    let exif = b"MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut encoder = JpegEncoder::new(File::create(sandbox.path("in.jpg")).unwrap());
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    let bright_left = GrayImage::from_fn(16, 8, |x, _| Luma([if x < 8 { 200 } else { 0 }]));
    bright_left.write_with_encoder(encoder).unwrap();

    let result = filtered::<f32>(&sandbox, "in.jpg --filter box:1");
    assert_eq!(result.shape(), [16, 8]);
    assert!(result[[0, 4]] > 190.0 && result[[15, 4]] < 10.0);
}

#[test]
fn the_colour_profile_is_kept() {
    let sandbox = Sandbox::new();
    let profile = [&[0; 16][..], b"GRAY", &[7; 112]].concat();
    let mut encoder = PngEncoder::new(File::create(sandbox.path("in.png")).unwrap());
    encoder.set_icc_profile(profile.clone()).unwrap();
    GrayImage::new(4, 4).write_with_encoder(encoder).unwrap();
    for name in ["out.png", "out.jpg"] {
        sandbox.run(&format!("convolve in.png -o {name} --filter box:1"));
        let mut decoder = ImageReader::open(sandbox.path(name)).unwrap().into_decoder().unwrap();
        assert_eq!(decoder.icc_profile().unwrap().as_ref(), Some(&profile), "{name}");
    }
}

#[test]
fn npy_takes_every_real_dtype_in_either_byte_order() {
    let sandbox = Sandbox::new();
    let cases: [(&str, &[u8], f64); 12] = [
        ("b1", &[1], 1.0),
        ("u1", &[200], 200.0),
        ("i1", &(-5_i8).to_le_bytes(), -5.0),
        ("u2", &60_000_u16.to_le_bytes(), 60_000.0),
        ("i2", &(-300_i16).to_le_bytes(), -300.0),
        ("f2", &f16::from_f32(1.5).to_le_bytes(), 1.5),
        ("f4", &0.25_f32.to_le_bytes(), 0.25),
        ("u4", &4_000_000_001_u32.to_le_bytes(), 4_000_000_001.0),
        ("i4", &(-16_777_217_i32).to_le_bytes(), -16_777_217.0),
        ("u8", &(1_u64 << 63).to_le_bytes(), (1_u64 << 63) as f64),
        ("i8", &(-5_000_000_001_i64).to_le_bytes(), -5_000_000_001.0),
        ("f8", &0.1_f64.to_le_bytes(), 0.1),
    ];
    for (dtype, little, value) in cases {
        let big: Vec<u8> = little.iter().rev().copied().collect();
        for (order, bytes) in [('<', little), ('>', &big)] {
            sandbox.write("in.npy", npy(&format!("{order}{dtype}"), "(1,)", bytes));
            let result = match dtype {
                "u4" | "i4" | "u8" | "i8" | "f8" => {
                    filtered::<f64>(&sandbox, "in.npy --filter box:1")
                }
                _ => filtered::<f32>(&sandbox, "in.npy --filter box:1").mapv(f64::from),
            };
            assert_eq!(result, array![value].into_dyn(), "{order}{dtype}");
        }
    }
}

#[test]
fn npy_headers_are_read_as_any_writer_spells_them() {
    let sandbox = Sandbox::new();
    for header in [
        "{'descr': '|u1', 'fortran_order': False, 'shape': (2L, 3L), }    \n",
        r#"{"shape":(2,3,),"fortran_order":False,"descr":"u1"}"#,
    ] {
        sandbox.write("in.npy", npy_with(header, &[1, 2, 3, 4, 5, 6]));
        let expected = array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].into_dyn();
        assert_eq!(filtered::<f32>(&sandbox, "in.npy --filter box:1"), expected, "{header}");
    }
}

#[test]
fn fortran_order_is_the_same_array() {
    let sandbox = Sandbox::new();
    sandbox.save("filter.npy", &array![[0_i64, 0, 0], [0, 0, 0], [0, 1, 0]].reversed_axes());
    for shape in [vec![5, 4], vec![3, 5, 4]] {
        let input = noise(shape).reversed_axes();
        sandbox.save("in.npy", &input);
        sandbox.run("convolve in.npy -o out.npy --filter filter.npy --edge wrap");
        let one_to_the_right = input.select(Axis(1), &[4, 0, 1, 2, 3]);
        assert_eq!(sandbox.load::<f32>("out.npy"), one_to_the_right.mapv(f32::from));
    }
}

#[test]
fn a_signal_takes_a_row_or_a_column_of_weights() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", &array![1.0, 2.0, 3.0, 4.0]);
    sandbox.write("row.txt", "1 10\n");
    sandbox.write("column.txt", "1\n10\n");
    sandbox.save("vector.npy", &array![1_u8, 10]);
    for filter in ["row.txt", "column.txt", "vector.npy"] {
        sandbox.run(&format!("convolve in.npy -o out.npy --filter {filter} --edge constant"));
        assert_eq!(sandbox.load::<f64>("out.npy"), array![12.0, 23.0, 34.0, 40.0].into_dyn());
    }
}

#[test]
fn numbering_is_never_taken_for_weights() {
    let sandbox = Sandbox::new();
    sandbox.save("dot.npy", &array![[0, 0, 0], [0, 1, 0], [0, 0, 0]]);
    let convolve = "convolve dot.npy -o out.npy --filter weights --edge constant";
    for (text, flags) in [
        ("0 1 2\n1 5 6\n2 7 8\n", ""),
        (",a,b,c\n0,0,1,2\n1,1,5,6\n2,2,7,8\n", ""),
        (",0,1,2\n0,0,1,2\n1,1,5,6\n2,2,7,8\n", ""),
        ("0,1,2\n0,1,2\n1,5,6\n2,7,8\n", "--heading yes --row-labels no"),
        ("0,1,2\n1,5,6\n2,7,8\n", "--heading no --row-labels no"),
        ("1 0 1 2\n2 1 5 6\n3 2 7 8\n", "--row-labels yes"),
    ] {
        sandbox.write("weights", text);
        if let Some(first) = flags.split_whitespace().next() {
            sandbox.refuse(convolve, &["may be values", first]);
        }
        assert!(!sandbox.run(&format!("{convolve} {flags}")).contains("warning"));
        let expected = array![[0.0, 1.0, 2.0], [1.0, 5.0, 6.0], [2.0, 7.0, 8.0]];
        assert_eq!(sandbox.load::<f64>("out.npy"), expected.into_dyn(), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_links_and_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new();
    let mode = |name| fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777;
    sandbox.save("in.npy", &array![1.0]);
    sandbox.run("convolve in.npy -o out.npy --filter box:1");
    assert_eq!(mode("out.npy"), mode("in.npy"));

    fs::set_permissions(sandbox.path("out.npy"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("out.npy", sandbox.path("link.npy")).unwrap();
    sandbox.run("convolve link.npy -o link.npy --filter sobel");
    assert!(sandbox.path("link.npy").is_symlink());
    assert_eq!(mode("out.npy"), 0o640);
    assert_eq!(sandbox.load::<f64>("out.npy"), array![0.0].into_dyn());
}

#[test]
fn a_box_keeps_a_flat_level() {
    let sandbox = Sandbox::new();
    let ones = ndarray::Array2::<f64>::ones([9, 11]);
    sandbox.save("in.npy", &ones);
    assert_eq!(filtered::<f64>(&sandbox, "in.npy --filter box:6"), ones.into_dyn());
}
