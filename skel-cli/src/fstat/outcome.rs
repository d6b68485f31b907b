//! What a run finds.

use skel_fstat::{Candidate, Template};

use super::bank;
use crate::report;

pub enum Outcome {
    Spectrum(Spectrum),
    /// Loudest first.
    Top(Vec<Found>),
}

impl Outcome {
    pub fn rows(&self) -> usize {
        match self {
            Self::Spectrum(spectrum) => spectrum.two_f[0].len(),
            Self::Top(top) => top.len(),
        }
    }

    pub fn report_peak(&self) {
        let (template, hertz, (bin, two_f)) = match self {
            Self::Spectrum(all) => {
                let peak @ (bin, _) = all.peak();
                (&all.template, all.frequency(bin), peak)
            }
            Self::Top(top) => {
                let Some(Found { candidate, template, .. }) = top.first() else {
                    return report::warn("2F is not a number in any bin");
                };
                (template, template.spin[0], (candidate.bin, candidate.two_f))
            }
        };
        let rest = bank::describe(template);
        report::note(format_args!("found 2F = {two_f:.2} at {hertz:.9} Hz (bin {bin}), {rest}"));
    }
}

/// 2F in every bin of one template.
pub struct Spectrum {
    pub template: Template,
    pub step: f64,
    /// The network's, then each chosen detector's.
    pub two_f: Vec<Vec<f32>>,
}

impl Spectrum {
    pub fn frequency(&self, bin: usize) -> f64 {
        self.template.spin[0] + bin as f64 * self.step
    }

    /// The first bin with the network's greatest value, and that value.
    pub fn peak(&self) -> (usize, f32) {
        let bins = self.two_f[0].iter().copied().enumerate();
        bins.min_by(|a, b| b.1.total_cmp(&a.1)).expect("a grid has bins")
    }
}

/// A row of the top list.
pub struct Found {
    pub candidate: Candidate,
    /// With the frequency of its bin.
    pub template: Template,
    /// The network's, then each chosen detector's.
    pub two_f: Vec<f32>,
}
