//! Learns what a score's chords sound like, from a recording of it.

use skel::prelude::*;

use crate::{BANDS, Error, Follower, HOP, Options, Score, templates};

/// A template counts as so many frames, so a chord that is hardly heard hardly changes.
const PRIOR_FRAMES: f64 = 10.0;

/// Follows a recording, and averages the frames that fall to each template.
#[derive(Debug)]
pub struct Training<T: Float> {
    follower: Follower<T>,
    score: Score,
    /// For each template, the sum of its frames' bands, each scaled to length 1.
    sums: Matrix<T>,
    frames: Vec<usize>,
    backend: Backend,
}

impl<T: Float> Training<T> {
    /// Readies a [`Follower`] of `score`.
    ///
    /// # Errors
    /// As [`Follower::with_options`].
    pub fn new(score: &Score, options: Options, backend: &Backend) -> Result<Self, Error> {
        let count = score.templates().len();
        Ok(Self {
            follower: Follower::with_options(score, options, backend)?,
            score: score.clone(),
            sums: Matrix::full([count, BANDS], T::zero())?,
            frames: vec![0; count],
            backend: backend.clone(),
        })
    }

    /// Takes samples as [`Follower::push`] does. It learns nothing from rests and pauses, or while
    /// the follower is lost.
    ///
    /// # Errors
    /// If the backend fails.
    pub fn push(&mut self, samples: &[f32]) -> Result<(), Error> {
        for hop in samples.chunks(HOP) {
            let Some(position) = self.follower.push(hop)?.pop() else { continue };
            let template = self.score.base()[position.index] as usize;
            if template == 0 || position.is_pause || position.is_lost {
                continue;
            }
            let bands = self.follower.stages().bands;
            let energy = bands.map(f!(|v| v * v)).sum().run(&self.backend)?;
            let add = f!(|sum: T, v: T| sum + v / energy.sqrt());
            self.sums
                .view_mut()
                .index_axis(0, template)
                .update_with(bands, add)
                .run(&self.backend)?;
            self.frames[template] += 1;
        }
        Ok(())
    }

    /// The share of the score's sounding positions whose chord it has heard, from 0 to 1.
    pub fn coverage(&self) -> f64 {
        let chords = || self.score.base().iter().filter(|&&b| b != 0);
        let heard = chords().filter(|&&b| self.frames[b as usize] > 0).count();
        heard as f64 / chords().count().max(1) as f64
    }

    /// The score with the templates that it has learnt.
    ///
    /// # Errors
    /// If the backend fails.
    pub fn finish(self) -> Result<Score, Error> {
        let priors = self.score.templates().as_flattened();
        let blend = |(prior, &sum): (&f64, &T)| PRIOR_FRAMES * prior + f64::of(sum);
        let blended: Vector<f64> = priors.iter().zip(self.sums.read()?).map(blend).collect();
        let mut blended = blended.reshape(self.sums.shape())?;
        templates::normalise(&mut blended, &"cpu".parse()?)?;
        Ok(self.score.with_templates(blended.read()?.as_chunks().0.to_vec()))
    }
}
