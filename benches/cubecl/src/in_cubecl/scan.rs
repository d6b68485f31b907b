//! CubeCL has no scan. This one takes a single pass, by Merrill and Garland's decoupled look-back.
//! Like CUB's, it counts on cubes starting in order. Each row of a cube is a plane.

use cubecl::{prelude::*, server::Handle};

type Line = Vector<u32, Const<4>>;

const PLANES: u32 = 8;
// A tile's state is 0, or one of these flags above a sum: of the tile alone, or of all up to its end.
const OWN: u64 = 1 << 32;
const PREFIX: u64 = 2 << 32;

#[cube(launch_unchecked)]
fn clear(states: &mut Array<u64>) {
    if ABSOLUTE_POS < states.len() {
        states[ABSOLUTE_POS] = 0;
    }
}

/// Publishes this tile's `total`, and gives the sum of all tiles before it. One whole plane calls it.
#[cube]
fn look_back(states: &mut Array<Atomic<u64>>, total: u32) -> u32 {
    let lane = UNIT_POS_X;
    if lane == 0 {
        states[CUBE_POS].store(OWN | total as u64);
    }
    let mut before = 0u32;
    let mut end = CUBE_POS_X;
    loop {
        let mut state = select(lane < end, 0u64, PREFIX);
        while state == 0 {
            state = states[(end - 1 - lane) as usize].load();
        }
        let nearest = plane_min(select(state >= PREFIX, lane, PLANE_DIM));
        before += plane_sum(select(lane <= nearest, state as u32, 0u32));
        if nearest < PLANE_DIM {
            break;
        }
        end -= PLANE_DIM;
    }
    if lane == 0 {
        states[CUBE_POS].store(PREFIX | (before + total) as u64);
    }
    before
}

#[cube(launch_unchecked)]
fn kernel(
    x: &Array<Line>,
    sums: &mut Array<Line>,
    states: &mut Array<Atomic<u64>>,
    #[comptime] depth: usize,
) {
    let (lane, plane, width) = (UNIT_POS_X as usize, UNIT_POS_Y as usize, PLANE_DIM as usize);
    let first = (CUBE_POS * PLANES as usize + plane) * depth * width + lane;

    // Each plane loads its part of the tile, scans within each line, and sums the part.
    let mut lines = Array::<Line>::new(depth);
    let mut own = 0u32;
    #[unroll]
    for i in 0..depth {
        let mut line = x[first + i * width];
        #[unroll]
        for k in 1..4usize {
            line[k] += line[k - 1];
        }
        lines[i] = line;
        own += line[3];
    }
    let mut parts = SharedMemory::<u32>::new(PLANES as usize);
    let part = plane_sum(own);
    if lane == 0 {
        parts[plane] = part;
    }
    sync_cube();

    // The first plane replaces each part's sum with the sum of all before it.
    if plane == 0 {
        let mut part = 0u32;
        if UNIT_POS_X < PLANES {
            part = parts[lane];
        }
        let before = plane_exclusive_sum(part) + look_back(states, plane_sum(part));
        if UNIT_POS_X < PLANES {
            parts[lane] = before;
        }
    }
    sync_cube();

    // Each plane scans across its lines, and stores them.
    let mut carry = parts[plane];
    #[unroll]
    for i in 0..depth {
        let line = lines[i];
        let through = carry + plane_inclusive_sum(line[3]);
        sums[first + i * width] = line + Line::new(through - line[3]);
        carry = plane_shuffle(through, PLANE_DIM - 1);
    }
}

/// Each unit takes `depth` lines.
///
/// # Safety
/// `x` and `sums` hold `len` items, which fill whole tiles. `states` holds a `u64` for each tile.
pub unsafe fn run<R: Runtime>(
    client: &ComputeClient<R>,
    [x, sums, states]: [&Handle; 3],
    len: usize,
    depth: usize,
) {
    let dim = CubeDim::new_2d(client.properties().hardware.plane_size_max, PLANES);
    let tiles = (len / 4 / depth) as u32 / dim.num_elems();
    // SAFETY: the tiles cover the arrays exactly, and `clear` checks its index.
    unsafe {
        let [x, sums] = [x, sums].map(|it| ArrayArg::from_raw_parts(it.clone(), len));
        let states = || ArrayArg::from_raw_parts(states.clone(), tiles as usize);
        let cubes = CubeCount::new_1d(tiles.div_ceil(256));
        clear::launch_unchecked(client, cubes, CubeDim::new_1d(256), states());
        kernel::launch_unchecked(client, CubeCount::new_1d(tiles), dim, x, sums, states(), depth);
    }
}
