//! A cluster's members, and how one call reaches them all.

use std::any::type_name;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::thread;

use skel_core::link::Link;
use skel_core::{Result, bail, error, lock};
use skel_lang::Element;

use super::post::{self, Post};
use super::ranks::Ranks;
use crate::Backend;
use crate::array::{Parcel, Split, bytes_of};

pub struct Team {
    /// The members in this process: all, or under MPI one. They count into one tally.
    pub own: Vec<Backend>,
    /// The number of the first of them.
    pub first: usize,
    /// Whether any member of any process has a device.
    pub has_devices: bool,
    weights: Mutex<Vec<u32>>,
    ranks: Option<Mutex<Ranks>>,
    /// The calls that it has refused for overlapping another. Ranks that differ in these are out of step.
    overlaps: AtomicU64,
}

impl Team {
    pub(super) fn in_process(backends: impl IntoIterator<Item = Backend>) -> Result<Self> {
        let mut own = Vec::new();
        for backend in backends {
            match &backend.team {
                Some(team) if team.spans_processes() => {
                    bail!(InvalidArgument, "a cluster of processes cannot join another");
                }
                Some(team) => own.extend(team.members_of(&backend)),
                None => own.push(backend),
            }
        }
        let first =
            own.first().ok_or_else(|| error!(InvalidArgument, "a cluster needs a backend"))?;
        let tally = first.tally.clone();
        own.iter_mut().for_each(|member| member.tally = tally.clone());
        let has_devices = own.iter().any(|member| member.memory().is_some());
        let weights = vec![1; own.len()].into();
        Ok(Self { own, first: 0, has_devices, weights, ranks: None, overlaps: 0.into() })
    }

    pub(super) fn over(link: Box<dyn Link>, backend: Result<Backend>) -> Result<Self> {
        let first = link.rank();
        let weights = vec![1; link.ranks()].into();
        let ranks = Some(Ranks::new(link).into());
        let team =
            Self { own: Vec::new(), first, has_devices: false, weights, ranks, overlaps: 0.into() };
        let backend = backend.and_then(|backend| match backend.team {
            Some(_) => Err(error!(InvalidArgument, "a rank takes one backend, and not {backend}")),
            None => Ok(backend),
        });
        let has_device = backend.as_ref().map(|it| [it.memory().is_some()]);
        let all =
            team.collect("start", has_device.as_ref().map(|it| &it[..]).map_err(|&it| it.clone()))?;
        Ok(Self { own: vec![backend?], has_devices: all.contains(&true), ..team })
    }

    pub fn members(&self) -> usize {
        lock(&self.weights).len()
    }

    /// Each member's share of a new array.
    pub fn weights(&self) -> Vec<u32> {
        lock(&self.weights).clone()
    }

    pub(super) fn set_weights(&self, weights: Vec<u32>) {
        *lock(&self.weights) = weights;
    }

    /// That of an array of this `shape`, whose blocks have these `lens`.
    pub fn split(&self, shape: &[usize], lens: impl Iterator<Item = usize>) -> Split {
        let ends = lens.scan(0, |end, len| {
            *end += len;
            Some(*end)
        });
        let bounds = [0].into_iter().chain(ends).collect();
        Split { bounds, own: self.first..self.first + self.own.len(), shape: shape.into() }
    }

    pub fn spans_processes(&self) -> bool {
        self.ranks.is_some()
    }

    /// Its members in this process, with the options that the `whole` has been given.
    pub fn members_of(&self, whole: &Backend) -> Vec<Backend> {
        let with_options = |member: &Backend| {
            let mut options = whole.options.clone();
            options.has_fast_math |= member.options.has_fast_math;
            Backend { options, ..member.clone() }
        };
        self.own.iter().map(with_options).collect()
    }

    /// Calls `work` with each of `tasks` at once, one for each member in this process. `what` it is for must be the same in
    /// every process. All finish, and then the first error counts.
    pub fn each<T: Send, R: Send>(
        &self,
        what: impl Hash,
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(T, &mut dyn Post) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if let Some(ranks) = &self.ranks {
            let mut ranks = self.take_turn(ranks)?;
            let mut digest = DefaultHasher::new();
            (what, self.overlaps.load(Relaxed)).hash(&mut digest);
            ranks.begin_call(digest.finish());
            let outcomes = tasks.into_iter().map(|task| work(task, &mut *ranks)).collect();
            ranks.flush();
            return outcomes;
        }
        let mut jobs = tasks.into_iter().zip(post::among_threads(&self.own));
        // A member that panics drops its end of each channel, so the others do not wait for it.
        let work = &|(task, mut post)| work(task, &mut post);
        thread::scope(|scope| {
            let first = jobs.next();
            let others: Vec<_> = jobs.map(|job| scope.spawn(move || work(job))).collect();
            let join = |other: thread::ScopedJoinHandle<_>| {
                other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            let outcomes: Vec<_> =
                first.map(work).into_iter().chain(others.into_iter().map(join)).collect();
            outcomes.into_iter().collect()
        })
    }

    /// A call within another would wait for ever, and those of two threads could reach the ranks in different orders.
    fn take_turn<'r>(&self, ranks: &'r Mutex<Ranks>) -> Result<MutexGuard<'r, Ranks>> {
        match ranks.try_lock() {
            Ok(ranks) => Ok(ranks),
            Err(TryLockError::Poisoned(ranks)) => Ok(ranks.into_inner()),
            Err(TryLockError::WouldBlock) => {
                self.overlaps.fetch_add(1, Relaxed);
                let cause = "a rank cannot use its cluster within another call, or from two threads at once";
                Err(error!(Cluster, "{cause}; use `cluster.backend()` for work of its own"))
            }
        }
    }

    /// The first of all processes' errors, if any has one.
    pub fn agree(&self, what: impl Hash, own: Result<()>) -> Result<()> {
        self.collect::<u8>(what, own.map(|()| &[][..])).map(drop)
    }

    /// Every process's `own` items, in order of rank, or the first of their errors.
    pub fn collect<T: Element>(&self, what: impl Hash, own: Result<&[T]>) -> Result<Vec<T>> {
        if !self.spans_processes() {
            return own.map(<[T]>::to_vec);
        }
        let share = |own: Result<&[T]>, post: &mut dyn Post| {
            let own = own.and_then(|items| Parcel::joining(&[bytes_of(items)]));
            post.concatenate(own.map_err(|why| post.blame(why)))
        };
        let all = self.each((what, type_name::<T>()), [own], share)?.remove(0);
        // SAFETY: every rank has sent items of this type, as the digest of the call has shown.
        Ok(unsafe { all.items() }.to_vec())
    }
}
