//! What a follower reports, and what that costs.

use skel::{Backend, Float, Source};
use skel_remas::{BANDS, Error, FRAME, Follower, HOP, Mode, Note, Options, Position, Score, Tie};
use support::backends;

use crate::performance::{SCORE, SOUND, notes, played_at};

fn follower(backend: &Backend) -> Follower<f32> {
    Follower::new(&SCORE, 1.5, backend).unwrap()
}

fn assert_follows<T: Float>(beta: f64, backend: &Backend) {
    let path = Follower::<T>::new(&SCORE, beta, backend).unwrap().push(&SOUND).unwrap();
    for Note { on, .. } in notes() {
        let reached = path.iter().find(|it| it.score_seconds >= on - 0.001).expect("every note");
        let late = reached.audio_seconds - played_at(on);
        assert!(late.abs() < 0.1, "{backend}, beta {beta}: {late} s late at {on} s");
    }
}

#[test]
fn a_swaying_performance_is_followed_within_100_ms() {
    for backend in backends() {
        assert_follows::<f32>(1.5, &backend);
        assert_follows::<f64>(1.0, &backend);
    }
}

#[test]
fn chunking_does_not_matter() {
    let sound = &SOUND[..40 * HOP + 7];
    for backend in backends() {
        let whole = follower(&backend).push(sound).unwrap();
        assert!(whole.len() > 10, "{backend}");
        for len in [1, HOP + 1, FRAME] {
            let mut follower = follower(&backend);
            let chunks = sound.chunks(len).flat_map(|chunk| [chunk, &[]]);
            let path: Vec<Position> = chunks.flat_map(|it| follower.push(it).unwrap()).collect();
            assert_eq!(path, whole, "{backend}, chunks of {len}");
        }
    }
}

#[test]
fn silence_and_broken_samples_give_no_nan() {
    let broken = [f32::NAN, f32::INFINITY, f32::MAX, f32::NEG_INFINITY, f32::MIN].repeat(HOP);
    for backend in backends() {
        for beta in [-2.0, 0.0, 1.0, 1.5, 4.0] {
            let mut follower = Follower::<f32>::new(&SCORE, beta, &backend).unwrap();
            assert_eq!(follower.push(&[0.0; FRAME + HOP]).unwrap(), [], "{backend}, beta {beta}");
            for sound in [&SOUND[25 * HOP..40 * HOP], &broken, &[0.0; FRAME]] {
                follower.push(sound).unwrap();
                let stages = follower.stages();
                for stage in [stages.bands, stages.distortions, stages.costs] {
                    let values = stage.run(&backend).unwrap().into_vec().unwrap();
                    assert!(values.iter().all(|it| it.is_finite()), "{backend}, beta {beta}");
                }
            }
        }
    }
}

/// The positions reported for a steady sound, in a score of `len` whose positions are all alike.
fn steady(len: usize, frames: usize, tie: Tie, backend: &Backend) -> Vec<usize> {
    let mut silence = [1e-3; BANDS];
    silence[0] = 1.0;
    let score = Score::from_templates(vec![silence, SCORE.templates()[1]], vec![1; len]).unwrap();
    let mut options = Options::default();
    (options.beta, options.tie, options.mode) = (1.0, tie, Mode::Paper);
    let mut follower = Follower::<f32>::with_options(&score, options, backend).unwrap();
    let path = follower.push(&SOUND[25 * HOP..][..FRAME + (frames - 1) * HOP]).unwrap();
    path.iter().map(|it| it.index).collect()
}

#[test]
fn ties_go_to_the_first_the_last_or_any() {
    for backend in backends() {
        assert_eq!(steady(50, 1, Tie::First, &backend), [1], "{backend}");
        assert_eq!(steady(50, 3, Tie::Last, &backend), [4, 8, 12], "{backend}");
        assert_eq!(steady(300, 40, Tie::Last, &backend)[39], 160, "{backend}");
        assert!(matches!(steady(50, 1, Tie::Any, &backend)[..], [1..=4]), "{backend}");
    }
}

#[test]
fn a_player_who_outlasts_every_path_is_at_the_end() {
    for backend in backends() {
        assert_eq!(steady(3, 12, Tie::First, &backend)[8..], [2; 4], "{backend}");
    }
}

#[test]
fn a_beta_that_would_overflow_is_refused() {
    let backend = "cpu".parse().unwrap();
    for beta in [f64::NAN, f64::INFINITY, 10.0, -10.0] {
        let error = Follower::<f32>::new(&SCORE, beta, &backend).err().unwrap();
        assert!(matches!(error, Error::BadBeta { .. }));
        assert!(error.to_string().ends_with("in f32 it must lie between -2.5 and 4.1"), "{error}");
    }
    assert!(Follower::<f64>::new(&SCORE, 10.0, &backend).is_ok());
}
