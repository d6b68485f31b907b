//! Turns one rank's error into everyone's.
//!
//! Ranks *meet* before each exchange of data and at the end of each collective call. A meeting is
//! the same MPI call wherever it is, so a rank that has failed or is leaving goes straight to its
//! last one, and the others hear of it at whichever they reach next. Between a meeting and the end of
//! its exchange, nothing may return early.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};

use mpi::collective::{CommunicatorCollectives, Root, SystemOperation};
use mpi::topology::Communicator;
use skel_core::{Error, ErrorKind, Result, error};

use super::Cluster;

/// The kinds that keep their meaning on another rank. All others arrive as the first.
const KINDS: [ErrorKind; 8] = [
    ErrorKind::Cluster,
    ErrorKind::Shape,
    ErrorKind::InvalidArgument,
    ErrorKind::Unavailable,
    ErrorKind::Unsupported,
    ErrorKind::OutOfMemory,
    ErrorKind::Fault,
    ErrorKind::Device,
];
/// An error's text is cut to so many bytes.
const MESSAGE: usize = 2048;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Open,
    /// The current call has failed, and every rank knows.
    Failed,
    /// This rank has left, so there can be no more meetings.
    LeftBy(usize),
}

/// What a rank says at a meeting.
enum Word<'a> {
    /// A digest of what it is about to do.
    Ready(u64),
    Failed(&'a Error),
    Leaving,
}

impl Cluster {
    /// Gives back `outcome` if it is `Ok` on every rank, and else an error on every rank. Use it on
    /// what may fail on some ranks alone, such as reading a file.
    ///
    /// # Errors
    /// This rank's own, or else one of kind [`ErrorKind::Cluster`] that quotes another's.
    pub fn agree<T, E: Display + From<Error>>(&self, outcome: Result<T, E>) -> Result<T, E> {
        let own = outcome.as_ref().map(drop).map_err(|why| error!(Cluster, "{why:#}"));
        let shared = self.collective("agree", || own);
        outcome.and_then(|value| Ok(shared.map(|()| value)?))
    }

    /// Runs one collective call, which is `what` on every rank.
    pub(crate) fn collective<R>(
        &self,
        what: impl Hash,
        work: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        let outcome = work().and_then(|value| self.meet(what).map(|()| value));
        let outcome = match outcome {
            Err(why) if self.state.get() == State::Open => {
                Err(self.confer(Word::Failed(&why)).err().unwrap_or(why))
            }
            outcome => outcome,
        };
        if self.state.get() == State::Failed {
            self.state.set(State::Open);
        }
        outcome
    }

    /// Makes sure that every rank is well, and is about to do `what`.
    pub(super) fn meet(&self, what: impl Hash) -> Result<()> {
        let mut digest = DefaultHasher::new();
        what.hash(&mut digest);
        self.confer(Word::Ready(digest.finish()))
    }

    fn confer(&self, word: Word) -> Result<()> {
        let left = |rank| error!(Cluster, "rank {rank} has left the cluster");
        if let State::LeftBy(rank) = self.state.get() {
            return Err(left(rank));
        }
        // The greatest of the negated ranks is the first that has something to say.
        let (me, nobody) = (-(self.rank() as i64), i64::MIN);
        let said = match word {
            Word::Ready(digest) => [nobody, nobody, digest as i64, !digest as i64],
            Word::Failed(_) => [nobody, me, nobody, nobody],
            Word::Leaving => [me, nobody, nobody, nobody],
        };
        let mut heard = [0; 4];
        self.world.all_reduce_into(&said[..], &mut heard[..], SystemOperation::max());

        let [leaver, failer, greatest, least] = heard;
        if leaver != nobody {
            self.state.set(State::LeftBy(-leaver as usize));
            return Err(left(-leaver as usize));
        }
        if failer == nobody && greatest == !least {
            return Ok(());
        }
        self.state.set(State::Failed);
        if failer == nobody {
            let cause = "the ranks are not making the same call, with the same shapes and types";
            return Err(error!(Cluster, "{cause}"));
        }
        Err(self.hear_from(-failer as usize, word))
    }

    /// The error of `rank`, which has failed.
    fn hear_from(&self, rank: usize, word: Word) -> Error {
        let mut bytes = Vec::new();
        if let Word::Failed(why) = word {
            bytes.push(KINDS.iter().position(|&kind| kind == why.kind()).unwrap_or(0) as u8);
            bytes.extend(why.to_string().bytes());
        }
        bytes.resize(MESSAGE, 0);
        self.world.process_at_rank(rank as i32).broadcast_into(&mut bytes[..]);
        let text = String::from_utf8_lossy(&bytes[1..]);
        let message = format_args!("rank {rank}: {}", text.trim_end_matches('\0'));
        Error::new(KINDS[usize::from(bytes[0])], message)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // The answer is always that a rank has left.
        let _ = self.confer(Word::Leaving);
    }
}
