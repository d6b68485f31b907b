//! `reduce` gives each row one cube, so a vector is summed as a matrix, in two passes. The library's
//! `shared_sum` takes one, but each unit reads a run of its own, so loads do not coalesce.

use cubecl::{prelude::*, server::Handle};
use cubek_reduce::components::instructions::ReduceOperationConfig::Sum;
use cubek_reduce::launch::{RoutineStrategy, VectorizationStrategy};
use cubek_reduce::routines::{BlueprintStrategy::Inferred, cube::CubeStrategy};
use cubek_reduce::{ReduceDtypes, ReduceError, ReduceStrategy, reduce};

/// # Safety
/// `x` holds `len` items, which fill `rows` equal rows. `partials` holds `rows`, and `total` one.
pub unsafe fn run<R: Runtime>(
    client: &ComputeClient<R>,
    [x, partials, total]: [&Handle; 3],
    len: usize,
    rows: usize,
) -> Result<(), ReduceError> {
    let float = f32::as_type_native_unchecked().storage_type();
    let types = ReduceDtypes { input: float, output: float, accumulation: float };
    // SAFETY: the caller vouches for each shape below.
    let matrix = |it: &Handle, rows, width| unsafe {
        TensorBinding::from_raw_parts(it.clone(), [width, 1].into(), [rows, width].into())
    };
    let sum_rows = |from, to| {
        let routine = RoutineStrategy::Cube(Inferred(CubeStrategy { use_planes: true }));
        let vectorization = VectorizationStrategy { parallel_output_vectorization: false };
        reduce(client, from, to, 1, ReduceStrategy { routine, vectorization }, Sum, types)
    };
    sum_rows(matrix(x, rows, len / rows), matrix(partials, rows, 1))?;
    sum_rows(matrix(partials, 1, rows), matrix(total, 1, 1))
}
