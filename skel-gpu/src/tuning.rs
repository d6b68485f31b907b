//! Tile sizes, as plain data. They were measured on Hopper.

use skel_device::{DeviceInfo, Warps};

/// The widest load, in bytes.
pub const PACKET_BYTES: usize = 16;
/// The greatest tiling factor.
pub const MAX_FACTOR: usize = 16;
/// The steps of a repeated MapOverlap that one launch may take.
pub const FUSED_STEPS: [usize; 9] = [2, 3, 4, 6, 8, 12, 16, 32, 64];
/// The most packets that a thread of a map may load at once.
pub const MAX_MAP_PACKETS: usize = 4;

pub(crate) struct Tuning {
    /// Threads in lock-step and can shuffle. Without warps, it is one.
    pub warp: usize,
    /// Neighbouring threads that should touch neighbouring memory: a warp, or as many on a GPU without.
    pub least_team: usize,
    /// The most threads in any block.
    pub max_threads: usize,
    /// Threads in a block, unless said otherwise.
    pub threads: usize,
    /// Threads in a block of searches. Those wait on memory, and small blocks spread them over the device.
    pub search_threads: usize,
    /// Threads that fill the device.
    pub resident: usize,
    /// Packets that a thread of a map loads at once.
    pub map_packets: usize,
    /// Packets that a thread of a reduction loads at once.
    pub reduce_packets: usize,
    /// How many times over a reduction fills the device.
    pub reduce_waves: usize,
    pub scan_threads: usize,
    /// Bytes of items that a thread of a scan holds.
    pub scan_bytes: usize,
    /// A segmented scan waits less for other tiles, so several small ones share a unit: the bytes that a
    /// thread holds, and the blocks.
    pub segmented_scan_bytes: usize,
    pub segmented_scan_blocks: usize,
    pub filter_threads: usize,
    /// Bytes of items in a tile of a filter.
    pub filter_bytes: usize,
    pub partition_threads: usize,
    /// What a thread of a partition holds: so many small items, or bytes of larger ones.
    pub partition_items: usize,
    pub partition_bytes: usize,
    /// The blocks that share a unit if they look back: for small items of one word, and of two.
    pub partition_blocks: [usize; 2],
    /// The most threads, and items for each, of a tile that sorts whole rows, and of one that is merged with others.
    pub sort_tile: [usize; 2],
    pub merge_tile: [usize; 2],
    /// The most bytes that a thread of either holds.
    pub sort_bytes: usize,
    /// The most sorted lists that one pass merges.
    pub sort_ways: usize,
    pub segment_threads: usize,
    /// Segments of fewer items on average take blocks of half as many.
    pub short_segment: usize,
    /// Items and segments' ends for each thread: as a rule, and if the items are single words and cheap.
    pub segment_items: usize,
    pub segment_words: usize,
    /// The most threads in a block of a stencil.
    pub tile_threads: usize,
    /// The most multiply-adds of a correlation that are written out in full.
    pub unrolled_taps: usize,
    pub rows: RowRules,
    pub tiles: TileRules,
    pub products: ProductRules,
    pub fused_rows: FusedRowRules,
    pub fused_windows: FusedWindowRules,
    pub patches: PatchRules,
    pub fft: FftRules,
}

/// How a reduction along rows is cut. In one *step*, each thread of a team loads its packets once.
pub(crate) struct RowRules {
    /// A row of no more packets is short.
    pub short_row_packets: usize,
    /// Of values with more bytes, a thread takes one packet at a time.
    pub large_value: usize,
    /// A row of no more steps goes to one warp, if the rows then fill the device, and if they do not.
    pub warp_steps: usize,
    pub scarce_warp_steps: usize,
    /// A row of no more steps goes to one block, since they take less time than a second launch.
    pub block_steps: usize,
    /// A lone row of at least so many steps is cut into parts that the last block joins, unless each
    /// would take more than `joined_steps`.
    pub least_joined_steps: usize,
    pub joined_steps: usize,
}

/// How a block's threads lie in the tile of a MapOverlap.
pub(crate) struct TileRules {
    /// Threads side by side: as a rule, for rows that have no work for more, and when windows have
    /// three axes or more.
    pub lanes: usize,
    pub narrow_lanes: usize,
    pub deep_lanes: usize,
    /// The planes, and the least rows, of a tile for such windows.
    pub deep_planes: usize,
    pub deep_rows: usize,
    /// From so many weights in a plane on, arithmetic sets the pace, and a thread takes twice the columns, so
    /// that each weight it reads serves twice as often. Such a cell has at least and at most so many rows.
    pub wide_cell_taps: usize,
    pub wide_cell_rows: [usize; 2],
}

/// How a product is cut into tiles.
pub(crate) struct ProductRules {
    /// The most rows or columns that a thread holds, and the most bytes of one side and of its totals.
    pub most_held: usize,
    pub side_bytes: usize,
    pub total_bytes: usize,
    /// The items of each row and column that are in shared memory at a time.
    pub depth: usize,
    /// The most operations on those that are written out in full.
    pub unrolled: usize,
    /// One block works while another waits.
    pub blocks_per_unit: usize,
}

/// How a team of threads holds a row.
pub(crate) struct FusedRowRules {
    /// The bytes that a thread holds: as a rule, and in teams that are larger than a usual block.
    pub usual_bytes: usize,
    pub most_bytes: usize,
    /// The bytes that it loads at a time of a row that is too long to hold.
    pub batch_bytes: usize,
    /// A smaller team would not load whole cache lines.
    pub least_team: usize,
    pub largest_team: usize,
}

/// How a block's threads lie in the tile of fused MapOverlaps.
pub(crate) struct FusedWindowRules {
    /// The most threads side by side, and the fewest above each other.
    pub lanes: usize,
    pub least_stack: usize,
    /// The rows that a thread computes.
    pub least_rows: usize,
    pub most_rows: usize,
    /// The rows that a tile should have for each that it loses to the later windows.
    pub rows_for_each_of_halo: usize,
}

/// How a block's threads hold the items of a repeated MapOverlap. It *walks* if windows span several planes.
pub(crate) struct PatchRules {
    /// The 32-bit words of a thread's patch, and the most of all the planes that it holds with their halos.
    pub words: usize,
    pub walking_words: usize,
    pub most_words: usize,
    /// A thread that holds at most so many words fits in so many registers, which lets one more block be resident.
    pub register_caps: [(usize, usize); 2],
    pub columns: usize,
    pub most_radius: usize,
    /// The most threads side by side, and the fewest above each other.
    pub lanes: usize,
    pub walking_lanes: usize,
    pub least_stack: usize,
    /// The blocks that the planes are cut up for, and the fewest planes that a block should then have.
    pub walks_for_each_unit: usize,
    pub planes_for_each_of_halo: usize,
}

/// How a block's threads hold the items of a Fourier transform.
pub(crate) struct FftRules {
    /// The bytes that a thread holds: as a rule, and if that saves a pass.
    pub usual_bytes: usize,
    pub most_bytes: usize,
    pub most_threads: usize,
    /// The fewest that a pass with a stride loads and stores side by side.
    pub least_adjacent_bytes: usize,
}

impl Tuning {
    pub fn new(device: &DeviceInfo, max_threads: usize) -> Self {
        let is_gpu = device.has_gpu_shapes;
        let block = |threads: usize| floor_power_of_two(threads.min(max_threads));
        let threads = block(if is_gpu { 256 } else { 32 });
        // Only NVIDIA's are known to have the registers for more.
        let is_nvidia = device.warps == Some(Warps::Nvidia);
        let large_block = |large| if is_nvidia { block(large) } else { threads };
        let registers = device.thread_registers;
        let warp = device.warps.map_or(1, Warps::width);
        Self {
            max_threads,
            warp,
            least_team: if is_gpu && warp == 1 { block(32) } else { warp },
            threads,
            search_threads: threads.min(64),
            resident: device.units * if is_gpu { device.unit_threads } else { 4 * threads },
            map_packets: 1,
            reduce_packets: 4,
            reduce_waves: 4,
            scan_threads: large_block(512),
            scan_bytes: 320,
            segmented_scan_bytes: 128,
            segmented_scan_blocks: 4,
            filter_threads: threads,
            filter_bytes: (44 << 10).min(device.max_block_shared * 15 / 16),
            partition_threads: large_block(512),
            partition_items: match device.warps {
                Some(Warps::Nvidia) => 32,
                _ if is_gpu => (registers / 5).min(24),
                _ => 16,
            },
            partition_bytes: registers.min(192),
            partition_blocks: [3, 2],
            sort_tile: [large_block(512), 17],
            merge_tile: [threads, if is_nvidia { 27 } else { 17 }],
            sort_bytes: 128,
            sort_ways: 4,
            segment_threads: threads,
            short_segment: 8,
            segment_items: 8,
            segment_words: if is_nvidia { 16 } else { 8 },
            tile_threads: threads,
            unrolled_taps: 2600,
            rows: RowRules {
                short_row_packets: 32,
                large_value: 32,
                warp_steps: 8,
                scarce_warp_steps: 2,
                block_steps: 8,
                least_joined_steps: 3,
                joined_steps: 4,
            },
            tiles: TileRules {
                lanes: 32,
                narrow_lanes: 4,
                deep_lanes: 16,
                deep_planes: 4,
                deep_rows: 8,
                wide_cell_taps: if is_nvidia { 100 } else { usize::MAX },
                wide_cell_rows: [3, 5],
            },
            products: ProductRules {
                most_held: 8,
                side_bytes: 64,
                total_bytes: registers,
                depth: 8,
                unrolled: 8192,
                blocks_per_unit: 2,
            },
            fused_rows: FusedRowRules {
                usual_bytes: 64,
                most_bytes: 128,
                batch_bytes: 32,
                least_team: 8,
                largest_team: large_block(1024),
            },
            fused_windows: FusedWindowRules {
                lanes: 32,
                least_stack: 4,
                least_rows: 4,
                most_rows: 8,
                rows_for_each_of_halo: 8,
            },
            patches: PatchRules {
                words: registers / 8,
                walking_words: registers / 32,
                most_words: registers + 44,
                register_caps: [(60, 80), (150, 128)],
                columns: 4,
                most_radius: 4,
                lanes: 32,
                walking_lanes: 16,
                least_stack: 4,
                walks_for_each_unit: 8,
                planes_for_each_of_halo: 16,
            },
            fft: FftRules {
                usual_bytes: registers.min(128),
                most_bytes: registers,
                most_threads: large_block(512),
                least_adjacent_bytes: 64,
            },
        }
    }
}

/// The largest array that a user function may hold in a variable. A GPU sets that much memory aside for
/// every resident thread, and a driver on the CPU keeps a whole block's on one stack.
pub fn max_local_bytes(device: &DeviceInfo) -> usize {
    match (device.is_gpu, device.has_gpu_shapes) {
        (true, _) => 128 << 10,
        (false, false) => 32 << 10,
        (false, true) => 4 << 10,
    }
}

/// The items of `size` bytes that one wide load takes: a power of two.
pub fn packet_len(size: usize) -> usize {
    floor_power_of_two(PACKET_BYTES / if size == 0 { 4 } else { size })
}

/// The widest word that divides `bytes`.
pub fn word_bytes(bytes: usize) -> usize {
    1 << (bytes | PACKET_BYTES).trailing_zeros()
}

/// The greatest power of two up to `n`, and at least 1.
pub fn floor_power_of_two(n: usize) -> usize {
    1 << n.max(1).ilog2()
}
