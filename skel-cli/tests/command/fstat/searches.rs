//! One template, searches and the demonstration, on simulated data.

use super::pulsar::{DATA, FREQUENCY, PLACE, run, sandbox};
use super::table::{Table, argmax};
use crate::sandbox::Sandbox;

#[test]
fn one_template_gives_every_bin() {
    let sandbox = sandbox();
    let (table, report) = run(&sandbox, &format!("{PLACE} --f1dot -2.1e-9 --plot out.svg"));
    assert_eq!((&*table.heading, table.rows.len()), ("freq,twoF", 800));
    for (bin, frequency) in table.column("freq").iter().enumerate() {
        assert!((frequency - (50.0 + bin as f64 * 1e-5)).abs() < 1e-11);
    }
    let two_f = table.column("twoF");
    assert_eq!(argmax(&two_f), 400);
    let peak = format!("found 2F = {:.2} at 50.004000000 Hz (bin 400)", two_f[400] as f32);
    assert!(report.contains(&peak) && report.contains("FFT"), "{report}");
    let svg = sandbox.text("out.svg");
    assert!(svg.contains("Frequency (Hz)") && svg.contains("50.004"), "{svg}");

    let piped = sandbox.printed(&format!("{DATA} {PLACE} --f1dot -2.1e-9 -o -"));
    assert_eq!(piped, sandbox.text("out.csv"));
}

#[test]
fn a_top_list_holds_the_loudest_bins_of_all_templates() {
    let sandbox = sandbox();
    let options = format!("{PLACE} --band 49.98,50.03 --per-detector");
    let mut all = Vec::new();
    for f1dot in [-2.6e-9, -2.1e-9, -1.6e-9] {
        let (table, _) = run(&sandbox, &format!("{options} --f1dot {f1dot:e}"));
        all.extend(table.rows.iter().map(|row| [&row[..], &[4.27, -0.273, f1dot, 0.0]].concat()));
    }
    all.sort_by(|a, b| b[1].total_cmp(&a[1]));

    let (top, _) = run(&sandbox, &format!("{options} --f1dot -2.6e-9:-1.6e-9:5e-10 --top 25"));
    assert_eq!(top.heading, "freq,twoF,twoF_H1,twoF_L1,alpha,delta,f1dot,f2dot");
    assert_eq!(top.rows, all[..25]);
}

#[test]
fn two_ranges_multiply() {
    let options = format!("{PLACE} --f1dot -2.1e-9:4.79e-8:1e-9 --f2dot -1e-12:0:1e-12");
    let (top, report) = run(&sandbox(), &options);
    assert!(report.contains("102 templates"), "{report}");
    assert_eq!(top.rows.len(), 10);
    let peak = format!("found 2F = {:.2} at 50.004000000 Hz (bin 400)", top.rows[0][1] as f32);
    assert!(report.contains(&peak), "{report}");
    assert_eq!((top.rows[0][0], &top.rows[0][4..]), (FREQUENCY, &[-2.1e-9, 0.0][..]));
}

#[test]
fn every_spelling_of_a_table_gives_the_same_search() {
    let sandbox = sandbox();
    let search = |text: &str, options: &str| {
        sandbox.write("bank.txt", text);
        let (top, report) = run(&sandbox, &format!("--templates bank.txt{options}"));
        assert!(!report.contains("warning"), "{text}: {report}");
        assert!(report.contains("4 templates at 2 sky positions"), "{text}: {report}");
        top
    };
    let expected =
        search("4.27 -0.273 50 0\n1 0.5 50 0\n4.27 -0.273 50 -2.1e-9\n1 0.5 50 -2.1e-9\n", "");
    assert_eq!(
        (expected.rows[0][0], &expected.rows[0][2..]),
        (FREQUENCY, &[4.27, -0.273, -2.1e-9, 0.0][..])
    );

    let rest = " --freq 50 --f1dot 0:-2.1e-9:2.1e-9";
    for (text, options) in [
        ("\u{FEFF}Dec [rad];RA [rad]\r\n-0,273;4,27\r\n0,5;1\r\n", rest),
        (",delta,alpha,twoF\n0,-0.273,4.27,9.5\n1,0.5,1,8.5\n", rest),
        ("# Two places\n# delta (rad) alpha (rad)\n-0.273 4.27\n0.5 1\n", rest),
        ("# dec_rad ra_rad\n-0.273 4.27\n0.5 1\n", rest),
        ("# Columns: delta, alpha\n-0.273 4.27\n0.5 1\n", rest),
        ("# alpha and then delta in radians\n4.27 -0.273\n1 0.5\n", rest),
        ("Pulsar,dec,ra,Remarks\n,rad,rad,\nJ1618-15,-0.273,4.27,seen 2 times\nB1,0.5,1,\n", rest),
        ("\"delta\" \"alpha\"\n\"2\" -0.273 4.27\n\"1\" 0.5 1\n", rest),
        ("delta alpha\n1 -0.273 4.27\n2 0.5 1\n", rest),
        ("y,h0,x\n-0.273,1e-25,4.27\n0.5,0,1\n", &format!("{rest} --columns dec,skip,ra")),
        ("# Two places\n4.27 -0.273\n1 0.5\n", &format!("{rest} --heading no")),
        ("%% Freq Alpha Delta\n50 4.27 -0.273\n50 1 0.5\n", " --f1dot -2.1e-9:0:2.1e-9"),
    ] {
        assert_eq!(search(text, options), expected, "{text}");
    }
}

#[test]
fn a_singular_antenna_matrix_gives_no_value() {
    let sandbox = sandbox();
    let whole = sandbox.read("H1.sft");
    sandbox.write("H1.sft", &whole[..whole.len() / 12]);
    let places: String = (0..40).map(|n| format!("{} 0.4\n", f64::from(n) * 0.157)).collect();
    sandbox.write("bank.txt", places);
    let data = DATA.replace("800", "1");
    let search = "--templates bank.txt --freq 50 --top 40 -o out.csv";

    // With two SFTs, H1 has no 2F of its own in some directions.
    let report = sandbox.run(&format!("{data} {search} --per-detector"));
    assert!(report.contains("warning: twoF_H1 is NaN") && !report.contains("twoF_L1"), "{report}");
    let both = sandbox.text("out.csv");
    let rows = both.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let singular: Vec<_> = rows.filter(|row| row[2] == "NaN").map(|row| row[4]).collect();

    let alone = data.replace(" L1.sft", "");
    let report = sandbox.run(&format!("{alone} {search}"));
    assert!(report.contains(&format!("left out {} template", singular.len())), "{report}");
    assert_eq!(Table::parse(&sandbox.read("out.csv")).rows.len(), 40 - singular.len());
    for top in ["", " --top 1"] {
        let one = format!("{alone} --alpha {} --delta 0.4 --freq 50 -o out.csv{top}", singular[0]);
        sandbox.refuse(&one, &["antenna matrix is singular"]);
    }
}

#[test]
fn the_demonstration_finds_what_it_injected() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("fstat --demo --plot demo.svg");
    let after_at = |start: &str| {
        let line = report.lines().find(|line| line.starts_with(start)).expect(&report);
        let (frequency, rest) = line.split_once(" at ").unwrap().1.split_once(' ').unwrap();
        (frequency, rest.split_once(',').unwrap().1)
    };
    assert_eq!(after_at("found"), after_at("injected"));
    assert!(sandbox.read("demo.svg").len() < 40_000);
}
