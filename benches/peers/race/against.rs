//! The kinds of peer that a race can have.

use std::hint::black_box;

use bench_support::machine;
use rayon::{ThreadPool, ThreadPoolBuilder};
use skel::{Array, Backend, Source, View};

use super::{Entrant, Race, Row, repeating};
use crate::Result;
use crate::check::{Outcome, compare};
use crate::foreign::{Foreign, Input};
use crate::timing::Restoring;

impl<'a, T: Outcome, const N: usize> Race<'a, T, N> {
    /// Against `PEER(function)` in the case's CUDA file.
    pub fn against_cuda(
        self,
        name: &'static str,
        function: &str,
        inputs: &[Input],
        sizes: &[usize],
    ) -> Result<Vec<Row>> {
        self.against(&[(name, Foreign::Cuda(function))], inputs, sizes)
    }

    /// Against those of `peers` that this machine has. They too must give the right result.
    pub fn against(
        mut self,
        peers: &[(&'static str, Foreign)],
        inputs: &[Input],
        sizes: &[usize],
    ) -> Result<Vec<Row>> {
        let len = self.len()?;
        let read: usize = inputs.iter().map(|it| it.bytes.len()).sum();
        self.bytes.get_or_insert(read + len * size_of::<T>());
        let mut rivals = Vec::new();
        for &(name, peer) in peers {
            let Some(started) = peer.start(self.bench, inputs, sizes, len) else { continue };
            let checked = started.and_then(|(runner, results)| {
                match (results, &self.expected) {
                    (Some(results), Some(expected)) => compare(&results, expected, self.tolerance)?,
                    (results, None) => self.expected = results,
                    (None, _) => {}
                }
                Ok(runner)
            });
            rivals.push((name, vec![checked]));
        }
        self.finish(rivals)
    }

    /// Against a function that writes the result, on as many of Rayon's threads as Skel has.
    pub fn against_rayon(
        mut self,
        name: &'static str,
        peer: impl Fn(&mut [T]) + Sync,
    ) -> Result<Vec<Row>> {
        let len = self.len()?;
        let peer = &peer;
        let mut results = self.start.map_or_else(|| vec![T::default(); len], <[T]>::to_vec);
        peer(&mut results);
        self.expected.get_or_insert_with(|| results.clone());
        self.against_each(name, |backend| {
            let pool = pool_like(backend)?;
            let mut results = results.clone();
            Ok(Box::new(move |times| {
                on(&pool, || (0..times).for_each(|_| peer(black_box(&mut results))))
            }))
        })
    }

    /// Against a function that allocates its result.
    pub fn against_rayon_collect(
        mut self,
        name: &'static str,
        peer: impl Fn() -> Vec<T> + Sync,
    ) -> Result<Vec<Row>> {
        let peer = &peer;
        self.expected.get_or_insert_with(peer);
        self.against_each(name, |backend| {
            let pool = pool_like(backend)?;
            Ok(Box::new(move |times| {
                on(&pool, || (0..times).for_each(|_| drop(black_box(peer()))))
            }))
        })
    }

    /// Against a sort, which gets `input` afresh and off the clock for each call.
    pub fn against_rayon_sort(
        mut self,
        name: &'static str,
        input: &[T],
        sort: fn(&mut [T]),
    ) -> Result<Vec<Row>> {
        sort(self.expected.insert(input.to_vec()));
        self.against_each(name, |backend| {
            type State<T> = (Option<ThreadPool>, Vec<T>);
            Ok(Box::new(Restoring {
                state: (pool_like(backend)?, input.to_vec()),
                restore: |(pool, items): &mut State<T>| on(pool, || items.copy_from_slice(input)),
                call: move |(pool, items): &mut State<T>| on(pool, || sort(items)),
            }))
        })
    }

    /// Against a loop of runs on the same backend. It is given two copies of `start`, and leaves the same bits in the
    /// first.
    pub fn against_runs(
        mut self,
        start: View<T, N>,
        runs: impl Fn(&mut [Array<T, N>; 2], &Backend) -> skel::Result<()> + Copy,
    ) -> Result<Vec<Row>> {
        let peers = self.bench.backends.iter().map(|backend| -> Entrant {
            let mut arrays = [start.run(backend)?, start.run(backend)?];
            runs(&mut arrays, backend)?;
            self.expected = Some(arrays[0].read()?.to_vec());
            Ok(repeating(backend, move || runs(&mut arrays, backend)))
        });
        let peers = peers.collect();
        self.finish(vec![("loop of runs", peers)])
    }

    /// Against another skeleton on the same backend, whose result may differ.
    pub fn against_skel<const M: usize>(
        self,
        name: &'static str,
        peer: impl Source<M>,
    ) -> Result<Vec<Row>> {
        self.against_each(name, |backend| {
            let mut output = peer.run(backend)?;
            Ok(repeating(backend, move || peer.run_into(&mut output, backend)))
        })
    }

    /// Against a peer that has an `entrant` beside each backend.
    fn against_each<'p>(
        self,
        name: &'static str,
        entrant: impl Fn(&'a Backend) -> Entrant<'p>,
    ) -> Result<Vec<Row>> {
        let entrants = self.bench.backends.iter().map(entrant).collect();
        self.finish(vec![(name, entrants)])
    }
}

fn on(pool: &Option<ThreadPool>, work: impl FnOnce() + Send) -> Result<()> {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
    Ok(())
}

/// The pool that matches `cpu:THREADS`. Plain `cpu` uses the global one.
fn pool_like(backend: &Backend) -> Result<Option<ThreadPool>> {
    let pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
    Ok(machine::threads(backend).map(pool).transpose()?)
}
