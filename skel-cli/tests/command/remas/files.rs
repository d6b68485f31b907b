//! Following a performance from a file.

use std::fs;

use support::backends;

use super::table::parse;
use super::tune::{Depth, FIXTURES, assert_aligned, assert_follows, play, sandbox, wav};

#[test]
fn every_backend_follows_and_reports_its_time() {
    let sandbox = sandbox();
    for backend in backends() {
        let report = assert_follows(&sandbox, &format!("score.mid tune.wav --backend {backend}"));
        for part in [&format!("on {backend}: median"), "99th percentile", "of 130 over the 12.9ms"]
        {
            assert!(report.contains(part) && !report.contains("warning"), "{report}");
        }
    }
}

#[test]
fn compressed_formats() {
    let sandbox = sandbox();
    for (name, bytes) in FIXTURES.into_iter().filter(|(name, _)| name.starts_with("tune")) {
        // The contents tell the format.
        let name = name.replace('.', "-");
        sandbox.write(&name, bytes);
        assert_follows(&sandbox, &format!("score.mid {name}"));
    }
}

#[test]
fn rates_depths_and_channels() {
    let sandbox = sandbox();
    for (rate, channels, depth) in
        [(11_025, 1, Depth::U8), (48_000, 6, Depth::I24), (96_000, 2, Depth::F32)]
    {
        sandbox.write(&format!("{rate}.wav"), wav(&play(rate), rate, channels, depth));
        assert_follows(&sandbox, &format!("score.mid {rate}.wav"));
    }
}

#[test]
fn another_beta_in_f64_to_standard_output() {
    let rows = sandbox().printed("remas score.mid tune.wav -o - --beta 1 --f64");
    assert_aligned(rows.as_bytes(), "beta 1");
}

#[test]
#[cfg(unix)]
fn the_plot_keeps_names_as_text() {
    let sandbox = sandbox();
    fs::rename(sandbox.path("tune.wav"), sandbox.path("<b>&\x07é.wav")).unwrap();
    sandbox.run("remas ./score.mid <b>&\x07é.wav -o out.csv --plot out.svg");
    let svg = sandbox.text("out.svg");
    assert!(svg.contains("&lt;b&gt;&amp; é.wav against score.mid"), "{svg}");
    let longest_line = svg.lines().map(|line| line.matches(',').count()).max();
    assert_eq!(longest_line, Some(parse(&sandbox.read("out.csv")).len()));
}

#[test]
fn silence_gives_no_rows_and_a_warning() {
    let sandbox = sandbox();
    for (len, warning) in [(20_000, "the gate never opened"), (5699, "shorter than one frame")] {
        sandbox.write("in.wav", wav(&vec![0.0; len], 44_100, 1, Depth::I16));
        let report = sandbox.run("remas score.mid in.wav -o out.csv --plot out.svg");
        assert!(report.starts_with("warning: ") && report.contains(warning), "{report}");
        assert_eq!(parse(&sandbox.read("out.csv")), []);
        assert!(!sandbox.text("out.svg").contains("NaN"));
    }
}
