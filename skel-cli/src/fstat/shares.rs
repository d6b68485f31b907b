//! Shares a search among the members of a cluster: the GPUs of this process, or the ranks that `mpirun` started.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use skel::{Backend, Cluster, Vector};
use skel_fstat::Candidate;

use super::search::Selection;

/// One member's part of a search.
pub struct Share<'a> {
    pub backend: &'a Backend,
    pub checkpoint: Option<PathBuf>,
    member: usize,
    members: usize,
}

impl<'a> Share<'a> {
    /// Those of this process. With several members, each adds its number to the name of the `checkpoint`.
    pub fn all(cluster: &'a Cluster, checkpoint: Option<&Path>) -> Vec<Self> {
        let members = cluster.ranks() * cluster.backends().len();
        let share = |(backend, member): (_, usize)| {
            let numbered = |path: &Path| {
                let mut name = path.as_os_str().to_owned();
                if members > 1 {
                    name.push(format!(".{member}"));
                }
                name.into()
            };
            Self { backend, checkpoint: checkpoint.map(numbered), member, members }
        };
        cluster.backends().iter().zip(cluster.rank()..).map(share).collect()
    }

    /// Adjacent templates share a sky position, so it is a block of so many.
    pub fn of(&self, templates: usize) -> Range<usize> {
        let start = |member: usize| (templates * member).div_ceil(self.members);
        start(self.member)..start(self.member + 1)
    }
}

/// What `work` makes of each of `tasks`, on a thread each.
pub fn side_by_side<T: Send, R: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    thread::scope(|scope| {
        let threads: Vec<_> = tasks.into_iter().map(|task| scope.spawn(|| work(task))).collect();
        let outcome = |it: thread::ScopedJoinHandle<_>| {
            it.join().unwrap_or_else(|why| std::panic::resume_unwind(why))
        };
        threads.into_iter().map(outcome).collect()
    })
}

/// The top list of every process's `own`, for the first process alone.
pub fn merge(
    own: Vec<Candidate>,
    selection: Selection,
    cluster: &Cluster,
) -> Result<Option<Vec<Candidate>>> {
    let Some(all) = Vector::from_local(own.into(), cluster)?.gather(0, cluster)? else {
        return Ok(None);
    };
    let mut top = selection.list(cluster.backend());
    top.extend(all.into_vec()?);
    Ok(Some(top.into_sorted()))
}
