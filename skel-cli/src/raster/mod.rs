//! Images and arrays as floats in their stored units, read from and written to PNG, JPEG and `.npy`.

mod decode;
mod encode;
pub mod jpeg;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use self::encode::Format;
use crate::npy::{self, Floats, Npy};
use crate::report::unreadable;

/// A signal, an image, or an image with its channels along a third axis. It is never empty.
pub struct Raster {
    pub samples: Floats,
    pub storage: Storage,
}

/// How the source stored its samples, which an image made from them keeps.
#[derive(Default)]
pub struct Storage {
    /// Whether white is 65535 and not 255.
    pub sixteen_bit: bool,
    /// Whether the last channel is opacity.
    pub alpha: bool,
    pub icc_profile: Option<Vec<u8>>,
}

impl Raster {
    /// Reads a file, whose contents tell its format.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::decode(&fs::read(path)?);
        read().with_context(|| unreadable(path.display()))
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        ensure!(!bytes.is_empty(), "the file is empty");
        if !npy::is_npy(bytes) {
            return decode::image(bytes);
        }
        let npy = Npy::parse(bytes)?;
        let axes = npy.shape.len();
        ensure!((1..=3).contains(&axes), "the array has {axes} axes, not 1, 2 or 3");
        let storage = Storage { sixteen_bit: npy.dtype == "u2", ..Storage::default() };
        Ok(Self { samples: npy.floats()?, storage })
    }
}

/// Reads a raster's shape as rows, columns and channels. A signal is one row.
pub fn extent(shape: &[usize]) -> [usize; 3] {
    match *shape {
        [len] => [1, len, 1],
        [rows, cols] => [rows, cols, 1],
        [rows, cols, channels] => [rows, cols, channels],
        _ => unreachable!("a raster has 1, 2 or 3 axes"),
    }
}
