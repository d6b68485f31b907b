//! From distortions to a position: the cost row, online dynamic time warping, and the arg-min.

use skel::Result;
use skel::prelude::*;

use crate::Score;

/// The sharpness of the cost, about ln 10⁵.
const ALPHA: f64 = 11.5129;
/// The longest step, in positions or in frames. Each row has as many cells of +∞ on its left.
const REACH: usize = 4;

/// Which position to report when several are equally good.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tie {
    /// The earliest, as ReMAS does.
    #[default]
    First,
    /// The latest.
    Last,
    /// Whichever is cheapest to find.
    Any,
}

pub struct Alignment<T> {
    /// The template of each position.
    base: Vector<u32>,
    /// How many positions have each template.
    uses: Vector<T>,
    tie: Tie,
}

/// q, which scales the distortions of all positions to length 1; c for each template; and c for each position.
/// Gathered in a pass of its own, that lets the warping vectorise.
pub type Costs<T> = (Scalar<T>, Vector<T>, Vector<T>);
/// D, from the newest row to the oldest.
pub type Rows<T> = [Vector<T>; REACH + 1];
/// Those, and the least of the newest row with its place.
pub type Aligned<T> = (Costs<T>, Rows<T>, Scalar<(T, [usize; 1])>);

/// The newest row of D.
pub fn newest<T: Float>(rows: &Rows<T>) -> View<'_, T, 1> {
    rows[0].slice([REACH..])
}

/// Goes back to the start of the score. The rows stay where they are.
pub fn restart<T: Float>(rows: &mut Rows<T>, backend: &Backend) -> Result<()> {
    rows.iter_mut().enumerate().try_for_each(|(age, row)| {
        let start =
            f!(|[j]: [usize; 1]| if age == 0 && j == REACH { T::zero() } else { T::infinity() });
        indices(row.shape()).map(start).run_into(row, backend)
    })
}

impl<T: Float> Alignment<T> {
    pub fn new(score: &Score, tie: Tie) -> Self {
        let mut uses = vec![0_usize; score.templates().len()];
        score.base().iter().for_each(|&b| uses[b as usize] += 1);
        Self {
            base: score.base().to_vec().into(),
            uses: uses.into_iter().map(T::of).collect(),
            tie,
        }
    }

    /// With no path yet.
    pub fn blank(&self) -> Result<Aligned<T>> {
        let costs = |len| Vector::full([len], T::zero());
        let row = || Vector::full([REACH + self.base.len()], T::infinity());
        Ok((
            (Scalar::new(T::zero()), costs(self.uses.len())?, costs(self.base.len())?),
            [row()?, row()?, row()?, row()?, row()?],
            Scalar::new((T::zero(), [0])),
        ))
    }

    /// Takes one frame's distortions, and finds the j at which Dᵢ is least.
    pub fn advance(
        &self,
        d: &Vector<T>,
        (costs, rows, best): &mut Aligned<T>,
        backend: &Backend,
    ) -> Result<()> {
        self.price(d, costs, backend)?;
        warp(&costs.2, rows, backend)?;
        match self.tie {
            Tie::First | Tie::Any => newest(rows).argmin().run_into(best, backend),
            Tie::Last => newest(rows).argmin_last().run_into(best, backend),
        }
    }

    /// Reads that j.
    pub fn position(&self, (.., best): &Aligned<T>) -> Result<usize> {
        // No path is left once the performance has taken four times as long as the score.
        let (total, [at]) = best.get()?;
        Ok(if total.is_finite() { at } else { self.base.len() - 1 })
    }

    /// c = 1 − exp(−α |d q|), where q = 1 / (√(Σ d²) + ε) and the sum is over positions.
    fn price(
        &self,
        d: &Vector<T>,
        (q, costs, gathered): &mut Costs<T>,
        backend: &Backend,
    ) -> Result<()> {
        let squares = d.zip(&self.uses).map(f!(|(d, uses)| uses * d * d)).sum();
        let scale = squares.map(f!(|sum| (sum.sqrt() + T::epsilon()).recip()));
        scale.run_into(&mut *q, backend)?;

        // `min` drops a NaN, so that an overflow cannot spoil every later row.
        d.map(f!(|d| (T::one() - (-T::of(ALPHA) * (d * q).abs()).exp()).min(T::one())))
            .run_into(&mut *costs, backend)?;
        self.base.map(f!(|b| costs[b])).run_into(gathered, backend)
    }
}

/// `Dᵢ[j]` is the least of `Dᵢ₋₁[j − k] + c` for k in 1..=4, and of `Dᵢ₋ᵣ[j − 1] + r c` for r
/// in 2..=4.
fn warp<T: Float>(costs: &Vector<T>, rows: &mut Rows<T>, backend: &Backend) -> Result<()> {
    rows.rotate_right(1);
    let ([row, past @ ..], len) = (rows, costs.len());
    let back = |r: usize, k: usize| past[r - 1].slice_axis(0, REACH - k..REACH - k + len);
    let faster = zip((back(1, 1), back(1, 2), back(1, 3), back(1, 4)));
    let slower = zip((back(2, 1), back(3, 1), back(4, 1)));
    zip((costs, faster, slower))
        .map(f!(|(c, (k1, k2, k3, k4), (r2, r3, r4))| {
            let faster = k1.min(k2).min(k3.min(k4)) + c;
            faster.min(r2 + T::of(2) * c).min(r3 + T::of(3) * c).min(r4 + T::of(4) * c)
        }))
        .run_into(row.view_mut().slice_axis(0, REACH..REACH + len), backend)
}
