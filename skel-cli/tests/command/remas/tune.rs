//! Six even notes as a score, and played with a varying tempo. See also `fixtures/make.sh`.

use std::f64::consts::TAU;

use super::table::{parse, share};
use crate::sandbox::Sandbox;

const PITCHES: [u8; 6] = [60, 64, 67, 72, 65, 62];
/// When each note is played, and when the last one ends. In the score each lasts 0.25 s.
const ONSETS: [f64; 7] = [0.3, 0.5, 0.75, 1.05, 1.4, 1.6, 1.8];

pub const FIXTURES: [(&str, &[u8]); 4] = [
    ("tune.flac", include_bytes!("fixtures/tune.flac")),
    ("tune.mp3", include_bytes!("fixtures/tune.mp3")),
    ("no-length.mp3", include_bytes!("fixtures/no-length.mp3")),
    ("tune.ogg", include_bytes!("fixtures/tune.ogg")),
];

/// A folder with `score.mid`, `tune.wav` and the fixtures.
pub fn sandbox() -> Sandbox {
    let tune = wav(&play(44_100), 44_100, 1, Depth::I16);
    let sandbox = Sandbox::new().with("score.mid", midi(&PITCHES)).with("tune.wav", tune);
    FIXTURES.into_iter().fold(sandbox, |sandbox, (name, bytes)| sandbox.with(name, bytes))
}

/// Expects `skel remas` to follow the tune with these `arguments`, and gives standard error.
pub fn assert_follows(sandbox: &Sandbox, arguments: &str) -> String {
    let report = sandbox.run(&format!("remas {arguments} -o out.csv"));
    assert_aligned(&sandbox.read("out.csv"), &format!("{arguments}: {report}"));
    report
}

/// Expects every note to be found within 60 ms, about half a frame, and rows up to the end.
pub fn assert_aligned(csv: &[u8], context: &str) {
    let found = parse(csv);
    let truth: Vec<_> = (0..PITCHES.len()).map(|i| (ONSETS[i], 0.25 * i as f64)).collect();
    // The gate opens as the first note enters a frame, which is 65 ms ahead of the frame's centre.
    assert_eq!(share(&found, &truth[..1], 0.1), 100.0, "{context}: {found:?}");
    assert_eq!(share(&found, &truth[1..], 0.06), 100.0, "{context}: {found:?}");
    assert!(found.last().unwrap().0 > ONSETS[6] - 0.08, "{context}: {found:?}");
}

/// Eighth notes at the default tempo, in format 0.
pub fn midi(pitches: &[u8]) -> Vec<u8> {
    let notes = pitches.iter().flat_map(|&pitch| [0, 0x90, pitch, 80, 48, 0x80, pitch, 0]);
    let track: Vec<_> = notes.chain([0, 0xff, 0x2f, 0]).collect();
    [b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk", &(track.len() as u32).to_be_bytes()[..], &track]
        .concat()
}

pub fn play(rate: u32) -> Vec<f32> {
    let sample = |t: f64| {
        let Some(note) = ONSETS.iter().rposition(|&onset| onset <= t) else { return 0.0 };
        let hertz = 440.0 * ((f64::from(PITCHES[note]) - 69.0) / 12.0).exp2();
        [1.0, 2.0, 3.0].map(|h| (TAU * h * hertz * t).sin() / h / 4.0).iter().sum::<f64>() as f32
    };
    let times = (0..).map(|n| f64::from(n) / f64::from(rate));
    times.take_while(|&t| t < ONSETS[6]).map(sample).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    U8 = 1,
    I16 = 2,
    I24 = 3,
    F32 = 4,
}

/// Interleaved samples. Only the last channel sounds, so that reading the first alone fails.
pub fn pcm(samples: &[f32], channels: u16, depth: Depth) -> Vec<u8> {
    let encode = |x: f32| match depth {
        Depth::U8 => vec![(128.0 + 128.0 * x).round() as u8],
        Depth::I16 => ((32_768.0 * x).round() as i16).to_le_bytes().to_vec(),
        Depth::I24 => ((8_388_608.0 * x).round() as i32).to_le_bytes()[..3].to_vec(),
        Depth::F32 => x.to_le_bytes().to_vec(),
    };
    let silent = encode(0.0).repeat(usize::from(channels) - 1);
    samples.iter().flat_map(|&x| [&silent[..], &encode(x)].concat()).collect()
}

pub fn wav(samples: &[f32], rate: u32, channels: u16, depth: Depth) -> Vec<u8> {
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body].concat();
    let encoding: u16 = if depth == Depth::F32 { 3 } else { 1 };
    let stride = channels * depth as u16;
    let format = [
        [encoding, channels].map(u16::to_le_bytes).concat(),
        [rate, rate * u32::from(stride)].map(u32::to_le_bytes).concat(),
        [stride, 8 * depth as u16].map(u16::to_le_bytes).concat(),
    ];
    let data = chunk(b"data", &pcm(samples, channels, depth));
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunk(b"fmt ", &format.concat()), data].concat())
}
