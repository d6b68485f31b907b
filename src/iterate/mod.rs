//! Loops whose launches are recorded once, and then replayed.

mod backoff;
mod history;
mod state;

use std::fmt;

use skel_core::Result;

use crate::{Backend, Scalar};
use history::{History, Stepper};
pub use state::{Lent, State};

/// A shorter loop would end before it was recorded.
const LEAST_STEPS: usize = 6;

impl Backend {
    /// Calls `step` so many times, and gives what that loop would. A device records the launches of a few calls, and
    /// replays them for the rest, which saves planning each again.
    ///
    /// So `step` must do the same every time: all that changes lives in the arrays of `state`, even a step's number.
    /// It may swap and replace them, and runs on the backend that it is lent. If it reads a value on the host, or
    /// uploads one, it is simply called each time.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let (mut a, mut b) = (Scalar::new(0), Scalar::new(1));
    /// backend.iterate(20, (&mut a, &mut b), |(a, b), backend| {
    ///     a.update_with(&*b, f!(|a, b| a + b)).run(backend)?;
    ///     std::mem::swap(a, b);
    ///     Ok(())
    /// })?;
    /// assert_eq!(a.get()?, 6765);
    /// # Ok::<(), skel::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first that `step` gives. A fault in a replayed step ends the loop, and spoils every array that the steps
    /// write. As after any run on a device, it shows when one of those is used.
    pub fn iterate<S: State>(
        &self,
        steps: usize,
        state: S,
        step: impl Fn(Lent<'_, S>, &Self) -> Result<()> + Sync,
    ) -> Result<()> {
        let step = |state: Lent<'_, S>, backend: &Self| step(state, backend).map(|()| None);
        self.run_loop(steps, &mut StateAndStep(state, step)).map(drop)
    }

    /// As [`iterate`](Self::iterate), until a step gives `true`, or for at most so many `steps`. Gives the number that it
    /// has taken. The device stops by itself at exactly that step, and the host looks only now and then.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let mut x = Vector::from(vec![1000.0_f32, 3.0]);
    /// let halvings = backend.iterate_until(100, &mut x, |x, backend| {
    ///     x.update(f!(|v| v / 2.0)).run(backend)?;
    ///     x.all(f!(|v| v < 1.0)).run(backend)
    /// })?;
    /// assert_eq!(halvings, 10);
    /// # Ok::<(), skel::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first that `step` gives, or a fault.
    pub fn iterate_until<S: State>(
        &self,
        steps: usize,
        state: S,
        step: impl Fn(Lent<'_, S>, &Self) -> Result<Scalar<bool>> + Sync,
    ) -> Result<usize> {
        let step = |state: Lent<'_, S>, backend: &Self| step(state, backend).map(Some);
        self.run_loop(steps, &mut StateAndStep(state, step))
    }

    fn run_loop(&self, steps: usize, stepper: &mut dyn Stepper) -> Result<usize> {
        let mut history = History::new(self).filter(|_| steps >= LEAST_STEPS);
        for done in 0..steps {
            let stop = match &mut history {
                None => stepper.step(self)?,
                Some(history) => match history.replay_loop(stepper, steps - done, self)? {
                    Some(replayed) => return Ok(done + replayed),
                    None => history.record(stepper, self)?,
                },
            };
            if stop.map_or(Ok(false), |stop| stop.get())? {
                return Ok(done + 1);
            }
        }
        Ok(steps)
    }
}

/// A step that is taken now and again, such as one for each frame of a signal. It is recorded and replayed as in
/// [`Backend::iterate`], and between two runs the host may read and write the state.
///
/// ```
/// # use skel::{Replay, prelude::*};
/// # let backend = Backend::auto()?;
/// let step = |(total, frame): (&mut Scalar<i32>, &mut Vector<i32>), backend: &Backend| {
///     total.update_with(frame.sum(), f!(|total, sum| total + sum)).run(backend)
/// };
/// let mut add = Replay::new(step, &backend);
/// let mut total = Scalar::new(0);
/// let mut frame = Vector::full([2], 0)?;
/// for n in 1..=10 {
///     frame.write()?.fill(n);
///     add.run((&mut total, &mut frame))?;
///     assert_eq!(total.get()?, n * (n + 1));
/// }
/// # Ok::<(), skel::Error>(())
/// ```
pub struct Replay<F> {
    step: F,
    backend: Backend,
    history: Option<History>,
}

impl<F: Sync> Replay<F> {
    /// Takes a step that does the same every time, and the backend that it will be lent.
    pub fn new(step: F, backend: &Backend) -> Self {
        Self { step, backend: backend.clone(), history: History::new(backend) }
    }

    /// Takes one step. It first waits for the device if a fault may yet turn up in `state`.
    ///
    /// # Errors
    /// As [`Backend::iterate`].
    pub fn run<S: State>(&mut self, state: S) -> Result<()>
    where
        F: Fn(Lent<'_, S>, &Backend) -> Result<()>,
    {
        let Self { step, backend, history } = self;
        let stepper = &mut StateAndStep(state, |state: Lent<'_, S>, backend: &Backend| {
            step(state, backend).map(|()| None)
        });
        let Some(history) = history else { return stepper.step(backend).map(drop) };
        if !history.replay_step(stepper, backend)? {
            history.record(stepper, backend)?;
        }
        Ok(())
    }
}

impl<F> fmt::Debug for Replay<F> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Replay").field("backend", &self.backend).finish_non_exhaustive()
    }
}

/// A state, and a step that may give a `bool`.
struct StateAndStep<S, F>(S, F);

impl<S: State, F: Fn(Lent<'_, S>, &Backend) -> Result<Option<Scalar<bool>>>> Stepper
    for StateAndStep<S, F>
{
    fn step(&mut self, backend: &Backend) -> Result<Option<Scalar<bool>>> {
        self.1(self.0.lend(), backend)
    }

    fn arrays(&mut self) -> Vec<&mut dyn state::StateArray> {
        let mut arrays = Vec::new();
        self.0.gather(&mut arrays);
        arrays
    }
}
