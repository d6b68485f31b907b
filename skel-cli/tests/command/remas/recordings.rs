//! Accuracy on the real performances in `$SKEL_TEST_DATA/remas/data`, at the default beta.
//!
//! The ignored tests are too slow for a debug build: name a release one in `SKEL_BIN`.

use std::fs::{self, File};
use std::iter;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};
use skel::Backend;
use support::{backends, data};
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;
use symphonia::default::{get_codecs, get_probe};

use super::table::{Alignment, parse, share};
use super::tune::{Depth, wav};
use crate::sandbox::Sandbox;

/// A folder, and the percentages within 100 ms and 300 ms that each of [`MODES`] must reach there.
type Reference = (&'static str, [[f64; 2]; 2]);

/// The paper's figures are those of an f64 NumPy model, and the others are those in docs/remas.md.
const MODES: [&str; 2] = ["paper", "recover"];

const MOZART: Reference = ("mozart_piano", [[86.2, 98.8], [92.2, 100.0]]);
const FUGUE: Reference = ("bach_fugue_piano", [[95.6, 99.3], [92.6, 97.8]]);
const DOUBLE: Reference = ("bach_double_violin", [[96.5, 99.7], [97.1, 100.0]]);
const ANDANTE: Reference = ("bach_andante_violin", [[53.7, 89.5], [58.9, 82.1]]);

#[test]
fn mozart_on_the_cpu() {
    if let Some(recording) = Recording::find(MOZART) {
        recording.check("audio.flac", &"cpu".parse().unwrap(), 1.0);
    }
}

#[test]
#[ignore = "slow"]
fn every_recording_on_every_backend() {
    for recording in [MOZART, FUGUE, DOUBLE, ANDANTE].into_iter().filter_map(Recording::find) {
        for backend in backends() {
            recording.check("audio.flac", &backend, 1.0);
        }
    }
}

#[test]
#[ignore = "slow"]
fn mozart_as_48_khz_stereo() {
    let Some(recording) = Recording::find(MOZART) else { return };
    let samples = decode(File::open(recording.sandbox.path("audio.flac")).unwrap());
    let input = InterleavedSlice::new(&samples, 1, samples.len()).unwrap();
    let mut resampler = Fft::new(44_100, 48_000, 1024, 1, FixedSync::Input).unwrap();
    let resampled = resampler.process_all(&input, samples.len(), None).unwrap().take_data();
    recording.sandbox.write("stereo.wav", wav(&resampled, 48_000, 2, Depth::I16));
    for backend in backends() {
        recording.check("stereo.wav", &backend, 2.0);
    }
}

struct Recording {
    reference: Reference,
    sandbox: Sandbox,
    truth: Alignment,
}

impl Recording {
    fn find(reference: Reference) -> Option<Self> {
        let folder = data(&format!("remas/data/{}", reference.0))?;
        let read = |name| fs::read(folder.join(name)).expect(name);
        let sandbox = Sandbox::new();
        for name in ["score.mid", "audio.flac"] {
            sandbox.write(name, read(name));
        }
        Some(Self { reference, sandbox, truth: parse(&read("truth.csv")) })
    }

    /// Expects shares no more than `slack` points below the reference.
    fn check(&self, audio: &str, backend: &Backend, slack: f64) {
        let (name, all) = self.reference;
        for (mode, expected) in iter::zip(MODES, all) {
            let arguments =
                format!("remas score.mid {audio} -o out.csv --backend {backend} --mode {mode}");
            let report = self.sandbox.run(&arguments);
            let found = parse(&self.sandbox.read("out.csv"));
            let shares = [0.1, 0.3].map(|tolerance| share(&found, &self.truth, tolerance));
            let summary = format!("{name}, {audio}, {mode}, {backend}: {shares:.1?}, {expected:?}");
            println!("{summary}\n{report}");
            assert!(
                iter::zip(shares, expected).all(|(got, goal)| got >= goal - slack),
                "{summary}"
            );
        }
    }
}

/// The samples of a mono file.
fn decode(file: File) -> Vec<f32> {
    let stream = MediaSourceStream::new(Box::new(file), Default::default());
    let mut container =
        get_probe().probe(&Hint::new(), stream, Default::default(), Default::default()).unwrap();
    let parameters = container.tracks()[0].codec_params.as_ref().unwrap().audio().unwrap();
    let mut codec = get_codecs().make_audio_decoder(parameters, &Default::default()).unwrap();
    let mut samples = Vec::new();
    let mut block = Vec::<f32>::new();
    while let Some(packet) = container.next_packet().unwrap() {
        codec.decode(&packet).unwrap().copy_to_vec_interleaved(&mut block);
        samples.extend(&block);
    }
    samples
}
