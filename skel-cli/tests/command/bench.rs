//! `skel bench`.

use serde_json::Value;
use support::backends;

use crate::sandbox::Sandbox;

#[test]
fn each_backend_is_set_beside_its_own_copy() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = backends().iter().map(ToString::to_string).collect();
    let arguments = format!("bench {} --side 70 --json --plot chart.svg", names.join(" "));
    let report: Value = serde_json::from_str(&sandbox.printed(&arguments)).unwrap();
    let chart = sandbox.text("chart.svg");
    for (n, name) in names.iter().enumerate() {
        let column = &report["backends"][n];
        assert_eq!(column["backend"], **name);
        let figure = |work: usize, key: &str| column["work"][work][key].as_f64().unwrap();
        assert_eq!(figure(0, "share"), 1.0);
        // A sum moves half the bytes of a copy.
        let share = 0.5 * figure(0, "seconds") / figure(1, "seconds");
        assert!((figure(1, "share") / share - 1.0).abs() < 1e-9, "{column}");
        assert!(chart.contains(name) && chart.contains("radix sort"), "{chart}");
    }
}

#[test]
fn the_table_has_a_column_for_each_backend() {
    let table = Sandbox::new().printed("bench cpu:1 cpu:2 --side 1");
    assert!(table.lines().any(|line| line.split_whitespace().eq(["cpu:1", "cpu:2"])), "{table}");
    let copy = table.lines().find(|line| line.starts_with("copy ")).unwrap();
    assert_eq!(copy.matches(" 1.00").count(), 2);
}

#[test]
fn it_refuses_before_it_measures() {
    let sandbox = Sandbox::new();
    sandbox.refuse("bench cpu vulkan", &["vulkan"]);
    sandbox.refuse("bench --side 0", &["--side"]);
    sandbox.refuse("bench --plot absent/chart.svg", &["absent"]);
    sandbox.refuse("bench --plot chart.png", &["must end in .svg"]);
}
