//! What a search refuses, and what it says.

use skel_fstat::{
    Band, Error, Grid, Noise, Observation, Result, Search, Simulation, Sky, Template,
};

use crate::setting::{
    BAND, GRID, SKY, START, assert_says, assumed, cpu, data, search, template, two_f,
};

#[test]
fn a_template_that_leaves_the_band_is_refused_and_the_search_goes_on() -> Result<()> {
    let mut search = search(&data(|_| ()))?;
    let good = two_f(&mut search)?;
    let opposite = Sky { alpha: SKY.alpha + std::f64::consts::PI, delta: -SKY.delta };
    let near_the_edge = [SKY, opposite].map(|sky| search.check(&template(sky, &[99.9751])).is_ok());
    assert!(near_the_edge[0] != near_the_edge[1], "the Doppler shift takes one of them out");

    for spin in [&[100.0245][..], &[99.9], &[100.0, -1e-5], &[100.0, 0.0, 1e300]] {
        let refusal = search.compute(&template(SKY, spin)).map(drop);
        assert!(matches!(refusal, Err(Error::OutOfBand { .. })), "{spin:?}");
    }
    assert_eq!(two_f(&mut search)?, good);
    Ok(())
}

#[test]
fn sfts_that_lack_the_band_are_named() {
    let wide = Band { low: 99.9, ..BAND };
    let outcome = Search::new(&data(|_| ()), wide, GRID, &Noise::default(), &cpu());
    assert_says(outcome, &["simulated H1", "holds 99.939", "margins is 99.867"]);
}

#[test]
fn a_time_outside_the_ephemeris_names_it() {
    let mut late = data(|_| ());
    late.sfts = data(|it| it.start += 86_400).sfts;
    assert_says(search(&late), &["model Earth", "1400087300"]);
}

#[test]
fn sfts_that_do_not_belong_together_are_named() {
    let with = |other: Observation| {
        let mut both = data(|_| ());
        both.sfts.extend(other.sfts);
        search(&both)
    };
    assert_says(with(data(|it| it.duration = 900)), &["900 s", "1800 s"]);
    assert_says(with(data(|it| it.start += 3600)), &["GPS 1400003600", "also in simulated H1"]);
    let lone = data(|it| (it.detectors, it.sfts) = (vec!["L1".into()], 1));
    assert_says(with(lone), &["simulated L1", "only SFT"]);
    assert_says(search(&data(|it| it.detectors.clear())), &["no SFT files"]);
}

#[test]
fn silence_cannot_be_whitened_by_its_median() {
    assert_says(search(&data(|it| it.sqrt_sx = 0.0)), &["simulated H1", "1400000000", "no noise"]);
}

#[test]
fn an_assumed_noise_is_refused_unless_two_f_is_in_range() -> Result<()> {
    let data = data(|_| ());
    let first_bin = |level: f64| -> Result<f64> {
        let noise = Noise::Assumed(vec![("H1".into(), level)]);
        Ok(two_f(&mut Search::new(&data, BAND, GRID, &noise, &cpu())?)?[0].into())
    };
    for level in [1e-32, 1e-12] {
        let ratio = first_bin(level)? * (level / 1e-23).powi(2) / first_bin(1e-23)?;
        assert!((ratio - 1.0).abs() < 1e-4, "{level}: {ratio}");
    }
    for level in [1e-100, 1e-46, 1e-40, 1.0, 1e23] {
        assert_says(first_bin(level), &["H1", "times the assumed noise", "1/√Hz"]);
    }
    Ok(())
}

#[test]
fn senseless_parameters_are_refused() {
    let data = data(|_| ());
    let new = |band, grid, noise| Search::new(&data, band, grid, &noise, &cpu());
    assert_says(new(BAND, Grid { step: 0.0, ..GRID }, assumed()), &["positive frequency step"]);
    assert_says(new(BAND, Grid { bins: 0, ..GRID }, assumed()), &["at least one bin"]);
    assert_says(new(BAND, Grid { step: 1e-15, ..GRID }, assumed()), &["needs a transform"]);
    assert_says(new(BAND, Grid { bins: usize::MAX, ..GRID }, assumed()), &["more than the band"]);
    assert_says(new(Band { low: 101.0, ..BAND }, GRID, assumed()), &["no SFT of 1800 s can hold"]);
    assert_says(new(BAND, GRID, Noise::RunningMedian(0)), &["at least one bin"]);
    assert_says(new(BAND, GRID, Noise::RunningMedian(usize::MAX)), &["no SFT of 1800 s can hold"]);
    assert_says(new(BAND, GRID, Noise::Assumed(Vec::new())), &["no level is given for H1"]);
    assert_says(new(BAND, GRID, Noise::Assumed(vec![("H1".into(), -1.0)])), &["cannot be -1"]);

    assert_says(Template::new(Sky { delta: 45.0, ..SKY }, 0.0, &[1.0]), &["radians"]);
    assert_says(Template::new(SKY, 0.0, &[f64::NAN]), &["finite"]);
    assert_says(Template::new(SKY, 0.0, &[1.0; 8]), &["at most 6"]);
    assert_says(Simulation::new(&["X1"], START, 2, BAND).run(&cpu()), &["X1", "H1, H2, K1"]);
}
