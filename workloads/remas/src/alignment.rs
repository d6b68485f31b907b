//! From costs to a position: online dynamic time warping, and the arg-min.

use skel::Result;
use skel::prelude::*;

use crate::cost::{Costs, Prices, Pricing};
use crate::distortion::Measured;
use crate::{Mode, Options, Score, Tie};

/// The longest step, in positions or in frames. Each row has as many cells of +∞ on its left.
const REACH: usize = 4;

/// The cost of the shortest jump and of the longest, in frames at the mean cost. A jump of
/// `HALFWAY` positions, about 20 s, costs their mean. So of two copies of a passage the nearer wins.
const NEAR: f64 = 14.0;
const FAR: f64 = 40.0;
const HALFWAY: f64 = 1500.0;

/// The end of the best path so far.
#[derive(Clone, Copy, Element)]
pub struct Best<T> {
    pub index: usize,
    /// How much less its last step cost than one at random, and how much less any could have.
    pub saved: T,
    pub savable: T,
    pub is_pause: bool,
    /// The least of the newest row, then that plus the least of the row before, and so on.
    minima: [T; REACH],
}

/// One frame's row of D, its prices, and the end of its best path.
type Row<T> = (Vector<T>, Scalar<Prices<T>>, Scalar<Best<T>>);
/// The newest costs, and the rows from the newest to the oldest.
pub type Aligned<T> = (Costs<T>, [Row<T>; REACH + 1]);

/// The cost of each template.
pub fn costs<T: Float>(((costs, _), _): &Aligned<T>) -> View<'_, T, 1> {
    costs.view()
}

/// The newest row of D.
pub fn paths<T: Float>((_, [(paths, ..), ..]): &Aligned<T>) -> View<'_, T, 1> {
    paths.slice([REACH..])
}

/// Reads the end of the best path.
pub fn best<T: Float>((_, [(.., best), ..]): &Aligned<T>) -> Result<Best<T>> {
    best.get()
}

/// Leaves one path, which ends at `index`. Every array stays where it is.
pub fn restart<T: Float>(
    index: usize,
    (_, rows): &mut Aligned<T>,
    backend: &Backend,
) -> Result<()> {
    for (age, (paths, ..)) in rows.iter_mut().enumerate() {
        let start = if age == 0 { REACH + index } else { usize::MAX };
        let cost = f!(|j: usize| if j == start { T::zero() } else { T::infinity() });
        indices(paths.len()).map(cost).run_into(paths, backend)?;
    }
    let [(_, prices, best), ..] = rows;
    (prices, best).update(f!(|_| (Prices::<T>::blank(), Best::<T>::start(index)))).run(backend)
}

#[skel::func]
impl<T: Float> Best<T> {
    fn start(index: usize) -> Self {
        let zero = T::zero();
        Self { index, saved: zero, savable: zero, is_pause: false, minima: [zero; REACH] }
    }
}

pub struct Alignment<T> {
    pricing: Pricing<T>,
    mode: Mode,
    tie: Tie,
    /// The hops from one frame to the next, and from one position to the next.
    stride: usize,
}

impl<T: Float> Alignment<T> {
    pub fn new(score: &Score, Options { mode, tie, .. }: Options, stride: usize) -> Self {
        let base = score.base().iter().step_by(stride).copied().collect();
        Self { pricing: Pricing::new(base, score.templates().len(), mode), mode, tie, stride }
    }

    /// With no path yet.
    pub fn blank(&self) -> Result<Aligned<T>> {
        let row = || {
            let paths = Vector::full([REACH + self.pricing.positions()], T::infinity());
            paths.map(|paths| (paths, Scalar::new(Prices::blank()), Scalar::new(Best::start(0))))
        };
        Ok((self.pricing.blank()?, [row()?, row()?, row()?, row()?, row()?]))
    }

    /// Takes one frame's distortions, and finds the j at which Dᵢ is least.
    pub fn advance(
        &self,
        measured: &Measured<T>,
        (costs, rows): &mut Aligned<T>,
        backend: &Backend,
    ) -> Result<()> {
        rows.rotate_right(1);
        let [(paths, prices, best), past @ ..] = rows;
        let (_, last_prices, last) = &past[0];
        self.pricing.price(measured, (last_prices, prices), costs, backend)?;
        self.warp((&costs.1, prices), past, paths, backend)?;

        let is_paper = self.mode == Mode::Paper;
        let end = self.pricing.positions() - 1;
        let conclude = f!(|(least, [j]): (T, [usize; 1])| {
            let m = last.minima;
            let (saved, savable) = prices.savings(if is_paper { least - m[0] } else { least });
            let minima = [least, least + m[0], least + m[1], least + m[2]];
            // The paper has no path left once the performance has taken four times as long as the score.
            let (index, saved) = if least.is_finite() { (j, saved) } else { (end, T::zero()) };
            Best { index, saved, savable, is_pause: prices.is_pause, minima }
        });
        let row = paths.slice([REACH..]);
        match self.tie {
            Tie::First | Tie::Any => row.argmin().map(conclude).run_into(best, backend),
            Tie::Last => row.argmin_last().map(conclude).run_into(best, backend),
        }
    }

    /// Fills the newest row.
    ///
    /// In the paper, `Dᵢ[j]` is the least of `Dᵢ₋₁[j − k] + c` for k in 1..=4, and of `Dᵢ₋ᵣ[j − 1] + r c`
    /// for r in 2..=4. To recover, a path may also stay, or jump from the end of the best one. Each row
    /// then counts from the least of the row before, so that a jump's cost is not lost to rounding.
    fn warp(
        &self,
        (costs, prices): (&Vector<T>, &Scalar<Prices<T>>),
        past: &[Row<T>; REACH],
        row: &mut Vector<T>,
        backend: &Backend,
    ) -> Result<()> {
        let len = costs.len();
        let back = |r: usize, k: usize| past[r - 1].0.slice_axis(0, REACH - k..REACH - k + len);
        let faster = zip((back(1, 1), back(1, 2), back(1, 3), back(1, 4)));
        let slower = zip((back(2, 1), back(3, 1), back(4, 1)));
        let row = row.view_mut().slice_axis(0, REACH..REACH + len);
        if self.mode == Mode::Paper {
            return zip((costs, faster, slower))
                .map(f!(|(c, faster, slower)| forward(c, faster, slower, [T::zero(); REACH])))
                .run_into(row, backend);
        }
        let (.., last) = &past[0];
        let [near, far, halfway] = [NEAR, FAR, HALFWAY].map(|it| T::of(it / self.stride as f64));
        let steps = zip((costs, faster, slower, back(1, 0), indices(len))).map(f!(|(
            c,
            faster,
            slower,
            here,
            j,
        )| {
            let stay = here - last.minima[0] + if prices.is_pause { T::zero() } else { T::one() };
            let distance = T::of(j as i32 - last.index as i32).abs();
            let jump = near + (far - near) * distance / (distance + halfway) + c;
            lesser(forward(c, faster, slower, last.minima), lesser(stay, jump))
        }));
        steps.run_into(row, backend)
    }
}

/// The cheapest of the paper's seven steps, from rows that count from `origins`.
#[skel::func]
fn forward<T: Float>(c: T, faster: (T, T, T, T), slower: (T, T, T), origins: [T; REACH]) -> T {
    let ((k1, k2, k3, k4), (r2, r3, r4)) = (faster, slower);
    let faster = lesser(lesser(k1, k2), lesser(k3, k4)) - origins[0] + c;
    let slower = lesser(r3 - origins[2] + T::of(3) * c, r4 - origins[3] + T::of(4) * c);
    lesser(lesser(faster, r2 - origins[1] + T::of(2) * c), slower)
}

/// No cost is NaN, so this can be one instruction, where `min` is several.
#[skel::func]
fn lesser<T: Float>(a: T, b: T) -> T {
    if a < b { a } else { b }
}
