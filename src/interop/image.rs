//! Conversions with `image`. A picture is a matrix of pixels, or a tensor whose last axis is the
//! channel.

use std::ops::Deref;

use image::{ImageBuffer, Luma, LumaA, Pixel, Rgb, Rgba};
use skel_core::{Error, Result, bail, error};
use skel_lang::Element;

use crate::array::Storage;
use crate::{Array, View};

/// A picture's `[rows, columns, channels]`.
fn extent<P: Pixel, C: Deref<Target = [P::Subpixel]>>(image: &ImageBuffer<P, C>) -> [usize; 3] {
    [image.height() as usize, image.width() as usize, P::CHANNEL_COUNT.into()]
}

/// The picture of `samples`, which are the items of an array of this `shape`.
fn picture<P: Pixel, C: Deref<Target = [P::Subpixel]>>(
    shape: &[usize],
    samples: C,
) -> Result<ImageBuffer<P, C>> {
    let model = P::COLOR_MODEL;
    let channels = usize::from(P::CHANNEL_COUNT);
    if shape.get(2).is_some_and(|&len| len != channels) {
        bail!(
            Shape,
            "a picture in {model} has the shape [rows, columns, {channels}], not {shape:?}"
        );
    }
    let size = u32::try_from(shape[1]).ok().zip(u32::try_from(shape[0]).ok());
    size.and_then(|(width, height)| ImageBuffer::from_raw(width, height, samples))
        .ok_or_else(|| error!(Shape, "the shape {shape:?} is too large for a picture"))
}

/// How the samples of a picture make the items of an array.
trait Items<S>: Sized {
    fn of(samples: &[S]) -> &[Self];
    fn of_vec(samples: Vec<S>) -> Vec<Self>;
    fn samples(items: &[Self]) -> &[S];
    fn into_samples(items: Vec<Self>) -> Vec<S>;
}

impl<S> Items<S> for S {
    fn of(samples: &[S]) -> &[S] {
        samples
    }

    fn of_vec(samples: Vec<S>) -> Vec<S> {
        samples
    }

    fn samples(items: &[S]) -> &[S] {
        items
    }

    fn into_samples(items: Vec<S>) -> Vec<S> {
        items
    }
}

impl<S, const K: usize> Items<S> for [S; K] {
    fn of(samples: &[S]) -> &[Self] {
        samples.as_chunks().0
    }

    fn of_vec(mut samples: Vec<S>) -> Vec<Self> {
        let len = samples.len() / K;
        samples.truncate(len * K);
        let first = Box::into_raw(samples.into_boxed_slice()).cast();
        // SAFETY: the allocation has the size and the alignment of `len` arrays, and is full.
        unsafe { Vec::from_raw_parts(first, len, len) }
    }

    fn samples(items: &[Self]) -> &[S] {
        items.as_flattened()
    }

    fn into_samples(items: Vec<Self>) -> Vec<S> {
        items.into_flattened()
    }
}

/// Converts pictures of `$Pixel` to and from arrays of `$Item`. A picture's container may be longer
/// than its samples.
macro_rules! conversions {
    ($([$($P:ident)?] $Pixel:ty => Array<$Item:ty, $N:literal>;)*) => {$(
        /// Takes the allocation.
        impl<S: Element $(, $P)?> From<ImageBuffer<$Pixel, Vec<S>>> for Array<$Item, $N>
        where
            $Pixel: Pixel<Subpixel = S>,
        {
            fn from(image: ImageBuffer<$Pixel, Vec<S>>) -> Self {
                let extent = extent(&image);
                let mut samples = image.into_raw();
                samples.truncate(extent.iter().product());
                let storage = Storage::new(<$Item as Items<S>>::of_vec(samples));
                Self { storage, shape: std::array::from_fn(|axis| extent[axis]) }
            }
        }

        /// Borrows the pixels. A device gets a fresh copy on every run.
        impl<'a, S: Element, C $(, $P)?> From<&'a ImageBuffer<$Pixel, C>> for View<'a, $Item, $N>
        where
            $Pixel: Pixel<Subpixel = S>,
            C: Deref<Target = [S]>,
        {
            fn from(image: &'a ImageBuffer<$Pixel, C>) -> Self {
                let extent = extent(image);
                let items = <$Item as Items<S>>::of(&image.as_raw()[..extent.iter().product()]);
                View::from(items).reshape(std::array::from_fn(|axis| extent[axis]))
            }
        }

        /// Gives up the host's copy. It fails as [`Array::into_vec`] does, or if no such picture
        /// has this shape.
        impl<S: Element $(, $P)?> TryFrom<Array<$Item, $N>> for ImageBuffer<$Pixel, Vec<S>>
        where
            $Pixel: Pixel<Subpixel = S>,
        {
            type Error = Error;

            fn try_from(array: Array<$Item, $N>) -> Result<Self> {
                picture(&array.shape(), <$Item as Items<S>>::into_samples(array.into_vec()?))
            }
        }

        /// Borrows the host's copy. It fails as [`Array::read`] does, or if no such picture has
        /// this shape.
        impl<'a, S: Element $(, $P)?> TryFrom<&'a Array<$Item, $N>> for ImageBuffer<$Pixel, &'a [S]>
        where
            $Pixel: Pixel<Subpixel = S>,
        {
            type Error = Error;

            fn try_from(array: &'a Array<$Item, $N>) -> Result<Self> {
                picture(&array.shape(), <$Item as Items<S>>::samples(array.read()?))
            }
        }
    )*};
}

conversions! {
    [] Luma<S> => Array<S, 2>;
    [] LumaA<S> => Array<[S; 2], 2>;
    [] Rgb<S> => Array<[S; 3], 2>;
    [] Rgba<S> => Array<[S; 4], 2>;
    [P] P => Array<S, 3>;
}
