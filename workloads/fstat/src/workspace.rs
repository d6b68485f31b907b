//! The arrays that templates pass through, with a row for each of those that are taken at once.

use skel::Result;
use skel::prelude::*;

use crate::Amplitudes;
use crate::detector::Detector;
use crate::spectrum::{Phase, Transform, spin_down};
use crate::timing::{Stopwatch, Timing};

/// The bins of the transforms that are taken at once. They are enough to fill a GPU, or on the CPU to
/// give each core a line while the rows stay in the cache.
const DEVICE_BINS: usize = 1 << 23;
const HOST_BINS: usize = 1 << 19;

#[derive(Default)]
pub(crate) struct Workspace {
    /// Each detector's z_a and z_b, and after them zeros to the length of the transform.
    padded: Vec<[Matrix<Complex<f32>>; 2]>,
    /// Y_a and Y_b, of one detector after another.
    spectra: [Matrix<Complex<f32>>; 2],
    /// F_a and F_b, by detector, template and bin.
    pub amplitudes: Array<Amplitudes, 3>,
}

/// How many of so many templates to take at once. It is a power of two, so that a library of
/// transforms needs few plans.
pub(crate) fn rows_for(templates: usize, transform: Transform, backend: &Backend) -> usize {
    let bins = if backend.memory().is_some() { DEVICE_BINS } else { HOST_BINS };
    1 << templates.min(bins / transform.len).max(1).ilog2()
}

impl Workspace {
    /// Puts the amplitudes for `phases` into its first rows.
    pub fn fill(
        &mut self,
        detectors: &[Detector],
        (transform, phases): (Transform, View<Phase, 1>),
        (watch, timing): (&mut Stopwatch, &mut Timing),
        backend: &Backend,
    ) -> Result<()> {
        let ([used], [rows, len]) = (phases.shape()?, self.spectra[0].shape());
        if used > rows || transform.len != len {
            self.allocate(detectors.len(), used, transform, backend)?;
        }
        for (n, (detector, padded)) in detectors.iter().zip(&mut self.padded).enumerate() {
            let y = detector.zoomed.as_ref().unwrap_or(&detector.resampled);
            let [a, b] = padded.each_mut().map(|z| z.slice_mut([..used, ..y.a.len()]));
            spin_down(y, phases)?.run_into((a, b), backend)?;
            watch.lap(&mut timing.spindown)?;

            for (z, spectrum) in padded.iter().zip(&mut self.spectra) {
                let spectrum = spectrum.view_mut().slice_axis(0, ..used);
                z.slice_axis(0, ..used).fft().run_into(spectrum, backend)?;
            }
            watch.lap(&mut timing.fft)?;

            let spectra = self.spectra.each_ref().map(|y| y.slice_axis(0, ..used));
            let own = self.amplitudes.view_mut().index_axis(0, n).slice_axis(0, ..used);
            transform.normalise(spectra, y.start).run_into(own, backend)?;
            watch.lap(&mut timing.normalise)?;
        }
        Ok(())
    }

    fn allocate(
        &mut self,
        detectors: usize,
        rows: usize,
        transform: Transform,
        backend: &Backend,
    ) -> Result<()> {
        // The old arrays make room first.
        *self = Self::default();
        let zeros = || backend.full([rows, transform.len], Complex::new(0.0, 0.0));
        let pair = || Ok([zeros()?, zeros()?]);
        *self = Self {
            padded: (0..detectors).map(|_| pair()).collect::<Result<_>>()?,
            spectra: pair()?,
            amplitudes: backend
                .full([detectors, rows, transform.grid.bins], Amplitudes::default())?,
        };
        Ok(())
    }
}
