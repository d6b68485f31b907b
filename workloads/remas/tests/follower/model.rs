//! Agreement, stage by stage, with the NumPy model in `SKEL_TEST_DATA`.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use skel::{Backend, Float, Number, Source, View};
use skel_remas::{FRAME, Follower, HOP, Mode, Options, SAMPLE_RATE, Score};
use support::{backends, data, python};

use crate::performance::SOUND;

/// The lines that `stages.py` prints.
fn run_model(folder: &Path, midi: &Path, beta: f64, sound: &[i16]) -> Option<[Vec<f64>; 7]> {
    let mut python = python("numpy")?
        .args(["-B", "-c", include_str!("stages.py")])
        .args([folder, midi])
        .arg(beta.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("python3 runs");
    let bytes: Vec<u8> = sound.iter().flat_map(|x| x.to_le_bytes()).collect();
    python.stdin.take().unwrap().write_all(&bytes).unwrap();
    let text = String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap();
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect();
    Some(text.lines().map(numbers).collect::<Vec<_>>().try_into().expect("seven arrays"))
}

/// Within `tolerance` of the greatest finite value, and infinite in the same places.
fn assert_close(ours: &[f64], model: &[f64], tolerance: f64, what: &str) {
    assert_eq!(ours.len(), model.len(), "{what}");
    let scale = model.iter().copied().filter(|it| it.is_finite()).fold(0.0, f64::max);
    for (n, (a, b)) in ours.iter().zip(model).enumerate() {
        assert!(a == b || (a - b).abs() <= tolerance * scale, "{what}[{n}]: {a}, not {b}");
    }
}

/// Compares the last frame's stages, and gives each row's frame and position.
fn follow<T: Float>(
    (score, beta, sound): (&Score, f64, &[f32]),
    model: &[Vec<f64>; 4],
    tolerance: f64,
    backend: &Backend,
) -> Vec<f64> {
    let mut options = Options::default();
    (options.beta, options.mode) = (beta, Mode::Paper);
    let mut follower = Follower::<T>::with_options(score, options, backend).unwrap();
    let path = follower.push(sound).unwrap();
    let read = |view: View<T, 1>| -> Vec<f64> {
        view.run(backend).unwrap().read().unwrap().iter().map(|&it| f64::of(it)).collect()
    };
    let gather = |values: Vec<f64>| score.base().iter().map(|&b| values[b as usize]).collect();
    let stages = follower.stages();
    let ours = [
        ("bands", read(stages.bands)),
        ("distortions", gather(read(stages.distortions))),
        ("costs", gather(read(stages.costs))),
        ("paths", read(stages.paths)),
    ];
    for ((stage, ours), model) in ours.iter().zip(model) {
        let what = format!("{backend}, {}, beta {beta}: {stage}", std::any::type_name::<T>());
        assert_close(ours, model, tolerance, &what);
    }
    let frame = |seconds: f64| (seconds * f64::from(SAMPLE_RATE) - FRAME as f64 / 2.0) / HOP as f64;
    path.iter().flat_map(|it| [frame(it.audio_seconds).round(), it.index as f64]).collect()
}

#[test]
fn every_stage_agrees_with_the_model() {
    let Some(folder) = data("remas") else { return };
    let midi = folder.join("data/mozart_piano/score.mid");
    let score = Score::from_midi(&std::fs::read(&midi).unwrap()).unwrap();
    // The two need not match for this, and the sound has a pause for the gate to wait through.
    let integers: Vec<i16> = SOUND[..60 * HOP].iter().map(|x| (x * 32768.0) as i16).collect();
    let sound: Vec<f32> = integers.iter().map(|&x| f32::from(x) / 32768.0).collect();

    for beta in [0.0, 1.0, 1.5] {
        let Some(model) = run_model(&folder, &midi, beta, &integers) else { return };
        let [templates, base, rows, stages @ ..] = model;
        assert_close(score.templates().as_flattened(), &templates, 1e-10, "templates");
        assert!(score.base().iter().map(|&b| f64::from(b)).eq(base));
        for backend in backends() {
            let case = (&score, beta, &sound[..]);
            assert_eq!(
                follow::<f64>(case, &stages, 1e-10, &backend),
                rows,
                "{backend}, beta {beta}"
            );
            assert_eq!(follow::<f32>(case, &stages, 1e-4, &backend).len(), rows.len());
        }
    }
}
