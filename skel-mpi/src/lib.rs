//! Skel's skeletons across several GPUs and machines, on MPI.
//!
//! The crate is empty without its feature `mpi`, which needs MPI and libclang to build.
#![cfg(feature = "mpi")]
//!
//! Import this crate's [`prelude`] in place of Skel's, start a [`Cluster`] in place of a backend,
//! and run the program with `mpirun`. An [`Array`] is then split in blocks along its first axis,
//! and the skeletons are spelt as on one device.
//!
//! ```no_run
//! use skel_mpi::prelude::*;
//!
//! let cluster = Cluster::start()?;
//! let x = indices([1 << 30]).map(f!(|[i]| (i % 7) as f32)).run(&cluster)?;
//! let slope = x.map_overlap([1], Edge::Wrap, f!(|w| w[1] - w[-1]));
//! println!("{}", slope.max().run(&cluster)?.get()?);
//! # Ok::<(), skel::Error>(())
//! ```
//!
//! Whatever takes the cluster is *collective*: every rank must call it, in the same order. If it
//! fails on one rank, it fails on all.

#![warn(clippy::missing_errors_doc)]

mod array;
mod cluster;
mod halo;
mod map;
mod map_overlap;
mod reduce;
mod scan;
mod sink;
mod source;
mod split;
mod strip;
mod target;
mod view;
mod windows;

pub use array::{Array, Matrix, Tensor3, Tensor4, Vector};
pub use cluster::Cluster;
pub use map::indices;
pub use map_overlap::MapOverlap;
pub use reduce::Reduce;
pub use scan::Scan;
pub use source::Source;
pub use target::{Target, Update};
pub use view::{Section, View, ViewMut};

skel_core::debug_by_name! {
    MapOverlap<S, T, W; N>,
    Reduce<S, O; N>,
    Scan<S, T, F>,
    Section<'_, T; N, M>,
    Update<D, S, F; N>,
    View<'_, T; N>,
    ViewMut<'_, T; N>,
}

/// All that most programs need, in place of Skel's own prelude.
pub mod prelude {
    pub use skel::{
        Captured, Complex, Edge, Element, Float, Func, Integer, Number, Rng, Scalar, Window, f,
    };

    pub use crate::{Array, Cluster, Matrix, Source, Target, Tensor3, Tensor4, Vector, indices};
}

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
