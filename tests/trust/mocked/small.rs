//! What only a GPU does with the portable kernels: little enough for `scripts/oclgrind`.

use skel::Result;
use skel::prelude::*;
use support::child::{is_child, passed};
use support::reference;

use super::Mock;
use crate::steps::matrix;

#[test]
fn a_gpu_sums_in_any_order_with_large_blocks() -> Result<()> {
    if !is_child() {
        if let Some(mock) = Mock::opencl() {
            passed(mock.child().env("MOCK_GPU", "1").env_remove("OCLGRIND_MAX_WGSIZE").spawn());
        }
        return Ok(());
    }
    let backend = Backend::auto()?;
    for (shape, axis) in [([2, 2051], 1), ([70, 3], 0)] {
        let (x, _) = matrix(1, shape);
        let expected = reference::reduce(&x, Some(axis), 0, u32::wrapping_add);
        let mut sums = Matrix::full([expected.len(), 1], 0)?;
        let kernels = backend
            .kernels_of(|it| x.sum().along(axis).run_into(sums.view_mut().index_axis(1, 0), it))?;
        assert_eq!(sums.read()?, expected, "{shape:?}");
        assert!(kernels[0].contains(["#define INTERLEAVED 1", "#define ORDERED 0"][axis]));
    }
    Ok(())
}
