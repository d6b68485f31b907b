//! What performers do that the score does not say.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use skel::{Backend, Rng};
use skel_remas::{
    Error, Follower, HOP, Mode, Note, Options, Position, SAMPLE_RATE, Score, Training,
};
use support::backends;

/// The seconds of each note.
const STEP: f64 = 0.15;
const NOTES: usize = 36;

/// Leaps at random, so that no passage is like another.
fn melody(seed: u64) -> Vec<u8> {
    let mut rng = Rng::new(seed, 0);
    let leap = |pitch: &mut u32, _| {
        *pitch = (*pitch + 1 + rng.next_u32() % 23) % 24;
        Some(57 + *pitch as u8)
    };
    (0..NOTES).scan(0, leap).collect()
}

static MELODY: LazyLock<Vec<u8>> = LazyLock::new(|| melody(1));

fn score(melody: &[u8]) -> Score {
    let note = |(n, &pitch)| Note::new(n as f64 * STEP, (n + 1) as f64 * STEP, pitch);
    Score::from_notes(&melody.iter().enumerate().map(note).collect::<Vec<_>>()).unwrap()
}

struct Player {
    a: f64,
    /// The amplitude of each partial.
    timbre: &'static [f64],
    noise: f64,
}

const PLAYER: Player = Player { a: 440.0, timbre: &[1.0, 0.4, 0.25, 0.1], noise: 0.001 };

impl Player {
    /// Plays the notes of the melody with these numbers, and rests for each `None`.
    fn play(&self, notes: &[Option<usize>]) -> Vec<f32> {
        let rate = f64::from(SAMPLE_RATE);
        let mut rng = Rng::new(3, 0);
        let sample = |n: usize| {
            let t = n as f64 / rate;
            let tone = notes[(t / STEP) as usize].map_or(0.0, |note| {
                let angle = TAU * t * self.a * ((f64::from(MELODY[note]) - 69.0) / 12.0).exp2();
                let partials = self.timbre.iter().zip(1..);
                partials.map(|(size, h)| size * (angle * f64::from(h)).sin()).sum()
            });
            (0.1 * tone + self.noise * rng.normal::<f64>()) as f32
        };
        (0..(notes.len() as f64 * STEP * rate) as usize - 1).map(sample).collect()
    }
}

fn notes(range: std::ops::Range<usize>) -> Vec<Option<usize>> {
    range.map(Some).collect()
}

fn follow(
    score: &Score,
    options: Options,
    sound: &[f32],
    backend: &Backend,
) -> (Vec<Position>, f64) {
    let mut follower = Follower::<f32>::with_options(score, options, backend).unwrap();
    (follower.push(sound).unwrap(), follower.tuning())
}

/// How many of the last `count` notes that were `played` are placed right, halfway through.
fn placed(path: &[Position], played: &[Option<usize>], count: usize) -> usize {
    let is_right = |&n: &usize| {
        let position = path.iter().find(|it| it.audio_seconds >= (n as f64 + 0.5) * STEP);
        position.is_some_and(|it| Some((it.score_seconds / STEP) as usize) == played[n])
    };
    (played.len() - 1 - count..played.len() - 1).filter(is_right).count()
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

#[test]
fn a_repeat_a_cut_and_a_late_start_are_followed() {
    let score = score(&MELODY);
    let in_tune = options(|it| it.tuning = Some(440.0));
    for played in [
        [notes(0..12), notes(2..12)].concat(),
        [notes(0..4), notes(25..35)].concat(),
        notes(20..32),
    ] {
        let sound = PLAYER.play(&played);
        for backend in backends() {
            let (path, _) = follow(&score, in_tune, &sound, &backend);
            assert_eq!(placed(&path, &played, 6), 6, "{backend}, {played:?}");
        }
    }
}

#[test]
fn the_papers_follower_only_goes_forward() {
    let played = [notes(0..12), notes(2..12)].concat();
    let paper = options(|it| it.mode = Mode::Paper);
    let (path, _) = follow(&score(&MELODY), paper, &PLAYER.play(&played), &"cpu".parse().unwrap());
    assert_eq!(placed(&path, &played, 6), 0);
}

#[test]
fn a_pause_holds_the_position() {
    let played = [notes(0..8), vec![None; 10], notes(8..12)].concat();
    for backend in backends() {
        let (path, _) =
            follow(&score(&MELODY), Options::default(), &PLAYER.play(&played), &backend);
        let paused = path.iter().filter(|it| (9.0..17.0).contains(&(it.audio_seconds / STEP)));
        for position in paused {
            assert!(
                position.is_pause && (position.score_seconds - 8.0 * STEP).abs() < 0.1,
                "{backend}: {position:?}"
            );
        }
        assert_eq!(placed(&path, &played, 3), 3, "{backend}");
    }
}

#[test]
fn of_two_copies_of_a_passage_the_nearer_is_taken() {
    let score = score(&[&MELODY[..12], &MELODY[20..], &MELODY[..12]].concat());
    let backend = "cpu".parse().unwrap();
    for (before, copy) in [(20..23, 0), (30..36, 28)] {
        let sound = PLAYER.play(&[notes(before), notes(2..10)].concat());
        let (path, _) = follow(&score, options(|it| it.tuning = Some(440.0)), &sound, &backend);
        assert_eq!((path[path.len() - 1].score_seconds / STEP) as usize, copy + 9);
    }
}

#[test]
fn the_tuning_is_found_or_stated() {
    let score = score(&MELODY);
    let played = notes(0..12);
    for (backend, pitches) in
        backends().iter().zip([[392.0, 428.0], [415.0, 466.0]].into_iter().cycle())
    {
        for a in pitches {
            let sound = Player { a, ..PLAYER }.play(&played);
            let (path, found) = follow(&score, Options::default(), &sound, backend);
            assert!(
                (found - a).abs() < 2.0 && placed(&path, &played, 6) == 6,
                "{backend}: {found} for {a}"
            );
        }
    }
    let backend = "cpu".parse().unwrap();
    let sound = Player { a: 350.0, ..PLAYER }.play(&played);
    let (path, found) = follow(&score, options(|it| it.tuning = Some(350.0)), &sound, &backend);
    assert_eq!((placed(&path, &played, 11), found), (11, 350.0));
    for a in [0.0, 44.0, f64::NAN] {
        let refused =
            Follower::<f32>::with_options(&score, options(|it| it.tuning = Some(a)), &backend);
        assert!(matches!(refused, Err(Error::BadTuning(_))));
    }
}

#[test]
fn noise_as_loud_as_the_music_is_neither_a_first_note_nor_in_the_way() {
    let played = [vec![None; 6], notes(0..10)].concat();
    let sound = Player { noise: 0.08, ..PLAYER }.play(&played);
    let (path, _) = follow(&score(&MELODY), Options::default(), &sound, &"cpu".parse().unwrap());
    assert!((path[0].audio_seconds - 6.0 * STEP).abs() < 0.1, "{:?}", path[0]);
    assert_eq!(placed(&path, &played, 9), 9);
}

#[test]
fn another_piece_loses_the_follower() {
    let sound = PLAYER.play(&notes(0..16));
    let backend = "cpu".parse().unwrap();
    for mode in [Mode::Recover, Mode::Paper] {
        let last = |melody: &[u8]| {
            let (path, _) = follow(&score(melody), options(|it| it.mode = mode), &sound, &backend);
            *path.last().unwrap()
        };
        let (right, wrong) = (last(&MELODY), last(&melody(2)));
        assert!(right.confidence > 0.9 && !right.is_lost && wrong.is_lost, "{right:?}, {wrong:?}");
    }
}

#[test]
fn training_learns_an_instrument() {
    let score = score(&MELODY[..10]);
    let in_tune = options(|it| it.tuning = Some(440.0));
    let reedy = Player { timbre: &[0.8, 0.0, 1.0, 0.0, 0.7], ..PLAYER };
    let sound = reedy.play(&[vec![None], notes(0..10)].concat());
    for backend in backends() {
        let mut training = Training::<f32>::new(&score, in_tune, &backend).unwrap();
        training.push(&sound[..50 * HOP]).unwrap();
        assert!((0.2..0.6).contains(&training.coverage()), "{backend}");
        training.push(&sound[50 * HOP..]).unwrap();
        assert_eq!(training.coverage(), 1.0, "{backend}");
        let trained = training.finish().unwrap();
        assert_eq!((trained.base(), trained.templates()[0][0] > 0.0), (score.base(), true));

        // The third partial is 19 semitones up, and the model has it at a third of the first.
        let ratio = |score: &Score| {
            let template = score.templates()[3];
            let band = usize::from(MELODY[2]) - 24;
            template[band + 19] / template[band]
        };
        assert!(ratio(&score) < 0.4 && ratio(&trained) > 0.65, "{backend}: {}", ratio(&trained));
    }
}
