//! The modes, the tuning, confidence and training.

use super::tune::{Depth, assert_follows, midi, play, sandbox, wav};

#[test]
fn a_tuning_is_reported_or_stated() {
    let sandbox = sandbox();
    let report = sandbox.run("remas score.mid tune.wav -o out.csv");
    assert!(report.contains("A is about 440 Hz") && !report.contains("lost"), "{report}");

    // The score is a tone lower than what is played.
    sandbox.write("low.mid", midi(&[58, 62, 65, 70, 63, 60]));
    for mode in ["recover", "paper"] {
        assert_follows(&sandbox, &format!("low.mid tune.wav --tuning 494 --mode {mode}"));
    }
    sandbox.refuse("remas score.mid tune.wav -o out.csv --tuning 44", &["between 220 and 880"]);
}

#[test]
fn a_cluster_follows_too() {
    assert_follows(&sandbox(), "score.mid tune.wav --backend cpu:1,cpu:1,cpu:1");
}

#[test]
fn a_wrong_rate_is_not_followed_in_silence() {
    let sandbox = sandbox();
    let confidence = |audio: &str| {
        let report = sandbox.run(&format!("remas score.mid {audio} -o out.csv --confidence"));
        let table = sandbox.text("out.csv");
        assert!(table.starts_with("audio_seconds,score_seconds,confidence\n"));
        (table.trim().rsplit_once(',').unwrap().1.parse::<f64>().unwrap(), report)
    };
    assert!(confidence("tune.wav").0 > 0.9);
    sandbox.write("wrong.wav", wav(&play(58_000).repeat(3), 44_100, 1, Depth::I16));
    let (last, report) = confidence("wrong.wav");
    assert!(
        last < 0.75
            && report.contains("lost at")
            && report.contains("warning: the follower was lost"),
        "{last}: {report}"
    );
}

#[test]
fn templates_are_trained_on_a_recording_of_the_piece() {
    let sandbox = sandbox();
    let report = assert_follows(&sandbox, "score.mid tune.wav --train tune.ogg");
    assert!(report.contains("learnt the chords of 100%"), "{report}");

    sandbox.write("part.wav", wav(&play(44_100)[..25_000], 44_100, 1, Depth::I16));
    for (file, cause) in
        [("part.wav", "are needed"), ("none.wav", "cannot read"), ("out.csv", "also the recording")]
    {
        sandbox.refuse(&format!("remas score.mid tune.wav -o out.csv --train {file}"), &[cause]);
    }
}
