//! `+portable`, and the kernels that a driver with sub-groups gets.

use skel::prelude::*;
use skel::{ErrorKind, Result};

use crate::devices;

/// The width of a warp in the kernels of a sum.
fn warp_of(backend: &Backend) -> Result<usize> {
    let x = Vector::from(vec![1_u32; 5000]);
    let kernels = backend.kernels_of(|backend| x.sum().run(backend))?;
    let width = kernels[0].lines().find_map(|line| line.strip_prefix("#define WARP "));
    Ok(width.unwrap().parse().unwrap())
}

#[test]
fn it_has_no_warps_and_shares_arrays_with_the_tuned_backend() -> Result<()> {
    for tuned in devices().iter().filter(|it| !it.to_string().contains('+')) {
        let portable: Backend = format!("{tuned}+portable").parse()?;
        assert_eq!(warp_of(&portable)?, 1);
        let doubled = indices(1000).map(f!(|i| 2 * i)).run(tuned)?;
        let totals = doubled.scan(0, f!(|a, b| a + b)).run(&portable)?;
        assert_eq!(totals.max().run(tuned)?.get()?, 999_000);
    }
    Ok(())
}

#[test]
fn its_name_goes_with_fast_math_in_either_order() -> Result<()> {
    for tuned in devices().iter().filter(|it| !it.to_string().contains('+')) {
        for options in ["+portable+fast-math", "+fast-math+portable"] {
            let backend: Backend = format!("{tuned}{options}").parse()?;
            assert_eq!(backend.to_string(), format!("{tuned}+portable+fast-math"));
        }
    }
    let error = "cpu+portable+portable".parse::<Backend>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    Ok(())
}

/// Otherwise a run of the suite that is meant for sub-groups could pass without any.
#[test]
#[ignore = "it needs a driver with sub-groups, and SKEL_EXPECTED_WARP"]
fn sub_groups_are_used_only_if_they_work() -> Result<()> {
    let expected = std::env::var("SKEL_EXPECTED_WARP").unwrap();
    assert_eq!(warp_of(&"opencl".parse()?)?.to_string(), expected);
    Ok(())
}
