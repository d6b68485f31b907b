//! Runs the stages in order, and keeps what the next template can reuse.

use std::fmt;

use skel::prelude::*;

use crate::antenna::network;
use crate::barycentre::{Direction, Vantage};
use crate::catalogue::Catalogue;
use crate::detector::Detector;
use crate::resample::Sinc;
use crate::series::Heterodyne;
use crate::spectrum::{Phase, Transform};
use crate::timing::Stopwatch;
use crate::workspace::{Workspace, rows_for};
use crate::zoom::Zoom;
use crate::{
    Antenna, Band, Batch, Ephemeris, Error, Grid, Noise, Observation, Resampled, Result, Statistic,
    Template, Timing,
};

/// Bins kept on either side of the band, for what leaks out of it within an SFT.
const LEAKAGE: usize = 8;
/// A batch is best at so many bins in all, or so many templates. Waiting for it then costs little.
const BATCH_BINS: usize = 1 << 22;
const BATCH_TEMPLATES: usize = 1024;
/// Nor should its transforms have more, so that a CPU gets through it in a second or so.
const BATCH_WORK: usize = 1 << 26;

/// One set of data, made ready to try templates on.
///
/// All of it stays on the backend's device. The series are resampled only when the sky position or the
/// orbit changes, so try all spindowns of one source together.
pub struct Search {
    pub(crate) backend: Backend,
    pub(crate) detectors: Vec<Detector>,
    pub(crate) workspace: Workspace,
    /// What a strain of amplitude 1 adds to F_a and F_b, before the antenna patterns.
    pub(crate) gain: f64,
    /// 2F of the latest template, and of the latest batch.
    pub(crate) two_f: Vector<f32>,
    batch: Matrix<f32>,
    /// A template of the source that the series are resampled for.
    source: Option<Template>,
    /// What the detectors' zoomed series hold.
    zoom: Option<Zoom>,
    band: Band,
    heterodyne: Heterodyne,
    sinc: Sinc,
    pub(crate) transform: Transform,
    /// The GPS time from which all others count.
    epoch: f64,
    /// t_mid.
    middle: f64,
    timing: Timing,
    times_stages: bool,
}

impl Search {
    /// The samples on either side of the nearest that resampling reads, unless it is told otherwise.
    /// It is the default of LALSuite's `Dterms`.
    pub const SINC_TERMS: usize = 8;

    /// Reads `band` from the SFTs, whitens it, and makes a time series of it for each detector.
    ///
    /// # Errors
    /// If the SFTs do not belong together, or lack the band or its margins; if an ephemeris lacks
    /// their times; if a parameter makes no sense, such as an assumed noise that is far from the
    /// data's scale; or if the backend fails or has no `f64`.
    pub fn new(
        data: &Observation,
        band: Band,
        grid: Grid,
        noise: &Noise,
        backend: &Backend,
    ) -> Result<Self> {
        Self::with_sinc_terms(data, band, grid, noise, Self::SINC_TERMS, backend)
    }

    /// As [`new`](Self::new), with from 1 to 1024 terms in place of [`SINC_TERMS`](Self::SINC_TERMS).
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_sinc_terms(
        data: &Observation,
        band: Band,
        grid: Grid,
        noise: &Noise,
        terms: usize,
        backend: &Backend,
    ) -> Result<Self> {
        let sinc = Sinc::new(terms)?;
        let mut watch = Stopwatch::new(backend, true);
        let mut timing = Timing::default();
        grid.validate()?;
        Ephemeris::check_bodies(&data.earth, &data.sun)?;
        let catalogue @ Catalogue { epoch, duration, .. } = &Catalogue::new(&data.sfts)?;
        let heterodyne = Heterodyne::new(band.bins(*duration, [LEAKAGE; 2])?, *duration, &sinc);
        let bins = band.bins(*duration, noise.margins().map(|margin| LEAKAGE + margin))?;
        let samples = catalogue.detectors.iter().map(|it| heterodyne.samples(&it.starts));
        let transform = Transform::new(grid, &heterodyne, samples.fold(0, usize::max))?;
        if grid.width() > band.high - band.low {
            let bins = grid.bins;
            let width = grid.width();
            let cause = format!("{bins} bins span {width} Hz, which is more than the band {band}");
            return Err(Error::Parameter(cause));
        }

        let mut detectors = Vec::new();
        for recording in &catalogue.detectors {
            let site = recording.site;
            let starts = recording.starts.clone();
            let vantage = |start| {
                Vantage::new(site, *epoch, start + duration / 2.0, [&data.earth, &data.sun])
            };
            let vantages = starts.iter().map(vantage).collect::<Result<_>>()?;
            let whitened = noise.whiten(recording, bins.clone(), *duration, backend)?;
            let span = heterodyne.samples(&starts) as f64 * heterodyne.step();
            let len = transform.len.min((span / transform.step()).ceil() as usize);
            detectors.push(Detector {
                name: site.name,
                series: heterodyne.series(&whitened.bins, &starts, &sinc, backend)?,
                resampled: Resampled::new(len, transform.step(), &heterodyne, backend)?,
                zoomed: None,
                antenna: Antenna::default(),
                arrivals: Vec::new(),
                weights: whitened.weights,
                starts,
                vantages,
            });
        }
        let total: f64 = detectors.iter().flat_map(|detector| &detector.weights).sum();
        let mean = total / catalogue.starts().count() as f64;
        detectors.iter_mut().flat_map(|it| &mut it.weights).for_each(|weight| *weight /= mean);

        watch.lap(&mut timing.set_up)?;
        Ok(Self {
            backend: backend.clone(),
            workspace: Workspace::default(),
            gain: duration / 2.0 * mean.sqrt(),
            two_f: backend.full([grid.bins], 0.0)?,
            batch: Matrix::full([0, grid.bins], 0.0)?,
            source: None,
            zoom: None,
            epoch: *epoch,
            middle: catalogue.middle(),
            times_stages: false,
            detectors,
            band,
            heterodyne,
            sinc,
            transform,
            timing,
        })
    }

    /// The names of the detectors, in alphabetical order.
    pub fn detectors(&self) -> impl Iterator<Item = &str> {
        self.detectors.iter().map(|detector| detector.name)
    }

    /// The GPS time halfway through the data, to which the phases of F_a and F_b refer.
    pub fn middle(&self) -> f64 {
        self.epoch + self.middle
    }

    /// Whether [`compute`](Self::compute) would take `template`.
    ///
    /// # Errors
    /// If it makes no sense, or any of its bins leaves the band at some detector and time.
    pub fn check(&self, template: &Template) -> Result<()> {
        template.validate()?;
        let direction = Direction::from(template.sky);
        let vantages = self.detectors.iter().flat_map(|it| &it.vantages);
        self.check_band(
            template,
            vantages.map(|it| template.emission(self.epoch, it.roughly(direction))),
        )
    }

    /// 2F for each bin of `template`. On a device it only queues the work.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if the backend fails.
    pub fn compute(&mut self, template: &Template) -> Result<Statistic<'_>> {
        let (zoom, phase) = self.prepare(std::slice::from_ref(template))?[0];
        let transform = self.zoom_to(zoom)?;
        // As a capture it needs no upload.
        let phases = self.backend.full([1], phase)?;
        let Self { backend, detectors, workspace, timing, .. } = self;
        let mut watch = Stopwatch::new(backend, self.times_stages);
        workspace.fill(detectors, (transform, phases.view()), (&mut watch, timing), backend)?;
        let amplitudes = network(workspace.amplitudes.slice_axis(1, ..1)).index_axis(0, 0);
        Detector::network_antenna(detectors)
            .two_f(amplitudes)
            .run_into(&mut self.two_f, backend)?;
        watch.lap(&mut timing.two_f)?;
        timing.templates += 1;
        Ok(Statistic { search: self, template: *template })
    }

    /// 2F for each bin of each of `templates`. Neighbours that differ only in their spins go through
    /// each stage together, which on a GPU is many times faster for small templates.
    ///
    /// # Errors
    /// As [`compute`](Self::compute).
    pub fn compute_batch(&mut self, templates: &[Template]) -> Result<Batch<'_>> {
        if self.batch.shape()[0] < templates.len() {
            self.batch = self.backend.full([templates.len(), self.transform.grid.bins], 0.0)?;
        }
        let (mut done, mut singular) = (0, 0);
        for alike in templates.chunk_by(Template::shares_source) {
            let (zooms, phases): (Vec<_>, Vec<_>) = self.prepare(alike)?.into_iter().unzip();
            let phases = Vector::from(phases);
            let antenna = Detector::network_antenna(&self.detectors);
            singular += if antenna.is_singular() { alike.len() } else { 0 };

            let mut first = 0;
            while let Some(&zoom) = zooms.get(first) {
                let transform = self.zoom_to(zoom)?;
                let Self { backend, detectors, workspace, timing, .. } = self;
                let sharing = zooms[first..].iter().take_while(|&&it| it == zoom).count();
                let rows = rows_for(sharing, transform, backend);
                let phases = phases.slice_axis(0, first..first + rows);
                let mut watch = Stopwatch::new(backend, self.times_stages);
                workspace.fill(detectors, (transform, phases), (&mut watch, timing), backend)?;
                let amplitudes = network(workspace.amplitudes.slice_axis(1, ..rows));
                let two_f = self.batch.view_mut().slice_axis(0, done..done + rows);
                antenna.two_f(amplitudes).run_into(two_f, backend)?;
                watch.lap(&mut timing.two_f)?;
                first += rows;
                done += rows;
            }
            self.timing.templates += alike.len() as u64;
        }
        Ok(Batch { two_f: self.batch.slice_axis(0, ..done), singular })
    }

    /// A good number of templates for [`compute_batch`](Self::compute_batch).
    pub fn batch_len(&self) -> usize {
        let Transform { grid, len, .. } = self.transform;
        (BATCH_BINS / grid.bins).min(BATCH_WORK / len).clamp(1, BATCH_TEMPLATES)
    }

    /// Starts or stops timing the stages. It is off at first, as it waits for a device after each.
    pub fn time_stages(&mut self, is_on: bool) {
        self.times_stages = is_on;
    }

    /// The time spent so far.
    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// Checks templates that share a source, resamples the series for it, and gives their zooms and phases.
    fn prepare(&mut self, alike: &[Template]) -> Result<Vec<(Option<Zoom>, Phase)>> {
        alike.iter().try_for_each(Template::validate)?;
        if !self.source.is_some_and(|it| it.shares_source(&alike[0])) {
            self.look_at(&alike[0])?;
        }
        let phase = |template: &Template| {
            let arrivals = self.detectors.iter().flat_map(|it| &it.arrivals);
            self.check_band(template, arrivals.map(|it| (it.tau, it.rate)))?;
            let spin = template.spin_at(self.epoch, self.middle);
            let series = self.detectors.iter().map(|it| &it.resampled);
            let zoom = Zoom::fitting(spin, self.transform, series);
            Ok((zoom, zoom.map_or(self.transform, |it| it.transform()).phase(spin)))
        };
        alike.iter().map(phase).collect()
    }

    /// `emissions` are the time at the source, and its rate, of each SFT.
    fn check_band(
        &self,
        template: &Template,
        emissions: impl Iterator<Item = (f64, f64)>,
    ) -> Result<()> {
        let width = self.transform.grid.width();
        let seen = emissions.flat_map(|(tau, doppler)| {
            let frequency = template.frequency(self.epoch, tau);
            [frequency * doppler, (frequency + width) * doppler]
        });
        let central = template.frequency(self.epoch, self.middle);
        let needed = Band::EMPTY.with([central, central + width]).with(seen);
        if self.band.contains(needed) {
            Ok(())
        } else {
            Err(Error::OutOfBand { needed, band: self.band })
        }
    }

    /// Gives the transform that the series then take.
    fn zoom_to(&mut self, zoom: Option<Zoom>) -> Result<Transform> {
        if self.zoom != zoom {
            let mut watch = Stopwatch::new(&self.backend, self.times_stages);
            let zoomed = |it: &Detector| {
                zoom.map(|zoom| zoom.apply(&it.resampled, &self.backend)).transpose()
            };
            let all = self.detectors.iter().map(zoomed).collect::<skel::Result<Vec<_>>>()?;
            self.detectors.iter_mut().zip(all).for_each(|(it, zoomed)| it.zoomed = zoomed);
            self.zoom = zoom;
            watch.lap(&mut self.timing.spindown)?;
        }
        Ok(zoom.map_or(self.transform, |it| it.transform()))
    }

    fn look_at(&mut self, template: &Template) -> Result<()> {
        // If this fails halfway, the series belong to no source.
        self.source = None;
        self.zoom_to(None)?;
        let mut watch = Stopwatch::new(&self.backend, self.times_stages);
        for detector in &mut self.detectors {
            detector.barycentre(template, self.epoch);
            watch.lap(&mut self.timing.barycentre)?;
            detector.resample(&self.heterodyne, &self.sinc, self.middle, &self.backend)?;
            watch.lap(&mut self.timing.resample)?;
        }
        self.timing.sky_positions += 1;
        self.source = Some(*template);
        Ok(())
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Search")
            .field("detectors", &self.detectors().collect::<Vec<_>>())
            .field("band", &self.band)
            .field("grid", &self.transform.grid)
            .field("backend", &self.backend)
            .finish_non_exhaustive()
    }
}
