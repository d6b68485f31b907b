//! The results for one template, and for several.

use skel::prelude::*;

use crate::antenna::network;
use crate::detector::Detector;
use crate::{Amplitudes, Antenna, Error, Pulsar, Resampled, Result, Search, Template};

/// What [`Search::compute_batch`] found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Batch<'a> {
    /// 2F of the network, with a row for each template. It stays on the device until it is read.
    pub two_f: View<'a, f32, 2>,
    /// How many rows are NaN, because their antenna matrix [is singular](Antenna::is_singular).
    pub singular: usize,
}

/// What [`Search::compute`] found. Its arrays stay on the device until they are read.
#[derive(Clone, Copy, Debug)]
pub struct Statistic<'a> {
    pub(crate) search: &'a Search,
    pub(crate) template: Template,
}

impl<'a> Statistic<'a> {
    /// 2F of the network, for each bin. In Gaussian noise it is χ² with 4 degrees of freedom.
    /// It is NaN if the [`antenna`](Self::antenna) matrix [is singular](Antenna::is_singular).
    pub fn two_f(self) -> &'a Vector<f32> {
        &self.search.two_f
    }

    /// 2F of one detector, or NaN if its own antenna matrix is singular.
    ///
    /// # Errors
    /// If the search has no such detector, or the backend fails.
    pub fn two_f_of(self, detector: &str) -> Result<Vector<f32>> {
        let two_f = self.antenna_of(detector)?.two_f(self.amplitudes_of(detector)?);
        Ok(two_f.run(&self.search.backend)?)
    }

    /// F_a and F_b of the network, for each bin, to run or to compose further.
    pub fn amplitudes(self) -> impl Source<1, Item = Amplitudes> {
        network(self.search.workspace.amplitudes.slice_axis(1, ..1)).index_axis(0, 0)
    }

    /// F_a and F_b of one detector.
    ///
    /// # Errors
    /// If the search has no such detector.
    pub fn amplitudes_of(self, detector: &str) -> Result<View<'a, Amplitudes, 1>> {
        Ok(self.search.workspace.amplitudes.index_axis(0, self.row(detector)?).index_axis(0, 0))
    }

    /// The pulsar that best explains `bin`: the template at that bin's frequency, with its h0, cos ι, ψ
    /// and φ0. ψ lies within ±π/4, and φ0 from 0 to 2π.
    ///
    /// # Errors
    /// If there is no such bin, the antenna matrix is singular, or the backend fails.
    pub fn estimate(self, bin: usize) -> Result<Pulsar> {
        let Self { search, mut template } = self;
        if self.antenna().is_singular() {
            return Err(Error::Parameter("the antenna matrix is singular".into()));
        }
        let found = self.amplitudes().index_axis(0, bin).run(&search.backend)?.get()?;
        template.spin[0] += bin as f64 * search.transform.grid.step;
        Ok(Pulsar::likeliest(template, found, self.antenna(), (search.gain, search.middle())))
    }

    /// A, B and C of the network.
    pub fn antenna(self) -> Antenna {
        Detector::network_antenna(&self.search.detectors)
    }

    /// A, B and C of one detector.
    ///
    /// # Errors
    /// If the search has no such detector.
    pub fn antenna_of(self, detector: &str) -> Result<Antenna> {
        Ok(self.search.detectors[self.row(detector)?].antenna)
    }

    /// The series of one detector, at the barycentre.
    ///
    /// # Errors
    /// If the search has no such detector.
    pub fn resampled(self, detector: &str) -> Result<&'a Resampled> {
        Ok(&self.search.detectors[self.row(detector)?].resampled)
    }

    fn row(self, detector: &str) -> Result<usize> {
        self.search.detectors().position(|name| name == detector).ok_or_else(|| {
            let known = self.search.detectors().collect::<Vec<_>>().join(", ");
            Error::Parameter(format!("the search has no detector {detector}, only {known}"))
        })
    }
}
