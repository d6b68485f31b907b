//! `skel check`.

use std::fs;

use support::backends;

use crate::sandbox::{Sandbox, succeed};

#[test]
fn every_backend_passes_and_a_device_shows_its_kernels() {
    for backend in backends() {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&format!("check --backend {backend}"));
        let (report, _) = succeed(command.env("SKEL_KERNEL_DIR", "kernels"));
        let lines: Vec<_> = report.lines().collect();
        let [heading, checks @ .., total] = &lines[..] else { panic!("{report}") };
        assert!(heading.contains(&backend.description()), "{report}");
        assert!(checks.iter().all(|line| line.ends_with(" ok")), "{report}");
        assert!(total.starts_with(&format!("all {} passed", checks.len())), "{report}");

        let kernels = sandbox.path("kernels").read_dir().into_iter().flatten();
        let mut sources = kernels.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
        assert_eq!(
            sources.any(|it| it.contains("Skel's sweep kernel")),
            backend.memory().is_some()
        );
    }
}
