//! A multiprocessor, as the model of a tile's cost sees it.

pub const WARP: usize = 32;

/// What it gets done in a cycle: operations, words of shared memory, and bytes of global memory.
pub const OPERATIONS: f64 = 128.0;
pub const SHARED_WORDS: f64 = 32.0;
pub const GLOBAL_BYTES: f64 = 16.0;

/// The operations that bring one item into a tile.
pub const LOAD_OPERATIONS: f64 = 8.0;
/// The operations for each item that go into passing the borders of patches around.
pub const EXCHANGE_OPERATIONS: f64 = 3.0;

/// The cycles from one launch to the next.
pub const LAUNCH: f64 = 6000.0;
/// The share of the lesser of computing and moving that the other does not hide.
pub const UNHIDDEN: f64 = 0.4;
/// The share of a halo that is in no cache.
pub const HALO_MISSES: f64 = 0.25;

/// The cycles that a lone warp waits for each of work, and the warps from which on more hide no more.
pub const STALL: f64 = 4.0;
pub const ENOUGH_WARPS: f64 = 32.0;

/// The registers that a thread takes beside its items, and the most weights of a row that it holds.
pub const BASE_REGISTERS: usize = 32;
pub const HELD_TAPS: usize = 40;
/// The bytes of shared memory that the system takes for each block.
pub const BLOCK_SHARED: usize = 1024;
