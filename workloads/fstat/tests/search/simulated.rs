//! What must hold of data whose contents are known.

use skel::prelude::*;
use skel_fstat::{Band, Grid, Noise, Orbit, Pulsar, Result, Search, Simulation, Sky, Template};
use support::backends;

use crate::setting::{BAND, SCORPIUS, SKY, START, assumed, template};

const SFTS: usize = 48;
const SPAN: f64 = SFTS as f64 * 1800.0;

fn simulation(pulsar: Option<Pulsar>) -> Simulation {
    let mut simulation = Simulation::new(&["V1", "H1"], START, SFTS, BAND);
    simulation.pulsar = pulsar;
    simulation
}

fn pulsar(cos_iota: f64) -> Pulsar {
    let template = template(SKY, &[100.0, -4e-9, 2e-14]);
    Pulsar { template, h0: 6e-25, cos_iota, psi: 0.3, phi0: 1.0 }
}

#[test]
fn a_pulsar_in_noise_is_found_only_by_its_own_template() -> Result<()> {
    let grid = Grid { step: 5e-6, bins: 1000 };
    for backend in backends() {
        let data = simulation(Some(pulsar(0.8))).run(&backend)?;
        let mut search = Search::new(&data, BAND, grid, &Noise::default(), &backend)?;
        let mut peak = |sky, spindown| -> Result<_> {
            let statistic = search.compute(&template(sky, &[99.998, spindown, 2e-14]))?;
            Ok(statistic.two_f().argmax().run(&backend)?.get()?)
        };
        let (loudest, at) = peak(SKY, -4e-9)?;
        assert!(loudest > 120.0 && at == [400], "{backend}: {loudest} at {at:?}");
        assert!(peak(SKY, 4e-9)?.0 < loudest / 3.0, "{backend}");
        assert!(peak(Sky { alpha: 5.0, delta: 0.5 }, -4e-9)?.0 < loudest / 3.0, "{backend}");
        assert_eq!(peak(SKY, -4e-9)?, (loudest, at), "{backend}");
    }
    Ok(())
}

/// For circular polarisation, the squared signal-to-noise ratio is `h0² (A + B) T / S`.
#[test]
fn without_noise_two_f_is_the_squared_signal_to_noise_ratio() -> Result<()> {
    let pulsar = pulsar(1.0);
    let grid = Grid { step: 5e-6, bins: 1 };
    let mut silent = simulation(Some(pulsar));
    silent.sqrt_sx = 0.0;
    for backend in backends() {
        let mut search = Search::new(&silent.run(&backend)?, BAND, grid, &assumed(), &backend)?;
        let found = search.compute(&pulsar.template)?;
        let network = (found.two_f().read()?[0], found.antenna());
        let hanford = (found.two_f_of("H1")?.read()?[0], found.antenna_of("H1")?);
        for (two_f, antenna) in [network, hanford] {
            let expected = (pulsar.h0 / 1e-23).powi(2) * (antenna.a + antenna.b) * 1800.0;
            assert!((f64::from(two_f) / expected - 1.0).abs() < 0.02, "{two_f}, not {expected}");
        }
    }
    Ok(())
}

#[test]
fn without_noise_the_estimate_is_the_pulsar() -> Result<()> {
    let grid = Grid { step: 5e-6, bins: 8 };
    for (backend, (cos_iota, psi, phi0, orbit)) in backends().iter().flat_map(|backend| {
        let wide = Orbit { period: 1e6, asini: 5.0, ecc: 0.7, ..SCORPIUS };
        [(0.5, 0.3, 1.0, None), (-0.2, -0.7, 5.9, Some(wide)), (0.0, 0.75, 3.5, None)]
            .map(|it| (backend, it))
    }) {
        let mut template = template(SKY, &[100.0, -1e-9]);
        (template.ref_time, template.orbit) = (template.ref_time - 1e6, orbit);
        let mut silent = simulation(Some(Pulsar { template, h0: 6e-25, cos_iota, psi, phi0 }));
        silent.sqrt_sx = 0.0;
        let mut search = Search::new(&silent.run(backend)?, BAND, grid, &assumed(), backend)?;
        template.spin[0] -= 5.0 * grid.step;
        let statistic = search.compute(&template)?;
        let found = statistic.estimate(5)?;
        let errors =
            [found.h0 / 6e-25 - 1.0, found.cos_iota - cos_iota, found.psi - psi, found.phi0 - phi0];
        assert!(errors.iter().all(|it| it.abs() < 0.05), "{backend}: {errors:?}");
        assert!((found.template.spin[0] - 100.0).abs() < 1e-12 && statistic.estimate(8).is_err());
    }
    Ok(())
}

#[test]
fn in_noise_two_f_is_chi_squared_with_four_degrees_of_freedom() -> Result<()> {
    // Bins this far apart are independent, though the antenna patterns have sidebands.
    let grid = Grid { step: 5.01 / SPAN, bins: 450 };
    let cumulative = |x: f64| 1.0 - (1.0 + x / 2.0) * (-x / 2.0).exp();
    for backend in backends() {
        for noise in [assumed(), Noise::default()] {
            let mut values = Vec::new();
            for seed in 0..4 {
                let mut simulation = simulation(None);
                simulation.seed = seed;
                let mut search =
                    Search::new(&simulation.run(&backend)?, BAND, grid, &noise, &backend)?;
                values.extend(search.compute(&template(SKY, &[99.987]))?.two_f().read()?);
            }
            values.sort_by(f32::total_cmp);
            // Kolmogorov and Smirnov's test, which one sample in a thousand fails by chance.
            let count = values.len() as f64;
            let gap =
                |(n, &x): (usize, &f32)| (cumulative(x.into()) - (n as f64 + 0.5) / count).abs();
            let widest = values.iter().enumerate().map(gap).fold(0.0, f64::max);
            assert!(widest < 1.95 / count.sqrt(), "{backend}, {noise:?}: {widest}");
        }
    }
    Ok(())
}

#[test]
fn a_new_spindown_resamples_nothing_and_moves_no_data() -> Result<()> {
    for backend in backends() {
        let data = simulation(None).run(&backend)?;
        let grid = Grid { step: 5e-6, bins: 100 };
        let mut search = Search::new(&data, BAND, grid, &assumed(), &backend)?;
        search.time_stages(true);
        search.compute(&template(SKY, &[100.0]))?;
        let before = backend.counters();
        let first = search.timing();

        search.compute(&template(SKY, &[100.001, -1e-9]))?;
        let spent = backend.counters() - before;
        let second = search.timing();
        assert_eq!((spent.uploads, spent.downloads), (0, 0), "{backend}");
        assert_eq!((second.templates, second.sky_positions), (2, 1));
        assert!(second.resample == first.resample && second.fft > first.fft);

        search.compute(&template(Sky { alpha: 0.0, ..SKY }, &[100.0]))?;
        assert_eq!(search.timing().sky_positions, 2);
    }
    Ok(())
}

#[test]
fn a_derived_band_holds_its_templates_in_any_direction() -> Result<()> {
    let backend = "cpu".parse()?;
    let grid = Grid { step: 5e-6, bins: 100 };
    let data = simulation(None).run(&backend)?;
    let toward = |n: i32| Sky { alpha: f64::from(n) / 4.0, delta: f64::from(n % 5 - 2) / 5.0 };
    let templates = || (0..26).map(|n| template(toward(n), &[100.0, f64::from(n - 13) * 1e-9]));
    let band = Band::covering(templates(), grid, &data)?;
    assert!(BAND.low < band.low && band.high < BAND.high, "{band}");
    let search = Search::new(&data, band, grid, &assumed(), &backend)?;
    templates().try_for_each(|template| search.check(&template))?;

    let turned =
        |(n, it): (usize, Template)| it.with_orbit(Orbit { argp: n as f64, ecc: 0.7, ..SCORPIUS });
    let binaries = templates().enumerate().map(turned).collect::<Result<Vec<_>>>()?;
    assert!(binaries.iter().any(|template| search.check(template).is_err()));
    let band = Band::covering(binaries.clone(), grid, &data)?;
    let search = Search::new(&data, band, grid, &assumed(), &backend)?;
    binaries.iter().try_for_each(|template| search.check(template))
}

#[test]
fn two_f_is_nan_exactly_where_the_antenna_matrix_is_singular() -> Result<()> {
    let grid = Grid { step: 1e-5, bins: 3 };
    for backend in backends() {
        let data = Simulation::new(&["H1"], START, 2, BAND).run(&backend)?;
        let mut search = Search::new(&data, BAND, grid, &assumed(), &backend)?;
        let mut singular = 0;
        for n in 0..40 {
            let sky = Sky { alpha: f64::from(n) * 0.157, delta: 0.4 };
            let found = search.compute(&template(sky, &[100.0]))?;
            let is_singular = found.antenna().is_singular();
            assert!(found.two_f().read()?.iter().all(|it| it.is_nan() == is_singular), "{sky:?}");
            singular += usize::from(is_singular);
        }
        assert!((1..40).contains(&singular), "{backend}: {singular}");
    }
    Ok(())
}
