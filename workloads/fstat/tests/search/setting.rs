//! The data and the search that the tests start from.

use skel::Backend;
use skel_fstat::{
    Band, Grid, Noise, Observation, Orbit, Result, Search, Simulation, Sky, Template,
};

pub const START: i32 = 1_400_000_000;
pub const BAND: Band = Band { low: 99.975, high: 100.025 };
pub const GRID: Grid = Grid { step: 1e-5, bins: 100 };
pub const SKY: Sky = Sky { alpha: 2.0, delta: -0.5 };
pub const SCORPIUS: Orbit =
    Orbit { asini: 0.3, period: 68_023.7, ecc: 0.2, argp: 1.1, tp: 1_400_020_000.0 };

pub fn cpu() -> Backend {
    "cpu".parse().unwrap()
}

pub fn template(sky: Sky, spin: &[f64]) -> Template {
    Template::new(sky, START.into(), spin).unwrap()
}

pub fn assumed() -> Noise {
    Noise::Assumed(vec![("H1".into(), 1e-23), ("V1".into(), 1e-23)])
}

/// Four hours of noise in one detector, after a `change`.
pub fn data(change: impl FnOnce(&mut Simulation)) -> Observation {
    let mut simulation = Simulation::new(&["H1"], START, 8, BAND);
    change(&mut simulation);
    simulation.run(&cpu()).unwrap()
}

pub fn search(data: &Observation) -> Result<Search> {
    Search::new(data, BAND, GRID, &Noise::default(), &cpu())
}

/// 2F in each bin from 100 Hz.
pub fn two_f(search: &mut Search) -> Result<Vec<f32>> {
    Ok(search.compute(&template(SKY, &[100.0]))?.two_f().read()?.to_vec())
}

#[track_caller]
pub fn assert_says<T>(outcome: Result<T>, words: &[&str]) {
    let message = outcome.err().expect("a refusal").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
