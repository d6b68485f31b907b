//! `skel check`.

use std::fs;

use crate::sandbox::Sandbox;
use crate::support::backends;

#[test]
fn every_backend_passes_and_a_device_shows_its_kernels() {
    for backend in backends() {
        let sandbox = Sandbox::new();
        let arguments = format!("check --kernels kernels --backend {backend}");
        let output = sandbox.command(&arguments).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{report}");
        let lines: Vec<_> = report.lines().collect();
        let [heading, checks @ .., total] = &lines[..] else { panic!("{report}") };
        assert!(heading.contains(&backend.description()), "{report}");
        assert!(checks.iter().all(|line| line.ends_with(" ok")), "{report}");
        assert!(total.starts_with(&format!("all {} passed", checks.len())), "{report}");

        let kernel = fs::read_to_string(sandbox.path("kernels/scan-0.c"));
        assert_eq!(kernel.is_ok_and(|it| it.contains("skel_main")), backend.memory().is_some());
    }
}
