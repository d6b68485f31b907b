//! Bad input gives one line that names the file and the cause, and leaves every file as it was.

use super::tune::{self, Depth, midi, wav};
use crate::sandbox::{Sandbox, noise};

/// A folder with good inputs, and earlier results to lose.
fn sandbox() -> Sandbox {
    tune::sandbox().with("out.csv", "an earlier result").with("out.svg", "an earlier result")
}

pub fn refuse_audio(sandbox: &Sandbox, name: &str, cause: &str) {
    let arguments = format!("remas score.mid {name} -o out.csv --plot out.svg");
    sandbox.refuse(&arguments, &[&format!("error: cannot read {name}: "), cause]);
}

#[test]
fn audio_that_is_cut_short() {
    let sandbox = sandbox();
    for name in ["tune.wav", "tune.flac", "tune.mp3", "tune.ogg"] {
        let whole = sandbox.read(name);
        for len in [whole.len() / 2, whole.len() - 1] {
            let name = format!("{len}-{name}");
            sandbox.write(&name, &whole[..len]);
            refuse_audio(&sandbox, &name, "cut short");
        }
    }
}

#[test]
fn audio_that_cannot_be_used() {
    let sandbox = sandbox();
    for (name, bytes, cause) in [
        ("empty.wav", vec![], "not WAV, AIFF, FLAC"),
        ("text.mp3", b"a list of errands\n".repeat(50), "not WAV, AIFF, FLAC"),
        ("midi.wav", midi(&[60]), "not WAV, AIFF, FLAC"),
        ("noise.flac", noise(20_000).to_vec(), "not WAV, AIFF, FLAC"),
        ("header.wav", wav(&[], 44_100, 1, Depth::I16), "no sound"),
        ("nan.wav", wav(&[0.0, f32::NAN], 44_100, 1, Depth::F32), "NaN"),
        ("slow.wav", wav(&[0.0], 1, 1, Depth::I16), "1 Hz"),
        ("still.wav", wav(&[0.0], 0, 1, Depth::I16), "rate"),
        ("start.flac", sandbox.read("tune.flac")[..30].to_vec(), "cut short"),
    ] {
        sandbox.write(name, bytes);
        refuse_audio(&sandbox, name, cause);
    }
    refuse_audio(&sandbox, "absent.wav", "os error 2");
}

#[test]
fn bad_scores() {
    let sandbox = sandbox();
    sandbox.write("rests.mid", midi(&[]));
    sandbox.write("cut.mid", &sandbox.read("score.mid")[..50]);
    for (name, cause) in [
        ("tune.flac", "MIDI"),
        ("rests.mid", "no notes"),
        ("cut.mid", "cut short"),
        ("absent.mid", "os error 2"),
    ] {
        sandbox.refuse(&format!("remas {name} tune.wav -o out.csv"), &[name, cause]);
    }
}

#[test]
fn bad_options() {
    let sandbox = sandbox();
    for (arguments, cause) in [
        ("tune.wav -o out.csv --beta nan", "NaN"),
        ("tune.wav -o out.csv --rate 8000", "describe standard input"),
        ("tune.wav -o out.csv --plot out.png", "must end in .svg"),
        ("tune.wav -o out.csv --plot absent/out.svg", "does not exist"),
        ("tune.wav -o out.svg --plot out.svg", "also the table"),
        ("tune.wav -o ./tune.wav", "also the audio"),
        ("tune.wav -o score.mid", "also the score"),
        ("- -o out.csv --channels 0", "--channels"),
        ("- -o out.csv", "standard input: it holds no samples"),
    ] {
        sandbox.refuse(&format!("remas score.mid {arguments}"), &[cause]);
    }
}
