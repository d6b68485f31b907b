//! Raw samples on standard input.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::containers::{aiff, constant_rate, rf64};
use super::table::parse;
use super::tune::{Depth, assert_aligned, pcm, play, sandbox};
use crate::sandbox::{Sandbox, succeed};

/// Only so that a row that never comes fails the test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(300);

/// Gives the command half a second of the tune, and leaves its input open.
fn start(sandbox: &Sandbox, output: &str) -> Child {
    let mut command = sandbox.command(&format!("remas score.mid - -o {output}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let samples = pcm(&play(44_100)[..5700 + 30 * 570], 1, Depth::I16);
    child.stdin.as_mut().unwrap().write_all(&samples).unwrap();
    child
}

/// The command, with `samples` on its standard input.
fn fed(sandbox: &Sandbox, samples: &[u8], options: &str) -> Command {
    sandbox.write("in.raw", samples);
    let mut command = sandbox.command(&format!("remas score.mid - {options}"));
    command.stdin(File::open(sandbox.path("in.raw")).unwrap());
    command
}

/// Whether `line` is the row of the last frame that [`start`] completes.
fn is_last_row(line: &str) -> bool {
    line.starts_with("0.452381,")
}

#[test]
fn a_row_is_flushed_as_soon_as_its_frame_is_whole() {
    let sandbox = sandbox();
    let mut child = start(&sandbox, "-");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(lines.any(|line| is_last_row(&line.unwrap()))));
    assert_eq!(receiver.recv_timeout(PATIENCE), Ok(true));
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_interrupted_run_keeps_its_rows() {
    let sandbox = sandbox();
    let mut child = start(&sandbox, "out.csv");
    let is_written =
        || fs::read_to_string(sandbox.path("out.csv")).is_ok_and(|s| s.lines().any(is_last_row));
    for _ in 0..10 * PATIENCE.as_secs() {
        if is_written() || child.try_wait().unwrap().is_some() {
            break;
        }
        thread::sleep(Duration::from_millis(100));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(is_written());
}

#[test]
fn rate_and_channels_can_be_given() {
    let samples = [pcm(&play(48_000), 2, Depth::I16), vec![0]].concat();
    let (rows, report) = succeed(&mut fed(&sandbox(), &samples, "-o - --rate 48000 --channels 2"));
    assert!(report.contains("last sample is incomplete"), "{report}");
    assert_aligned(rows.as_bytes(), "48 kHz stereo");
}

#[test]
fn an_audio_file_is_not_taken_for_samples() {
    let sandbox = sandbox();
    let files = ["tune.wav", "tune.flac", "tune.mp3", "tune.ogg"].map(|it| (it, sandbox.read(it)));
    for (name, bytes) in files.into_iter().chain([
        ("RF64", rf64(&sandbox.read("tune.wav"))),
        ("AIFF", aiff(false)),
        ("M4A", b"\0\0\0\x1cftypM4A ".repeat(1000)),
        ("AAC", [&b"\xff\xf1\x50\x80\x04\x1f\xfc"[..], &[1; 25]].concat().repeat(500)),
        ("untagged MP3", constant_rate(&sandbox)),
    ]) {
        let output = fed(&sandbox, &bytes, "-o out.csv").output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("not raw samples"), "{name}");
        assert!(!output.status.success() && !sandbox.path("out.csv").exists());
    }
}

#[test]
fn samples_may_start_as_a_frame_of_mp3_does() {
    let samples = [b"\xff\xfb\x90\0", &pcm(&play(44_100), 1, Depth::I16)[4..]].concat();
    let (rows, _) = succeed(&mut fed(&sandbox(), &samples, "-o -"));
    assert!(parse(rows.as_bytes()).last().unwrap().0 > 1.72);
}
