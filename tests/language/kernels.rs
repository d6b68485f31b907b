//! The kernels that user functions become.

use skel::prelude::*;
use support::backends;
use support::other_crate::smoothstep;

/// The one kernel that `source` launches, on each backend that has kernels.
fn kernels(source: impl Source<1>) -> Vec<String> {
    let of = |backend: Backend| {
        let mut kernels = backend.kernels_of(|lent| source.run(lent)).unwrap();
        assert_eq!(kernels.len(), usize::from(backend.memory().is_some()));
        kernels.pop()
    };
    backends().into_iter().filter_map(of).collect()
}

fn declares_a_double(kernel: &str) -> bool {
    kernel.contains("double v")
}

#[test]
fn generic_code_needs_f64_only_when_used_with_it() {
    let x = Vector::from(vec![0.5_f32]);
    let narrow = x.map(f!(|v| {
        let mut rng = Rng::new(v.to_bits() as u64 / 3, 0);
        smoothstep(v).midpoint(rng.uniform()).to_degrees().cbrt() + rng.normal::<f32>()
    }));
    for kernel in kernels(narrow) {
        assert!(kernel.contains("cbrt(") && !declares_a_double(&kernel), "{kernel}");
    }
    for kernel in kernels(x.map(f!(|v| smoothstep(v as f64)))) {
        assert!(declares_a_double(&kernel), "{kernel}");
    }
}

#[test]
fn only_a_divisor_that_may_be_zero_is_checked() {
    let x = Vector::from(vec![7_u32]);
    for kernel in kernels(x.map(f!(|v| v / 2 + v % 3))) {
        assert!(kernel.contains("#define CAN_FAULT 0"), "{kernel}");
    }
    for kernel in kernels(x.map(f!(|v| 2 / v))) {
        assert!(kernel.contains("#define CAN_FAULT 1"), "{kernel}");
    }
}
