//! Several backends that share each run. How a run is shared out is in [`split`](crate::split).

mod arrays;
mod blocks;
mod post;
mod ranks;
mod team;

use std::fmt::{self, Display};
use std::ops::Deref;
use std::sync::Arc;

use skel_core::link::Link;
use skel_core::{Error, Result, bail, error};

use crate::Backend;
pub use post::{Letter, Post};
pub use team::Team;

/// Backends that run a chain together: several in this process, or with the crate `skel-mpi` one in each of many.
///
/// It dereferences to a [`Backend`], so anything that takes one takes a cluster. Each result is split among the
/// members in blocks of rows, which stay where they were computed.
///
/// ```
/// # use skel::prelude::*;
/// let cluster = Cluster::new(["cpu:1".parse()?, "cpu:1".parse()?])?;
/// let x = indices(4).map(f!(|i| i as i32)).run(&cluster)?;
/// let slope = x.map_overlap([1], Edge::Wrap, f!(|w| w[1] - w[-1]));
/// assert_eq!(slope.run(&cluster)?.read()?, [-2, 2, 2, -2]);
/// # Ok::<(), skel::Error>(())
/// ```
pub struct Cluster {
    team: Arc<Team>,
    /// It has the team, unless that has only one member.
    whole: Backend,
}

impl Cluster {
    /// A cluster in this process, in which each of `backends` works on a thread of its own. One that is a cluster
    /// itself gives all its members, so this takes every GPU: `Cluster::new(["gpus".parse()?])`.
    ///
    /// # Errors
    /// If there is no backend, or one is of a cluster of several processes.
    pub fn new(backends: impl IntoIterator<Item = Backend>) -> Result<Self> {
        Team::in_process(backends).map(Self::of)
    }

    /// What `skel-mpi` starts. `backend` is this rank's.
    #[doc(hidden)]
    pub fn __over(link: Box<dyn Link>, backend: Result<Backend>) -> Result<Self> {
        Team::over(link, backend).map(Self::of)
    }

    fn of(team: Team) -> Self {
        let team = Arc::new(team);
        let mut whole = team.own[0].clone();
        if team.members() > 1 {
            whole.options.has_fast_math = false;
            whole.team = Some(team.clone());
        }
        Self { team, whole }
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.team.first
    }

    /// How many processes there are.
    pub fn ranks(&self) -> usize {
        self.team.members() / self.team.own.len()
    }

    /// The members in this process, each of which runs a chain by itself.
    pub fn backends(&self) -> &[Backend] {
        &self.team.own
    }

    /// The first of those, which under MPI is the only one.
    pub fn backend(&self) -> &Backend {
        &self.team.own[0]
    }

    /// Gives each member in this process a share of each new array in proportion to its weight, which is 1 at first.
    ///
    /// # Errors
    /// If there is not one for each of its [`backends`](Self::backends), or every member's is 0.
    pub fn set_weights(&mut self, weights: &[u32]) -> Result<()> {
        let (given, members) = (weights.len(), self.team.own.len());
        let misfit = error!(InvalidArgument, "there are {given} weights for {members} backends");
        let own = if given == members { Ok(weights) } else { Err(misfit) };
        let weights = self.team.collect("weights", own)?;
        if weights.iter().all(|&weight| weight == 0) {
            bail!(InvalidArgument, "every weight is 0");
        }
        self.team.set_weights(weights);
        Ok(())
    }

    /// The same, with one `weight` for this process.
    ///
    /// # Errors
    /// If every process's is 0.
    pub fn set_weight(&mut self, weight: u32) -> Result<()> {
        self.set_weights(&vec![weight; self.team.own.len()])
    }

    /// Gives back `outcome` if it is `Ok` in every process, and else an error in every process. Use it on what may fail
    /// in some alone, such as reading a file.
    ///
    /// # Errors
    /// This process's own, or else one of kind [`Cluster`](crate::ErrorKind::Cluster) that quotes another's.
    pub fn agree<T, E: Display + From<Error>>(&self, outcome: Result<T, E>) -> Result<T, E> {
        let own = outcome.as_ref().map(drop).map_err(|why| error!(Cluster, "{why:#}"));
        let shared = self.team.agree("agree", own);
        outcome.and_then(|value| Ok(shared.map(|()| value)?))
    }

    /// Waits until every member has finished all that it has run, as for timing.
    ///
    /// # Errors
    /// If a driver reports a failure.
    pub fn finish(&self) -> Result<()> {
        self.team.agree("finish", self.whole.finish())
    }
}

impl Deref for Cluster {
    type Target = Backend;

    fn deref(&self) -> &Backend {
        &self.whole
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {} of {}, on {:?}", self.rank(), self.ranks(), self.whole)
    }
}
