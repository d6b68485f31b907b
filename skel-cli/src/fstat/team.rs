//! The processes that share a search: this one alone, or with `--mpi` all that `mpirun` started.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use skel::Backend;
use skel_fstat::Candidate;

use super::search::Selection;

pub trait Team {
    fn backend(&self) -> &Backend;

    /// This process's share of so many templates. The first process also reports.
    fn share(&self, templates: usize) -> Range<usize> {
        0..templates
    }

    /// This process's own file, for a name that all were given.
    fn own(&self, path: &Path) -> PathBuf {
        path.into()
    }

    /// `outcome`, unless another process has failed.
    fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome
    }

    /// The top list of everyone's, for the first process alone.
    fn merge(&self, own: Vec<Candidate>, _: Selection) -> Result<Option<Vec<Candidate>>> {
        Ok(Some(own))
    }
}

impl Team for Backend {
    fn backend(&self) -> &Backend {
        self
    }
}

#[cfg(feature = "mpi")]
impl Team for skel_mpi::Cluster {
    fn backend(&self) -> &Backend {
        self.backend()
    }

    // Adjacent templates share a sky position, so a rank takes a block of them.
    fn share(&self, templates: usize) -> Range<usize> {
        let start = |rank: usize| (templates * rank).div_ceil(self.ranks());
        start(self.rank())..start(self.rank() + 1)
    }

    fn own(&self, path: &Path) -> PathBuf {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{}", self.rank()));
        name.into()
    }

    fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        self.agree(outcome)
    }

    fn merge(&self, own: Vec<Candidate>, selection: Selection) -> Result<Option<Vec<Candidate>>> {
        let all = skel_mpi::Vector::from_local(own.into(), self)?.gather(0, self)?;
        let Some(all) = all else { return Ok(None) };
        let mut top = selection.list(self.backend());
        top.extend(all.into_vec()?);
        Ok(Some(top.into_sorted()))
    }
}
