//! Many templates at once.

use skel::prelude::*;
use skel_fstat::{Error, Grid, Result, Search, Simulation, Sky, TopList};
use support::backends;
use support::lalsuite::relative_l2;

use crate::setting::{BAND, SCORPIUS, SKY, START, assumed, template};

#[test]
fn a_batch_gives_what_its_templates_do_one_by_one() -> Result<()> {
    let spindowns =
        |sky, count| (0..count).map(move |n| template(sky, &[100.0, -1e-9 * f64::from(n)]));
    let binaries = spindowns(SKY, 2).map(|it| it.with_orbit(SCORPIUS).unwrap());
    let elsewhere = Sky { alpha: 0.3, ..SKY };
    let templates: Vec<_> =
        spindowns(SKY, 7).chain(binaries).chain(spindowns(elsewhere, 1)).collect();
    // The second grid is coarser than the data resolve.
    for (backend, step) in backends().iter().flat_map(|it| [(it, 2e-5), (it, 1e-4)]) {
        let data = Simulation::new(&["H1", "V1"], START, 12, BAND).run(backend)?;
        let mut search = Search::new(&data, BAND, Grid { step, bins: 37 }, &assumed(), backend)?;
        let mut top = TopList::new(5, backend);
        for first in [7, 0, 3] {
            let batch = search.compute_batch(&templates[first..])?;
            assert_eq!(
                (batch.two_f.shape(), batch.singular),
                (Ok([templates.len() - first, 37]), 0)
            );
            let rows = batch.two_f.run(backend)?.into_vec()?;
            if first == 3 {
                top.offer_batch(first, batch.two_f)?;
                let loudest = (0..rows.len()).max_by(|&a, &b| rows[a].total_cmp(&rows[b])).unwrap();
                let found = top.clone().into_sorted()[0];
                assert_eq!((found.template, found.bin), (first + loudest / 37, loudest % 37));
            }
            for (row, template) in rows.chunks(37).zip(&templates[first..]) {
                let error = relative_l2(row, search.compute(template)?.two_f().read()?);
                assert!(error < 1e-5, "{backend}, {template:?}: {error:e}");
            }
        }
        let before = search.timing().sky_positions;
        search.compute_batch(&templates)?;
        assert_eq!(search.timing().sky_positions - before, 3);

        assert_eq!(search.compute_batch(&[])?.two_f.run(backend)?.len(), 0);
        let stray = [templates[0], template(SKY, &[101.0])];
        assert!(matches!(search.compute_batch(&stray), Err(Error::OutOfBand { .. })));
    }
    Ok(())
}
