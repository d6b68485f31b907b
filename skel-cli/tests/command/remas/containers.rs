//! Every sample of a file is read at its right time, or else the file is refused.

use super::bad_input::refuse_audio;
use super::table::parse;
use super::tune::{Depth, assert_aligned, pcm, play, sandbox, wav};
use crate::sandbox::{Sandbox, noise};

/// The rows, and standard error.
fn follow(sandbox: &Sandbox, audio: &[u8]) -> (Vec<u8>, String) {
    sandbox.write("audio", audio);
    let report = sandbox.run("remas score.mid audio -o out.csv");
    (sandbox.read("out.csv"), report)
}

fn refuse(sandbox: &Sandbox, audio: &[u8], cause: &str) {
    sandbox.write("audio", audio);
    refuse_audio(sandbox, "audio", cause);
}

/// `wav`, with a header that claims `len` bytes of samples.
fn claiming(wav: &[u8], len: u32) -> Vec<u8> {
    let [whole, samples] = [len.saturating_add(36), len].map(u32::to_le_bytes);
    [&wav[..4], &whole, &wav[8..40], &samples, &wav[44..]].concat()
}

pub fn rf64(wav: &[u8]) -> Vec<u8> {
    let len = wav.len() as u64 - 44;
    let sizes = [len + 72, len, len / 2].map(u64::to_le_bytes).concat();
    let rest = &claiming(wav, u32::MAX)[12..];
    [&b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0"[..], &sizes, &[0; 4], rest].concat()
}

pub fn aiff(format_last: bool) -> Vec<u8> {
    let chunk = |tag: &[u8], body: &[u8]| [tag, &(body.len() as u32).to_be_bytes(), body].concat();
    let mut samples = pcm(&play(44_100), 1, Depth::I16);
    samples.chunks_mut(2).for_each(<[u8]>::reverse);
    let count = (samples.len() as u32 / 2).to_be_bytes();
    // One channel, and after the count 16 bits at 44100 Hz.
    let format = [&[0, 1], &count[..], b"\0\x10\x40\x0e\xac\x44\0\0\0\0\0\0"].concat();
    let mut chunks = [chunk(b"COMM", &format), chunk(b"SSND", &[vec![0; 8], samples].concat())];
    chunks.rotate_left(format_last.into());
    chunk(b"FORM", &[b"AIFF".to_vec(), chunks.concat()].concat())
}

/// The frames of `tune.mp3`, each of 144 bytes, without its tag and the frame that counts them.
pub fn constant_rate(sandbox: &Sandbox) -> Vec<u8> {
    let whole = sandbox.read("tune.mp3");
    whole[whole.len() - 76 * 144..].to_vec()
}

#[test]
fn every_spelling_of_the_samples_gives_the_same_rows() {
    let sandbox = sandbox();
    let plain = sandbox.read("tune.wav");
    let expected = follow(&sandbox, &plain).0;
    let list = [&b"LIST\xd1\x07\0\0"[..], &[b'x'; 2001]].concat();
    let piped =
        [0, 0x7FFF_F000, 0x7FFF_EFFC, 0x8000_0000, u32::MAX].map(|len| claiming(&plain, len));
    let others = [
        [rf64(&plain), list.clone()].concat(),
        [&plain[..36], &list, &[0], &plain[36..], &list, &[0; 2000]].concat(),
        aiff(false),
        aiff(true),
    ];
    for (number, bytes) in piped.iter().chain(&others).enumerate() {
        let (rows, report) = follow(&sandbox, bytes);
        assert!(rows == expected && !report.contains("warning"), "{number}: {report}");
    }
}

#[test]
fn tags_around_the_sound_change_nothing() {
    let sandbox = sandbox();
    for name in ["tune.wav", "tune.flac", "no-length.mp3", "tune.ogg"] {
        let plain = sandbox.read(name);
        let tagged = [&b"ID3\x03\0\0\0\0\x01\0"[..], &[0; 128], &plain, b"TAG", &[b' '; 125]];
        let (rows, report) = follow(&sandbox, &tagged.concat());
        assert!(rows == follow(&sandbox, &plain).0 && !report.contains("warning"), "{name}");
        assert!(parse(&rows).last().unwrap().0 > 1.72, "{name}");
    }
}

#[test]
fn joined_files_and_stale_lengths_are_refused() {
    let sandbox = sandbox();
    let short = wav(&play(8000)[..1000], 8000, 1, Depth::I16);
    let [flac, mp3, ogg] = ["tune.flac", "tune.mp3", "tune.ogg"].map(|name| sandbox.read(name));
    for first in [&short, &claiming(&short, 0), &flac, &mp3, &ogg] {
        for second in [first, &short] {
            refuse(&sandbox, &[&first[..], second].concat(), "a second recording");
        }
    }
    refuse(&sandbox, &aiff(false).repeat(2), "a second recording");
    refuse(&sandbox, &[mp3, constant_rate(&sandbox)].concat(), "past the length");
    refuse(&sandbox, &claiming(&sandbox.read("tune.wav"), 16_000), "past the length");
}

#[test]
fn a_flac_of_unknown_length_must_end_with_a_frame() {
    let sandbox = sandbox();
    let mut flac = sandbox.read("tune.flac");
    flac[22..26].fill(0);
    assert_aligned(&follow(&sandbox, &flac).0, "unknown length");
    refuse(&sandbox, &flac[..flac.len() - 9], "cut short");
}

#[test]
fn damage_is_reported_and_shifts_nothing() {
    let sandbox = sandbox();
    let [flac, mp3, ogg] = ["tune.flac", "tune.mp3", "tune.ogg"].map(|name| sandbox.read(name));
    let bare = constant_rate(&sandbox);
    for (whole, at) in
        [(&flac, 100), (&flac, 6000), (&ogg, 6000), (&mp3, 6000), (&bare, 0), (&bare, 6000)]
    {
        let end = |rows: &[u8]| parse(rows).last().unwrap().0;
        let expected = end(&follow(&sandbox, whole).0);
        for hole in [vec![0; 700], noise(700).to_vec()] {
            let (rows, report) =
                follow(&sandbox, &[&whole[..at], &hole, &whole[at + 700..]].concat());
            assert!(
                report.contains("warning: audio: ") && end(&rows) == expected,
                "{at}: {report}"
            );
        }
    }
    assert!(follow(&sandbox, &bare[..6000]).1.contains("are damaged"));
}

#[test]
fn a_hole_of_unknown_length_is_refused() {
    let sandbox = sandbox();
    let constant = constant_rate(&sandbox);
    let mut variable = sandbox.read("no-length.mp3");
    variable[3000..3700].fill(0);
    for bytes in [variable, [&constant[..3000], &constant[3700..]].concat()] {
        refuse(&sandbox, &bytes, "no telling how much time");
    }
    refuse(&sandbox, &[&constant[..], &[0; 500 * 144], &constant].concat(), "over 10 s");
}
