//! Takes steady noise out of the bands, by spectral subtraction.

use skel::Result;
use skel::prelude::*;

use crate::BANDS;
use crate::spectrum::{FLOOR, PADDED_BANDS};

/// The share of the way that a band's noise moves to its magnitude in one frame. It rises slowly and
/// falls fast, so it keeps to what is left between notes.
const RISE: f64 = 0.003;
const FALL: f64 = 0.05;
/// That is below the noise's mean, so this multiple of it is subtracted.
const EXCESS: f64 = 1.5;
/// A band keeps at least this share, so that a note that is held for long keeps its shape.
const KEPT: f64 = 0.01;

/// The noise in each band, and the bands without it, with zeros up to [`PADDED_BANDS`].
pub type Denoised<T> = (Vector<T>, Vector<T>);

/// With no noise known.
pub fn blank<T: Float>() -> Result<Denoised<T>> {
    Ok((Vector::full([BANDS], T::infinity())?, Vector::full([PADDED_BANDS], T::zero())?))
}

/// Makes the next frame the first estimate of the noise.
pub fn forget<T: Float>((noise, _): &mut Denoised<T>, backend: &Backend) -> Result<()> {
    noise.update(f!(|_| T::infinity())).run(backend)
}

/// Stores `bands` in `v`, learns from them, and subtracts what it has learnt, all in one pass.
pub fn subtract<T: Float>(
    bands: impl Source<1, Item = T>,
    v: &mut Vector<T>,
    (noise, clean): &mut Denoised<T>,
    backend: &Backend,
) -> Result<()> {
    let subtract = f!(|(_, noise, _): (T, T, T), v: T| {
        let rate = if v > noise { T::of(RISE) } else { T::of(FALL) };
        let noise = if noise.is_finite() { noise + rate * (v - noise) } else { v };
        (v, noise, (v - T::of(EXCESS) * noise).max(T::of(KEPT) * v).max(T::of(FLOOR)))
    });
    (v.slice_mut([..BANDS]), noise, clean.slice_mut([..BANDS]))
        .update_with(bands, subtract)
        .run(backend)
}
