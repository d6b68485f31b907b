//! Options that say where to search: the sky, orbits, default steps, times and thresholds.

use super::pulsar::{DATA, FREQUENCY, PLACE, run, sandbox};
use super::table::Table;

const FILES: &str = "fstat --sfts H1.sft L1.sft --earth earth.dat --sun sun.dat";

fn distinct(table: &Table, name: &str) -> Vec<f64> {
    let mut values = table.column(name);
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

#[test]
fn steps_and_the_reference_time_come_from_the_data_that_are_kept() {
    let sandbox = sandbox();
    // The second SFT starts at the first time, and the twelfth at the second.
    for times in ["--start 1238167818 --end 1238185818", "--start 58574.63MJD --end 1238184019GPS"]
    {
        sandbox.run(&format!(
            "{FILES} {PLACE} --freq-band 1e-4 --f1dot -4e-9:0 {times} --threshold 0 -o out.csv --record out.json"
        ));
        let table = Table::parse(&sandbox.read("out.csv"));
        let record = sandbox.json("out.json");
        assert_eq!(record["span"], serde_json::json!([1_238_167_818.0, 1_238_185_818.0]));
        assert_eq!(record["ref_time"], record["span"][0]);
        assert_eq!(record["command"][1], "fstat");
        let (frequencies, spindowns) = (distinct(&table, "freq"), distinct(&table, "f1dot"));
        assert_eq!((frequencies.len(), spindowns.len(), table.rows.len()), (4, 3, 12));
        assert!((frequencies[1] - 50.0 - 0.5 / 18_000.0).abs() < 1e-10);
        assert!((spindowns[1] + 4e-9 - 0.5 / 18_000.0 / 18_000.0).abs() < 1e-17);
    }
    sandbox.refuse(
        &format!("{DATA} {PLACE} --start 1238300000 -o out.csv"),
        &["no SFT starts", "1238209218"],
    );
}

#[test]
fn the_loudest_candidate_has_the_pulsars_amplitudes() {
    let sandbox = sandbox();
    let (_, report) = run(&sandbox, &format!("{PLACE} --f1dot -2.1e-9 --record out.json"));
    let record = sandbox.json("out.json");
    let found = |name: &str| record["loudest"][name].as_f64().unwrap();
    assert_eq!((found("freq"), found("f1dot")), (FREQUENCY, -2.1e-9));
    assert!((found("h0") / 2e-24 - 1.0).abs() < 0.3 && found("cosi") > 0.4, "{record}");
    assert!(report.contains(&format!("h0 = {:.3e}", found("h0"))), "{report}");
    sandbox.refuse(&format!("{DATA} {PLACE} -o out.csv --record out.csv"), &["also the table"]);
}

#[test]
fn a_threshold_keeps_every_bin_that_reaches_it() {
    let sandbox = sandbox();
    let search = format!("{PLACE} --f1dot -3.1e-9:-1.1e-9:1e-9");
    let (all, _) = run(&sandbox, &format!("{search} --top 2400"));
    let loud = all.rows.partition_point(|row| row[1] >= 9.5);
    assert!((20..400).contains(&loud));
    for (options, len) in [("9.5", loud), ("9.5 --top 15", 15), ("9.5 --top 1e9", loud), ("1e6", 0)]
    {
        let (table, _) = run(&sandbox, &format!("{search} --threshold {options}"));
        assert_eq!(table.rows, all.rows[..len], "{options}");
    }
}

#[test]
fn the_sky_is_searched_by_ranges_in_a_grid_or_from_a_table() {
    let sandbox = sandbox();
    let search =
        |sky: &str| run(&sandbox, &format!("--freq 50 --f1dot -2.1e-9 --band 49.98,50.03 {sky}"));
    let (top, report) = search("--alpha 3.27:5.27:1 --delta -0.273:0.8:1");
    assert!(report.contains("6 templates at 6 sky positions"), "{report}");
    assert_eq!(top.rows[0][2..4], [4.27, -0.273]);

    let (top, report) = search("--all-sky 1.1 --threshold 0");
    assert!(report.contains("12 templates") && distinct(&top, "delta").len() == 3, "{report}");

    let (expected, _) = search("--alpha 16:18:36.7 --delta -15:38:30.3 --top 10");
    assert!(
        (expected.rows[0][2] - 4.27).abs() < 1e-5 && (expected.rows[0][3] + 0.273).abs() < 1e-5
    );
    for text in [
        "16:18:36.7 -15:38:30.3\n",
        "dec,ra\n-15:38:30.3,16:18:36.7\n",
        "ra;dec\n16:18:36,7;-15:38:30,3\n",
    ] {
        sandbox.write("bank.txt", text);
        assert_eq!(search("--templates bank.txt").0, expected, "{text}");
    }
    let refuse =
        |sky: &str, cause| sandbox.refuse(&format!("{DATA} --freq 50 -o out.csv {sky}"), &[cause]);
    refuse("--alpha 1:2:0.5 --delta 0", "a position or a range");
    refuse("--alpha 1 --delta 0:1.8:0.2", "declination is 1.8");
    refuse("--all-sky 1e-6", "over 1000000000 positions");
    refuse("--all-sky 1 --templates bank.txt", "leave out --all-sky");
}

#[test]
fn orbits_come_from_options_ranges_and_tables() {
    let sandbox = sandbox();
    let orbits =
        "--asini 0:0.2:0.1 --period 68000 --ecc 0.5 --argp 1 --tp 1238170000:1238180000:1e4";
    let rest = "--band 49.98,50.03 --threshold 12";
    let (top, report) =
        run(&sandbox, &format!("{PLACE} --f1dot -2.1e-9:-1.1e-9:1e-9 {orbits} {rest}"));
    assert_eq!(top.heading, "freq,twoF,alpha,delta,f1dot,f2dot,asini,period,ecc,argp,tp");
    assert!(
        report.contains("12 templates at 6 sky positions") && !report.contains("warning"),
        "{report}"
    );
    assert_eq!((top.rows[0][6], distinct(&top, "asini")), (0.0, vec![0.0, 0.1, 0.2]));

    let mut text = String::from("orbitTp,f1dot,asini [lt-s],ecc\n");
    for (f1dot, asini) in
        [-2.1e-9, -1.1e-9].into_iter().flat_map(|it| [(it, 0.0), (it, 0.1), (it, 0.2)])
    {
        text += &format!("1238170000,{f1dot},{asini},0.5\n1238180000,{f1dot},{asini},0.5\n");
    }
    sandbox.write("bank.csv", text);
    let (listed, _) =
        run(&sandbox, &format!("{PLACE} --templates bank.csv --period 68000 --argp 1 {rest}"));
    assert_eq!(listed.column("twoF"), top.column("twoF"));

    let (_, report) =
        run(&sandbox, &format!("{PLACE} --asini 1.44 --period 68000 --tp 1238170000"));
    assert!(
        report.contains("warning: SFTs of 1800 s are too long") && report.contains("1246 s"),
        "{report}"
    );
    for (orbit, cause) in [
        ("--asini 1 --period 68000", "needs asini, period and tp"),
        ("--ecc 0.1", "needs asini, period and tp"),
        ("--asini 1 --period 68000 --tp 0 --ecc 0:1:0.5", "eccentricity is 1"),
        ("--asini 1 --period 0.787 --tp 0", "faster than light"),
        ("--asini 1 --period 68000 --tp 0 --argp 90", "in radians"),
        ("--asini 9 --period 68000 --tp 0 --band 49.98,50.03", "leaves the band"),
    ] {
        sandbox.refuse(&format!("{DATA} {PLACE} {orbit} -o out.csv"), &[cause]);
    }
}
