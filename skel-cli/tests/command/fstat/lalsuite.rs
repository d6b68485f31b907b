//! Agreement with LALSuite on the cases in `$SKEL_TEST_DATA/fstat`.

use std::fs;

use serde_json::Value;
use support::{backends, data};

use super::table::{Table, argmax};
use crate::sandbox::Sandbox;

const TOLERANCE: f64 = 2e-3;

struct Case {
    sandbox: Sandbox,
    params: Value,
    expected: Table,
}

impl Case {
    /// Copies the case's files, since a command line here is split at spaces.
    fn open(name: &str) -> Option<Self> {
        let folder = data(&format!("fstat/{name}"))?;
        let read = |file: &str| fs::read(folder.join(file)).unwrap();
        let params: Value = serde_json::from_slice(&read("params.json")).unwrap();
        let sandbox = Sandbox::new();
        words(&params["sft_files"]).iter().for_each(|file| sandbox.write(file, read(file)));
        for body in ["earth", "sun"] {
            sandbox.write(body, read(params[format!("{body}_ephemeris")].as_str().unwrap()));
        }
        Some(Self { sandbox, params, expected: Table::parse(&read("twoF.csv")) })
    }

    fn run(&self, number: usize, sfts: &[&str], options: &str) -> Table {
        let params = &self.params;
        let template = &self.params["templates"][number];
        let mut line = format!("fstat --sfts {} --earth earth --sun sun", sfts.join(" "));
        let spin =
            ["freq", "f1dot", "f2dot"].into_iter().zip(template["fkdot"].as_array().unwrap());
        for (option, value) in spin.chain([
            ("alpha", &template["alpha"]),
            ("delta", &template["delta"]),
            ("dfreq", &params["d_freq"]),
            ("bins", &params["n_bins"]),
            ("ref-time", &params["ref_time"]),
            ("median-window", &params["median_window"]),
        ]) {
            line += &format!(" --{option} {value}");
        }
        for (option, value) in template["orbit"].as_object().into_iter().flatten() {
            line += &format!(" --{option} {value}");
        }
        for (detector, level) in params["assume_sqrt_sx"].as_object().into_iter().flatten() {
            line += &format!(" --assume-sqrt-sx {detector}={level}");
        }
        self.sandbox.run(&format!("{line} {options} -o out.csv"));
        Table::parse(&self.sandbox.read("out.csv"))
    }

    /// Checks the relative L2 error of a `column` such as `twoF_H1`, and the error at LALSuite's peak.
    fn check(&self, number: usize, table: &Table, column: &str, context: &str) {
        let found = table.column(column);
        let bins = self.params["n_bins"].as_u64().unwrap() as usize;
        assert_eq!(found.len(), bins);
        let expected =
            &self.expected.column(&column.replace("twoF", "resamp"))[number * bins..][..bins];
        let norm = |values: &[f64]| values.iter().map(|x| x * x).sum::<f64>().sqrt();
        let difference: Vec<_> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
        let peak = argmax(expected);
        let errors = [
            2.0 * norm(&difference) / (norm(&found) + norm(expected)),
            (difference[peak] / expected[peak]).abs(),
        ];
        let summary = format!("{context}, template {number}, {column}: {errors:?}");
        println!("{summary}");
        assert!(errors.iter().all(|&error| error < TOLERANCE), "{summary}");
    }
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

fn agrees(name: &str) {
    let Some(case) = Case::open(name) else { return };
    let params = &case.params;
    let sfts = words(&case.params["sft_files"]);
    let band = format!("--band {},{}", params["f_cover_min"], params["f_cover_max"]);
    let own = words(&params["detectors"]).into_iter().map(|name| format!("twoF_{name}"));
    let columns: Vec<_> = own.chain(["twoF".into()]).collect();

    for backend in backends() {
        for number in 0..params["templates"].as_array().unwrap().len() {
            let table =
                case.run(number, &sfts, &format!("{band} --per-detector --backend {backend}"));
            for column in &columns {
                case.check(number, &table, column, &format!("{name} on {backend}"));
            }
        }
    }
}

/// For a case that LALSuite computed in the narrowest band, since results depend a little on it.
fn agrees_in_the_derived_band_too(name: &str) {
    agrees(name);
    let Some(case) = Case::open(name) else { return };
    let mut sfts = words(&case.params["sft_files"]);
    let derived = case.run(0, &sfts, "--per-detector");
    case.check(0, &derived, "twoF", &format!("{name} with a derived band"));
    sfts.reverse();
    assert!(case.run(0, &sfts, "--per-detector") == derived, "{name}: the files' order matters");
}

#[test]
fn a_signal_alone() {
    agrees_in_the_derived_band_too("data/h1_signal_only");
}

#[test]
fn a_signal_in_noise_with_gaps() {
    agrees_in_the_derived_band_too("data/h1l1_signal_noise_gaps");
}

#[test]
fn noise_alone() {
    agrees_in_the_derived_band_too("data/l1v1_noise_only");
}

#[test]
fn sfts_cut_into_adjoining_bands() {
    agrees("more/narrowband_pole");
}

#[test]
fn a_binary() {
    agrees("more/binary_h1l1");
}
