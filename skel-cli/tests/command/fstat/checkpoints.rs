//! Searches that are stopped, and go on.

use std::process::Stdio;
use std::time::Duration;

use super::pulsar::{DATA, PLACE, run, sandbox};

#[test]
fn a_killed_search_goes_on_to_the_same_list() {
    let sandbox = sandbox();
    let data = DATA.replace("800", "1");
    let search = format!(
        "{data} --alpha 4.27 --delta -0.273 --freq 50.004 --f1dot -3e-9:-1e-9:1.9e-12 --sinc-terms 1"
    );
    sandbox.run(&format!("{search} -o whole.csv"));

    let resumable = format!("{search} --checkpoint saved -o out.csv");
    let mut child = sandbox.command(&resumable).stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path("saved").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let done = sandbox.json("saved")["next"].clone();
    let report = sandbox.run(&resumable);
    assert!(report.contains(&format!("resumed after {done} templates of 1053")), "{report}");
    assert_eq!(sandbox.read("out.csv"), sandbox.read("whole.csv"));
}

#[test]
fn a_checkpoint_of_version_1_is_read() {
    let sandbox = sandbox();
    let search = format!("{PLACE} --f1dot -3.1e-9:-1.1e-9:1e-9 --top 3 --checkpoint saved");
    let (whole, _) = run(&sandbox, &search);
    // The simulation's last bits depend on the machine.
    let data = &sandbox.json("saved")["search"]["data"];
    sandbox
        .write("saved", include_str!("checkpoint-1.json").replace("\"DATA\"", &data.to_string()));

    let (resumed, report) = run(&sandbox, &search);
    assert!(report.contains("resumed after 1 template of 3"), "{report}");
    assert_eq!(resumed.rows[0], [50.00007, 9999.5, 4.27, -0.273, -3.1e-9, 0.0]);
    assert_eq!(resumed.rows[1], whole.rows[0]);
}

#[test]
fn any_other_file_is_refused_and_kept() {
    let sandbox = sandbox();
    let search =
        format!("{DATA} {PLACE} --f1dot -3.1e-9:-1.1e-9:1e-9 --checkpoint saved -o out.csv");
    sandbox.write("saved", "");
    sandbox.run(&search);
    sandbox.run(&search.replace("H1.sft L1.sft", "L1.sft H1.sft"));
    for (old, new, cause) in [
        (" L1.sft", "", "data"),
        ("-o", "--end 1238200000 -o", "data"),
        ("4.27", "4.28", "other templates;"),
        ("-o", "--top 11 -o", "other top;"),
        ("-o", "--median-window 51 -o", "other noise;"),
        ("saved", "out.csv", "also the table"),
        ("saved", "sun.dat", "also an ephemeris"),
        ("saved", "-", "must be a file"),
        (":-1.1e-9:1e-9", "", "is for a search"),
    ] {
        sandbox.refuse(&search.replace(old, new), &[cause]);
    }
    let text = sandbox.text("saved");
    for (contents, cause) in [
        (&text[..text.len() - 9], "damaged"),
        ("freq,twoF\n", "not a checkpoint"),
        (&text.replace("\"version\":1", "\"version\":2"), "of version 2"),
        (&text.replace("\"next\":3", "\"next\":4"), "damaged"),
        (&text.replace("\"next\":3", "\"next\":1"), "damaged"),
    ] {
        sandbox.write("saved", contents);
        sandbox.refuse(&search, &["cannot resume from saved", cause]);
    }
}
