//! The kinds of peer that a race can have.

use std::hint::black_box;

use rayon::{ThreadPool, ThreadPoolBuilder};
use skel::{Array, Backend, Source, View};

use super::{Entrant, Race, Row, Size, repeating};
use crate::Result;
use crate::check::{Outcome, compare};
use crate::foreign::{Foreign, Input};
use crate::timing::Restoring;

impl<T: Outcome, const N: usize> Race<'_, T, N> {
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
        let (outputs, len) = self.first_runs()?;
        self.size.get_or_insert(Size {
            items: inputs.iter().map(|it| it.items).fold(len, usize::max),
            bytes: inputs.iter().map(|it| it.bytes.len()).sum::<usize>() + len * size_of::<T>(),
        });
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
        self.finish_all(outputs, rivals)
    }

    /// Against a function that writes the result, on as many of Rayon's threads as Skel has.
    pub fn against_rayon(
        mut self,
        name: &'static str,
        peer: impl Fn(&mut [T]) + Sync,
    ) -> Result<Vec<Row>> {
        let (outputs, len) = self.first_runs()?;
        let peer = &peer;
        let mut results = self.start.map_or_else(|| vec![T::default(); len], <[T]>::to_vec);
        peer(&mut results);
        let peers = self.bench.backends.iter().map(|backend| -> Entrant {
            let pool = pool_like(backend)?;
            let mut results = results.clone();
            Ok(Box::new(move |times| {
                on(&pool, || (0..times).for_each(|_| peer(black_box(&mut results))))
            }))
        });
        let peers = peers.collect();
        self.expected.get_or_insert(results);
        self.finish(outputs, name, peers)
    }

    /// Against a function that allocates its result.
    pub fn against_rayon_collect(
        mut self,
        name: &'static str,
        peer: impl Fn() -> Vec<T> + Sync,
    ) -> Result<Vec<Row>> {
        let (outputs, _) = self.first_runs()?;
        let peer = &peer;
        let peers = self.bench.backends.iter().map(|backend| -> Entrant {
            let pool = pool_like(backend)?;
            Ok(Box::new(move |times| {
                on(&pool, || (0..times).for_each(|_| drop(black_box(peer()))))
            }))
        });
        let peers = peers.collect();
        self.expected.get_or_insert_with(peer);
        self.finish(outputs, name, peers)
    }

    /// Against a sort, which gets `input` afresh and off the clock for each call.
    pub fn against_rayon_sort(
        mut self,
        name: &'static str,
        input: &[T],
        sort: fn(&mut [T]),
    ) -> Result<Vec<Row>> {
        let (outputs, _) = self.first_runs()?;
        let peers = self.bench.backends.iter().map(|backend| -> Entrant {
            type State<T> = (Option<ThreadPool>, Vec<T>);
            Ok(Box::new(Restoring {
                state: (pool_like(backend)?, input.to_vec()),
                restore: |(pool, items): &mut State<T>| on(pool, || items.copy_from_slice(input)),
                call: move |(pool, items): &mut State<T>| on(pool, || sort(items)),
            }))
        });
        let peers = peers.collect();
        sort(self.expected.insert(input.to_vec()));
        self.finish(outputs, name, peers)
    }

    /// Against a loop of runs on the same backend. It is given two copies of `start`, and leaves the same bits in the
    /// first.
    pub fn against_runs(
        mut self,
        start: View<T, N>,
        runs: impl Fn(&mut [Array<T, N>; 2], &Backend) -> skel::Result<()> + Copy,
    ) -> Result<Vec<Row>> {
        let (outputs, _) = self.first_runs()?;
        let peers = self.bench.backends.iter().map(|backend| -> Entrant {
            let mut arrays = [start.run(backend)?, start.run(backend)?];
            runs(&mut arrays, backend)?;
            self.expected = Some(arrays[0].read()?.to_vec());
            Ok(repeating(backend, move || runs(&mut arrays, backend)))
        });
        let peers = peers.collect();
        self.finish(outputs, "loop of runs", peers)
    }

    /// Against another skeleton on the same backend, whose result may differ.
    pub fn against_skel<const M: usize>(
        self,
        name: &'static str,
        peer: impl Source<M>,
    ) -> Result<Vec<Row>> {
        let peers = self.bench.backends.iter().map(|backend| -> Entrant {
            let mut output = peer.run(backend)?;
            Ok(repeating(backend, move || peer.run_into(&mut output, backend)))
        });
        let peers = peers.collect();
        let (outputs, _) = self.first_runs()?;
        self.finish(outputs, name, peers)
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
    let name = backend.to_string();
    let Some(threads) = name.strip_prefix("cpu:") else { return Ok(None) };
    Ok(Some(ThreadPoolBuilder::new().num_threads(threads.parse()?).build()?))
}
