//! Bad input gives one line that names the cause, and leaves every file as it was.

use super::pulsar::{self, DATA, PLACE};
use crate::sandbox::Sandbox;

/// A folder with good inputs, and an earlier result to lose.
fn sandbox() -> Sandbox {
    pulsar::sandbox().with("out.csv", "an earlier result")
}

/// Refuses a good command line in which `right` has become `wrong`.
fn refuse(sandbox: &Sandbox, right: &str, wrong: &str, causes: &[&str]) {
    let good = format!("{DATA} {PLACE} -o out.csv");
    assert!(good.contains(right), "{right}");
    sandbox.refuse(&good.replacen(right, wrong, 1), causes);
}

#[test]
fn bad_files() {
    let sandbox = sandbox();
    let mut sft = sandbox.read("L1.sft");
    sandbox.write("cut.sft", &sft[..sft.len() - 1]);
    sft[100] ^= 1;
    sandbox.write("flipped.sft", sft);
    sandbox.write("early.dat", "0 60 1\n1000 499 0 0 0 1e-4 0 0 0 0\n");
    for (right, wrong, cause) in [
        ("L1.sft", "cut.sft", "block 24: it is cut short"),
        ("L1.sft", "flipped.sft", "block 1: its checksum is wrong"),
        ("L1.sft", "absent.sft", "os error 2"),
        ("L1.sft", "sun.dat", "does not start as an SFT"),
        ("L1.sft", "H1.sft", "1238166018"),
        ("earth.dat", "early.dat", "it covers GPS 970 to 1030"),
        ("earth.dat", "sun.dat", "not the Earth's"),
        ("sun.dat", "earth.dat", "not the Sun's"),
        ("sun.dat", "H1.sft", "not text"),
    ] {
        refuse(&sandbox, right, wrong, &[wrong, cause]);
    }
    refuse(&sandbox, "--freq 50", "--freq 60", &["H1.sft", "it holds 49.86"]);
}

#[test]
fn bad_options() {
    let sandbox = sandbox();
    for (right, wrong, cause) in [
        (" --sun sun.dat", "", "--sun"),
        (" --freq 50", "", "--freq"),
        (" -o out.csv", "", "--output"),
        ("out.csv", "L1.sft", "also an SFT file"),
        ("out.csv", "./sun.dat", "also an ephemeris"),
        ("800", "0", "0 is not positive"),
        ("800", "8.5", "not a whole number"),
        ("1e-5", "-1e-5", "not positive"),
        ("4.27", "nan", "'nan' is not a number"),
        ("4.27", "244.7", "in radians"),
        ("-0.273", "-15.6", "-15.6"),
    ] {
        refuse(&sandbox, right, wrong, &[cause]);
    }
    for (extra, cause) in [
        ("--demo", "cannot be used with"),
        ("--plot out.png", "must end in .svg"),
        ("--top 0", "not positive"),
        ("--band 50.1,50", "lower frequency comes first"),
        ("--band 50.002,50.02", "band"),
        ("--f1dot 0:1e-9:1e-10:1", "FROM:TO:STEP"),
        ("--f1dot 0:1e-9:0", "step is zero"),
        ("--f1dot 0:1e-9:10", "step is longer"),
        ("--f1dot 0:1e-9:1e-30", "over 1000000000"),
        ("--f1dot 0:1e-9:1e-15 --f2dot 0:1e-18:1e-24", "the limit is 1000000000"),
        ("--assume-sqrt-sx 1e-23", "name the detector"),
        ("--assume-sqrt-sx H1=1e-23", "L1"),
        ("--assume-sqrt-sx H1=1e-46,L1=1e-46 --plot out.svg", "times the assumed noise"),
    ] {
        refuse(&sandbox, "out.csv", &format!("out.csv {extra}"), &[cause]);
    }
}

#[test]
fn bad_tables() {
    let sandbox = sandbox();
    for (text, options, cause) in [
        ("", "", "bank.txt: it holds no row"),
        ("1 0.5 50\n1 x 50\n", "", "bank.txt: line 2, column 2"),
        ("1 0.5\n", "", "it has no column freq, so give --freq"),
        ("1 0.5 50\n", " --freq 50", "it has a column freq, so leave out --freq"),
        ("1 0.5 50\n\n1 28.6 50\n", "", "bank.txt: line 3"),
        ("alpha,delta,freq,f1dt\n1,0.5,50,0\n", "", "line 1: the column 'f1dt' is none of"),
        ("ra (deg),dec (deg),freq\n1,0.5,50\n", "", "alpha is in 'deg'"),
        ("# ra_deg dec_deg freq_hz\n1 0.5 50\n", "", "line 1: alpha is in 'deg'"),
        ("ra,dec,freq\nh,°,Hz\n1,0.5,50\n", "", "line 2: alpha is in 'h'"),
        ("ra,dec,freq,f1dot (Hz/day)\n1,0.5,50,0\n", "", "f1dot is in 'hz day'"),
        ("ra,dec,freq,f2dot [Hz/s]\n1,0.5,50,0\n", "", "f2dot is in 'hz s'"),
        ("ra,dec,freq_mHz\n1,0.5,50\n", "", "freq is in 'mhz'"),
        ("# All in degrees\nra,dec,freq\n1,0.5,50\n", "", "line 1 speaks of other units"),
        ("# lat lon nu\n0.5 1 50\n", "", "line 1: 'lat lon nu' is no heading"),
        ("lat lon nu\n# made by a script\n0.5 1 50\n", "", "line 1: 'lat lon nu' is no heading"),
        ("# Columns: lat lon nu\n0.5 1 50\n", "", "the column 'lat' is none of"),
        ("# 1: dec\n# 2: ra\n0.5 1 50\n", "", "--columns"),
        ("0,4.27,-0.273,50\n1,1,0.5,50\n", "", "--row-labels yes"),
        ("0,1\n1.5,0.5\n", " --freq 50", "--heading yes"),
        ("alpha,delta,freq,f0\n1,0.5,50,50\n", "", "two columns are freq"),
        ("alpha,delta,freq\n1.5,0.5,50,0\n", "", "names 3 columns, but there are 4"),
        ("1 0.5 50\n1 0.5 50.04\n", " --band 49.98,50.03", "the template on line 2"),
    ] {
        sandbox.write("bank.txt", text);
        refuse(&sandbox, PLACE, &format!("--templates bank.txt{options}"), &[cause]);
    }
}
