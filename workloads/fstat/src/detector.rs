//! One detector's data, and how it sees the source that is being tried.

use skel::prelude::*;

use crate::barycentre::{Arrival, Direction, Vantage};
use crate::{Antenna, Resampled, Template};

pub(crate) struct Detector {
    pub name: &'static str,
    pub starts: Vec<f64>,
    pub weights: Vec<f64>,
    /// At the middle of each SFT.
    pub vantages: Vec<Vantage>,
    /// x.
    pub series: Vector<Complex<f32>>,
    /// These three are for the latest sky position and orbit.
    pub arrivals: Vec<Arrival>,
    pub antenna: Antenna,
    pub resampled: Resampled,
    /// The part of that which the latest template needs, unless it needs all.
    pub zoomed: Option<Resampled>,
}

impl Detector {
    /// A, B and C of them all.
    pub fn network_antenna(all: &[Self]) -> Antenna {
        all.iter().map(|detector| detector.antenna).sum()
    }

    /// Finds when the wave that each SFT holds left the source of `template`.
    pub fn barycentre(&mut self, template: &Template, epoch: f64) {
        let direction = Direction::from(template.sky);
        let arrival = |vantage: &Vantage| vantage.arrival(direction).at_source(template, epoch);
        self.arrivals = self.vantages.iter().map(arrival).collect();
        self.antenna =
            self.arrivals.iter().zip(&self.weights).map(|(it, &w)| Antenna::of(it, w)).sum();
    }
}
