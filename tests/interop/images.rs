//! Conversions with `image`.

use image::{GrayImage, ImageBuffer, Luma, Rgb, RgbImage, RgbaImage};
use skel::ErrorKind::Shape;
use skel::Result;
use skel::prelude::*;

use crate::{assert_error, assert_spoilt, backends, spoilt};

fn photo() -> RgbImage {
    RgbImage::from_fn(5, 2, |x, y| Rgb([x as u8, y as u8, 9]))
}

#[test]
fn a_picture_keeps_its_allocation() -> Result<()> {
    let theirs = photo();
    let address = theirs.as_ptr();
    let pixels = Matrix::from(theirs);
    assert_eq!((pixels.shape(), pixels.read()?[8]), ([2, 5], [3, 1, 9]));
    assert_eq!(ImageBuffer::<Rgb<u8>, &[u8]>::try_from(&pixels)?.as_ptr(), address);

    let samples = Tensor3::from(RgbImage::try_from(pixels)?);
    assert_eq!(samples.shape(), [2, 5, 3]);
    let back = RgbImage::try_from(samples)?;
    assert_eq!((back.as_ptr(), back), (address, photo()));
    Ok(())
}

#[test]
fn a_container_may_be_longer_than_its_picture() -> Result<()> {
    let theirs = RgbImage::from_raw(2, 1, (0..10).collect()).unwrap();
    assert_eq!(View::<_, 2>::from(&theirs).shape()?, [1, 2]);
    assert_eq!(Matrix::from(theirs).into_vec()?, [[0, 1, 2], [3, 4, 5]]);
    assert_eq!(Matrix::from(RgbImage::new(0, 4)).shape(), [4, 0]);
    Ok(())
}

#[test]
fn a_borrowed_picture_runs_as_pixels_or_as_channels() -> Result<()> {
    let theirs = photo();
    let red = GrayImage::from_fn(5, 2, |x, _| Luma([x as u8]));
    for backend in backends() {
        let pixels = View::<[u8; 3], 2>::from(&theirs).map(f!(|pixel| pixel[0]));
        assert_eq!(GrayImage::try_from(pixels.run(&backend)?)?, red, "{backend}");
        let channel = View::<u8, 3>::from(&theirs).index_axis(2, 0);
        assert_eq!(channel.run(&backend)?, Matrix::from(red.clone()), "{backend}");
    }
    Ok(())
}

#[test]
fn what_is_no_picture_is_an_error() -> Result<()> {
    assert_error(RgbaImage::try_from(Tensor3::from(photo())), Shape, "4], not [2, 5, 3]");
    assert_error(GrayImage::try_from(Matrix::full([1 << 32, 0], 0)?), Shape, "too large");
    for backend in backends() {
        let row = spoilt(&backend).reshape([1, 3])?;
        assert_spoilt(ImageBuffer::<Luma<f32>, Vec<_>>::try_from(row));
    }
    Ok(())
}
