//! Skel's CPU backend: Rayon and SIMD loops.
//!
//! This crate has no stable interface: depend on `skel-rs`.
//!
//! Maps and zips arrive as a [`Reader`]: a tree of types, which is inlined into one loop. Skeletons
//! see those loops through [`Input`] and [`Output`], a cache-sized piece at a time, so that each is
//! compiled once for each operator and not once for each chain.
//!
//! How work is cut into partial results depends on shapes alone, never on the number of threads.

mod blocks;
mod cascade;
mod fft;
mod filter;
mod fold;
mod fused;
mod inlined;
mod leaf;
mod map;
mod measured;
mod memory;
mod operand;
pub mod overlap;
mod partition;
mod pieces;
mod place;
mod pool;
mod product;
mod reader;
mod reduce;
mod reducer;
mod relay;
mod scan;
mod segments;
pub mod shortcut;
mod simd;
mod sort;
mod sweep;
mod transpose;
mod tree;
mod update_at;
mod walk;

pub use fused::{Destination, Feed, Items};
pub use inlined::Inlined;
pub use leaf::{Cuttable, PerRow, Strided};
pub use memory::Scratch;
pub use operand::{Operand, Results};
pub use pieces::{Input, Output, reserve};
pub use place::Place;
pub use pool::Cpu;
pub use product::Product;
pub use reader::{Fill, Positions, Reader};
pub use reducer::Reducer;
pub use simd::instruction_set;
pub use sort::{Workspace, first_where};
pub use sweep::Recurrence;
pub use update_at::Operator;
pub use walk::Access;
