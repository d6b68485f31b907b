//! `skel devices`.

use serde_json::Value;
use skel::Backend;

use crate::sandbox::{Sandbox, succeed};

#[test]
fn json_accounts_for_every_backend_and_family() {
    // First, since a child that starts while OpenCL's loader does may inherit half of its list of drivers.
    let names: Vec<_> = Backend::all().iter().map(Backend::to_string).collect();
    let json: Value = serde_json::from_str(&Sandbox::new().printed("devices --json")).unwrap();
    let column = |list: &str, key: &str| -> Vec<&str> {
        json[list].as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
    };

    assert_eq!(column("devices", "backend"), names);
    assert_eq!(json["default"], "cpu");
    let families = [column("devices", "family"), column("unavailable", "family")].concat();
    assert!(["cuda", "opencl", "cpu"].iter().all(|family| families.contains(family)));
    assert!(column("unavailable", "reason").iter().all(|reason| !reason.is_empty()));
}

#[test]
fn the_members_of_a_cluster_are_the_default() {
    let table = Sandbox::new().printed("devices --backend cpu:1,cpu");
    assert!(table.lines().any(|it| it.starts_with("cpu ") && it.ends_with("(default)")), "{table}");
}

#[test]
fn the_table_is_printed_even_when_the_default_is_absent() {
    // While another test starts CUDA's OpenCL loader, a child would get only the first driver.
    let backends = Backend::all();
    let sandbox = Sandbox::new();
    let (table, report) = succeed(sandbox.command("devices").env("SKEL_BACKEND", "cuda:99"));
    assert!(report.starts_with("warning: "), "{report}");
    for backend in backends {
        assert!(table.lines().any(|line| line.starts_with(&format!("{backend} "))), "{table}");
    }
}
