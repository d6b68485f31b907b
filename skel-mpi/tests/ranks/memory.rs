//! A rank holds its share and its halos, and never the whole.

use peak_alloc::PeakAlloc;
use skel::Result;
use skel_mpi::prelude::*;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const ROWS_EACH: usize = 1024;
const WIDTH: usize = 512;
/// Rows for the halos, their strips, and the CPU's tiles.
const SPARE_ROWS: usize = 64;

#[test]
#[ignore = "the other tests run it under mpirun"]
fn on_each_rank() -> Result<()> {
    let cluster = crate::start();
    let shape = [ROWS_EACH * cluster.ranks(), WIDTH];
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();

    let x = indices(shape).map(f!(|[r, c]| (r ^ c) as u32)).run(&cluster)?;
    let y = x.map_overlap([1, 1], Edge::Wrap, f!(|w| w[[-1, 0]] + w[[1, 0]])).run(&cluster)?;
    assert_eq!(y.sum().run(&cluster)?.get()?, x.sum().run(&cluster)?.get()?.wrapping_mul(2));

    let rows = (HEAP.peak_usage() - before) / size_of::<[u32; WIDTH]>();
    println!("two arrays of {ROWS_EACH} rows took as much as {rows}");
    assert!((2 * ROWS_EACH..=2 * ROWS_EACH + SPARE_ROWS).contains(&rows), "{rows} rows");
    Ok(())
}
