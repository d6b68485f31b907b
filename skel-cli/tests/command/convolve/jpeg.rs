//! A JPEG that lost or gained bytes is refused, and an untidy one is not.

use super::filtered;
use crate::sandbox::Sandbox;

/// One picture in two codings. See `fixtures/make.sh`.
const FILES: [&[u8]; 2] =
    [include_bytes!("fixtures/progressive.jpg"), include_bytes!("fixtures/restarts.jpg")];

#[test]
fn every_spelling_gives_the_same_pixels() {
    let sandbox = Sandbox::new();
    let pixels = |bytes: &[u8]| {
        sandbox.write("in.jpg", bytes);
        filtered::<f32>(&sandbox, "in.jpg --filter box:1")
    };
    let expected = pixels(FILES[0]);
    assert_eq!(expected.shape(), [53, 75, 3]);
    for file in FILES {
        // After the JFIF header, before the last marker, and after it.
        for at in [20, file.len() - 2, file.len()] {
            for padding in [[0; 5], [0xFF; 5]] {
                let padded = [&file[..at], &padding, &file[at..]].concat();
                assert_eq!(pixels(&padded), expected, "{at}");
            }
        }
    }
}

#[test]
fn damage_within_the_scans_is_refused() {
    let sandbox = Sandbox::new();
    for file in FILES {
        for at in (500..file.len() - 200).step_by(250) {
            let (front, back) = file.split_at(at);
            for rest in [&back[200..], &file[at - 200..], &[0xFF, 0xD9], &[]] {
                sandbox.write("in.jpg", [front, rest].concat());
                sandbox.refuse("convolve in.jpg -o out.npy --filter box:1", &["in.jpg"]);
            }
        }
    }
}
