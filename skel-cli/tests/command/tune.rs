//! `skel tune`.

use serde_json::Value;
use support::devices;

use crate::sandbox::{Sandbox, succeed};

#[test]
fn it_reports_the_model_beside_the_best() {
    for backend in devices() {
        let sandbox = Sandbox::new();
        let arguments = format!("tune convolve --filters 2 --backend {backend}");
        let tune = |flags: &str, cache| {
            let mut command = sandbox.command(&format!("{arguments} --side 1200 {flags}"));
            succeed(command.env("SKEL_CACHE_DIR", cache))
        };

        let (json, warnings) = tune("--json", "cache");
        let case = &serde_json::from_str::<Value>(&json).unwrap()["cases"][0];
        assert_eq!((&case["case"], &*warnings), (&"convolve 2 x 2, 4-byte items".into(), ""));
        let seconds = |trial: &str| case[trial]["seconds"].as_f64().unwrap();
        assert!(0.0 < seconds("best") && seconds("best") <= seconds("model"), "{json}");
        assert_eq!(sandbox.path("cache/tuning-v1").read_dir().unwrap().count(), 1);

        let (table, warnings) = tune("", "");
        let model = format!(" {} x {} ", case["model"]["threads"], case["model"]["factor"]);
        assert!(
            table.lines().nth(1).is_some_and(|it| it.contains(&model) && it.ends_with('%')),
            "{table}"
        );
        assert!(warnings.starts_with("warning: the winners are not kept"), "{warnings}");

        sandbox.refuse(&format!("{arguments} --side 8"), &["--side 8", "too small"]);
    }
}

#[test]
fn it_refuses_what_cannot_be_tuned() {
    let sandbox = Sandbox::new();
    sandbox.refuse("tune", &["cpu has no kernels to tune"]);
    sandbox.refuse("tune scan", &["scan", "convolve"]);
    sandbox.refuse("tune --filters 0", &["--filters"]);
}
