//! The lazy values, one file each.

mod bluestein;
mod box_mean;
pub mod builtin;
mod by_label;
mod convolve;
mod fft;
mod filter;
mod indices;
mod inverse_real_fft;
mod lazy;
mod leaves;
mod map;
mod map_overlap;
mod measured;
mod operation;
mod operators;
mod overlap_save;
mod pairs;
mod partition;
mod product;
mod reduce;
mod reducer;
mod repeat;
mod reproducible;
mod scan;
mod segmented;
mod segments;
mod sort;
pub mod statistic;
mod stencil;
mod sweep;
mod update;
mod update_at;
mod viewed;
mod zip;

pub use box_mean::BoxMean;
pub use convolve::{Alike, Separable, Weighed, Weights};
pub use fft::Fft;
pub use filter::Filter;
pub use indices::{Enumerated, indices};
pub use inverse_real_fft::InverseRealFft;
pub use lazy::Lazy;
pub(crate) use lazy::lazy;
pub use map::Map;
pub use map_overlap::MapOverlap;
pub use measured::{Measured, Total};
pub use operation::Operation;
pub use pairs::pairs;
pub use partition::Partition;
pub use product::{Matmul, TakesSides};
pub use reduce::Reduce;
pub use scan::{InPlace, Scan};
pub use sort::{Comparison, Sort, Sorted};
pub use statistic::Statistic;
pub use stencil::Stencil;
pub use sweep::Sweep;
pub use update::{Applied, Combined, RedBlack, Update};
pub use update_at::FoldedAt;
pub use viewed::{Reshaped, viewed};
pub use zip::{Zip, zip};

skel_lang::debug_by_name! {
    Fft<S, T; N>,
    Filter<S; N>,
    InverseRealFft<S, T; N>,
    Lazy<S, T>,
    Map<S, F, U>,
    MapOverlap<S, T, W; N>,
    Measured<D, C, G, U; N>,
    Operation<O, S, B, T>,
    Reduce<S, T, F; N>,
    Scan<S, T, F; N; C>,
    Sort<S, F; N; C>,
    Statistic<S, A, F, G, T; N>,
    Sweep<S, A, F, U; N>,
    Total<D, C, U; N>,
    Update<D, C; N>,
    Zip<Sources>,
}
