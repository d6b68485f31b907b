//! One case: Skel on each backend against its peers, checked and then timed.

mod against;

use bench_support::Runner;
use bench_support::python::Interpreters;
use skel::{Array, Backend, Source, View};

use crate::Result;
use crate::check::{Outcome, compare};
use crate::cuda::Library;
use crate::timing::{Clock, Restoring};

/// The seconds that a call takes, or why it failed or how its result is wrong.
pub type Timed = std::result::Result<f64, String>;

/// One backend beside one peer.
pub struct Row {
    pub backend: String,
    pub time: Timed,
    pub peer: Option<(&'static str, Timed)>,
    pub size: Option<Size>,
    /// Our bytes read and written, over the peer's.
    pub traffic: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub items: usize,
    /// What the inputs and the result take.
    pub bytes: usize,
}

/// What a case is lent.
pub struct Bench<'a> {
    pub backends: &'a [Backend],
    pub clock: Clock,
    /// The file that the case needs, if it could be compiled.
    pub library: Option<Library>,
    pub interpreters: &'a Interpreters,
}

impl<'a> Bench<'a> {
    /// Enters `skeleton`, which runs into an array made beforehand.
    pub fn race<S: Source<N, Item: Outcome> + 'a, const N: usize>(
        &'a self,
        skeleton: S,
    ) -> Race<'a, S::Item, N> {
        let again = move |output: &mut _, backend: &_| skeleton.run_into(output, backend);
        self.race_repeating(move |backend| skeleton.run(backend), again)
    }

    /// Enters `update`, which changes a copy of `start` over and over.
    pub fn race_in_place<T: Outcome>(
        &'a self,
        start: &'a [T],
        update: impl Fn(&mut Array<T, 1>, &Backend) -> skel::Result<()> + Copy + 'a,
    ) -> Race<'a, T, 1> {
        let first = move |backend: &_| {
            let mut output = View::from(start).run(backend)?;
            update(&mut output, backend).map(|()| output)
        };
        Race { start: Some(start), ..self.race_repeating(first, update) }
    }

    /// Checks what `first` makes, and times `again` on that.
    pub fn race_repeating<T: Outcome, const N: usize>(
        &'a self,
        first: impl Fn(&Backend) -> skel::Result<Array<T, N>> + 'a,
        again: impl Fn(&mut Array<T, N>, &Backend) -> skel::Result<()> + Copy + 'a,
    ) -> Race<'a, T, N> {
        self.enter(first, move |mut output, backend| {
            Ok(repeating(backend, move || again(&mut output, backend)))
        })
    }

    /// Enters `work`, which uses up what `input` makes, as a sort does. That is made afresh and off
    /// the clock for each call. `result` picks what to check.
    pub fn race_afresh<S: 'a, T: Outcome>(
        &'a self,
        input: impl Fn(&Backend) -> skel::Result<S> + Copy + 'a,
        work: impl Fn(&mut S, &Backend) -> skel::Result<()> + Copy + 'a,
        result: impl Fn(S, &Backend) -> skel::Result<Array<T, 1>> + 'a,
    ) -> Race<'a, T, 1> {
        let first = move |backend: &_| {
            let mut state = input(backend)?;
            work(&mut state, backend)?;
            result(state, backend)
        };
        self.enter(first, move |_, backend| {
            let restore = move |state: &mut S| {
                *state = input(backend)?;
                Ok(backend.finish()?)
            };
            let call = move |state: &mut S| {
                work(state, backend)?;
                Ok(backend.finish()?)
            };
            Ok(Box::new(Restoring { state: input(backend)?, restore, call }))
        })
    }

    fn enter<T, const N: usize>(
        &'a self,
        first: impl Fn(&Backend) -> skel::Result<Array<T, N>> + 'a,
        again: impl Fn(Array<T, N>, &'a Backend) -> Entrant<'a> + 'a,
    ) -> Race<'a, T, N> {
        let (first, again) = (Box::new(first), Box::new(again));
        let (start, expected, size, traffic) = (None, None, None, None);
        Race { bench: self, first, again, start, expected, tolerance: 0.0, size, traffic }
    }
}

type First<'a, T, const N: usize> = Box<dyn Fn(&Backend) -> skel::Result<Array<T, N>> + 'a>;
type Again<'a, T, const N: usize> = Box<dyn Fn(Array<T, N>, &'a Backend) -> Entrant<'a> + 'a>;
type Entrant<'a> = Result<Box<dyn Runner + 'a>>;

/// Skel's side of a case. An `against` method names the peer and runs both.
pub struct Race<'a, T, const N: usize> {
    bench: &'a Bench<'a>,
    first: First<'a, T, N>,
    again: Again<'a, T, N>,
    start: Option<&'a [T]>,
    expected: Option<Vec<T>>,
    tolerance: f32,
    size: Option<Size>,
    traffic: Option<f64>,
}

impl<T: Outcome, const N: usize> Race<'_, T, N> {
    /// The right result. Without it, that is the peer's, or else the CPU backend's.
    pub fn expecting(self, expected: Vec<T>) -> Self {
        Self { expected: Some(expected), ..self }
    }

    /// Allows for floats that are added in another order.
    pub fn within(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Gives the size of the work. Without it, that is told from a foreign peer's inputs.
    pub fn over(self, items: usize, bytes: usize) -> Self {
        Self { size: Some(Size { items, bytes }), ..self }
    }

    /// Says that Skel's side reads and writes `times` as many bytes as the peer.
    pub fn moving(self, times: f64) -> Self {
        Self { traffic: Some(times), ..self }
    }

    /// Each backend's result, and how long that is. It fails only if every backend does.
    fn first_runs(&self) -> Result<(Vec<skel::Result<Array<T, N>>>, usize)> {
        let outputs: Vec<_> = self.bench.backends.iter().map(&self.first).collect();
        let len = outputs.iter().flatten().next().map(Array::len);
        let why = || outputs.iter().filter_map(|it| it.as_ref().err()).map(|it| format!("{it}. "));
        let len = len.ok_or_else(|| String::from_iter(why()))?;
        Ok((outputs, len))
    }

    fn finish(
        self,
        outputs: Vec<skel::Result<Array<T, N>>>,
        name: &'static str,
        peers: Vec<Entrant>,
    ) -> Result<Vec<Row>> {
        self.finish_all(outputs, vec![(name, peers)])
    }

    /// A peer has one entrant for all backends, or one for each.
    fn finish_all(
        self,
        outputs: Vec<skel::Result<Array<T, N>>>,
        peers: Vec<(&'static str, Vec<Entrant>)>,
    ) -> Result<Vec<Row>> {
        let backends = self.bench.backends;
        let again = &self.again;
        let expected = match self.expected {
            Some(expected) => expected,
            None => (self.first)(&"cpu".parse()?)?.into_vec()?,
        };
        let ours = outputs.into_iter().zip(backends).map(|(output, backend)| -> Entrant {
            let output = output?;
            compare(output.read()?, &expected, self.tolerance)?;
            again(output, backend)
        });
        let mut runners: Vec<_> = ours.map(or_failing).collect();
        let mut places = Vec::new();
        for (name, entrants) in peers {
            places.push((name, runners.len(), entrants.len()));
            runners.extend(entrants.into_iter().map(or_failing));
        }
        let times: Vec<Timed> = (self.bench.clock.time(&mut runners).into_iter())
            .map(|time| time.map_err(|why| why.to_string()))
            .collect();

        let mut rows = Vec::new();
        for place in 0..places.len().max(1) {
            rows.extend(backends.iter().enumerate().map(|(n, backend)| Row {
                backend: backend.to_string(),
                time: times[n].clone(),
                peer: places.get(place).map(|&(name, at, len)| (name, times[at + n % len].clone())),
                size: self.size,
                traffic: self.traffic,
            }));
        }
        Ok(rows)
    }
}

fn repeating<'a>(
    backend: &'a Backend,
    mut call: impl FnMut() -> skel::Result<()> + 'a,
) -> Box<dyn Runner + 'a> {
    Box::new(move |times| {
        (0..times).try_for_each(|_| call())?;
        Ok(backend.finish()?)
    })
}

/// An entrant that could not start reports why when it is timed.
fn or_failing<'a>(entrant: Entrant<'a>) -> Box<dyn Runner + 'a> {
    entrant.unwrap_or_else(|why| Box::new(move |_| Err(why.to_string().into())))
}
