//! Decodes PNG and JPEG.

use std::io::Cursor;

use anyhow::{Result, anyhow, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use ndarray::ArrayD;

use super::{Raster, Storage, jpeg};
use crate::memory;
use crate::npy::Floats;

/// No file is denser: deflate shrinks 1032 to 1 at best, and a PNG packs 8 pixels a byte at most.
const MOST_PIXELS_PER_BYTE: u64 = 1032 * 8;

/// Decodes an image and turns it upright, as its EXIF orientation says.
pub fn image(bytes: &[u8]) -> Result<Raster> {
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
        _ => bail!("it is not a PNG, JPEG or .npy file"),
    };
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    check_size(&decoder, bytes.len())?;
    let orientation = decoder.orientation().map_err(damaged)?;
    // CMYK is decoded to RGB, which its profile no longer describes.
    let describes_pixels = |icc: &Vec<u8>| matches!(icc.get(16..20), Some(b"RGB " | b"GRAY"));
    let icc_profile = decoder.icc_profile().map_err(damaged)?.filter(describes_pixels);
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    if format == ImageFormat::Jpeg {
        jpeg::check(bytes, [image.width() as usize, image.height() as usize])?;
    }
    image.apply_orientation(orientation);

    let color = image.color();
    let mut shape = vec![image.height() as usize, image.width() as usize];
    shape.extend(Some(usize::from(color.channel_count())).filter(|&channels| channels > 1));
    let deep = image.as_flat_samples_u16();
    let values = match &deep {
        Some(flat) => flat.samples.iter().map(|&sample| f32::from(sample)).collect(),
        None => image.as_bytes().iter().map(|&sample| f32::from(sample)).collect(),
    };
    Ok(Raster {
        samples: Floats::Single(ArrayD::from_shape_vec(shape, values)?),
        storage: Storage { sixteen_bit: deep.is_some(), alpha: color.has_alpha(), icc_profile },
    })
}

/// Refuses a size that the file or the memory cannot hold, before any pixel is decoded.
fn check_size(decoder: &impl ImageDecoder, file_len: usize) -> Result<()> {
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    ensure!(
        pixels / MOST_PIXELS_PER_BYTE <= file_len as u64,
        "its header claims {height} x {width} pixels, more than {file_len} bytes can hold"
    );
    let samples = usize::try_from(pixels * u64::from(decoder.color_type().channel_count()));
    let fits = samples.is_ok_and(|len| memory::reserve::<f32>(len).is_ok());
    ensure!(fits, "{height} x {width} pixels do not fit in memory");
    Ok(())
}

/// An `ImageError` prints its own cause, which a chain of causes would repeat.
fn damaged(error: ImageError) -> anyhow::Error {
    anyhow!("the image does not decode: {error}")
}
