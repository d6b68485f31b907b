//! Gives each block the total of those before it, while threads work on blocks side by side.
//!
//! Every thread folds the blocks' totals for itself, in order. So no carry has to hop from core to
//! core, and none depends on which thread took which block.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use skel_core::{Result, fault};

use crate::cascade::Cascade;
use crate::pieces::reserve;
use crate::pool::{Cpu, is_worth_sharing};

/// Spins for longer than a block takes. A thread that is later than that has lost its core.
const SPINS: usize = 1 << 10;

/// More turns are always worth sharing.
const MOST_ALONE: usize = 48;

/// The turns of a relay.
#[derive(Clone, Copy)]
pub struct Course {
    pub turns: usize,
    /// The totals start afresh after so many.
    pub legs: usize,
    /// Whether a turn is so short that one thread may time it while the others sleep.
    pub is_brief: bool,
}

/// A fault has ended the run.
pub struct Dropped;

/// Turns are taken in order, so whoever is waited for is already at work.
struct Relay<T> {
    legs: usize,
    taken: AtomicUsize,
    totals: Vec<OnceLock<T>>,
    is_dropped: AtomicBool,
}

/// One thread's part in a relay.
pub struct Runner<'a, T> {
    relay: &'a Relay<T>,
    /// The totals that it has seen, of the turns from `first` on.
    seen: Cascade<T>,
    first: usize,
    /// When it started, if it runs alone until the rest looks worth sharing.
    alone_since: Option<Instant>,
}

impl Cpu {
    /// Runs `work` on as many threads as pays. Each takes turns until there are none left. Gives
    /// the turns' totals.
    pub(crate) fn relay<T: Copy + Send + Sync>(
        &self,
        Course { turns, legs, is_brief }: Course,
        work: &(dyn Fn(Runner<T>) + Sync),
    ) -> Result<impl Iterator<Item = T> + use<T>> {
        let mut totals = reserve(turns)?;
        totals.resize_with(turns, OnceLock::new);
        let relay = Relay { legs, taken: 0.into(), totals, is_dropped: false.into() };
        let run = |alone_since| {
            let guard = DropOnFault(&relay.is_dropped);
            work(Runner { relay: &relay, seen: Cascade::new(), first: 0, alone_since });
            std::mem::forget(guard);
        };
        if is_brief && turns <= MOST_ALONE && self.threads() > 1 {
            fault::catch(|| run(Some(Instant::now())))?;
        }
        if let left @ 1.. = turns.saturating_sub(relay.taken.load(Relaxed)) {
            self.share(self.threads().min(left.div_ceil(2)), 1, &|_| run(None))?;
        }
        Ok(relay.totals.into_iter().filter_map(OnceLock::into_inner))
    }
}

impl<T: Copy> Runner<'_, T> {
    /// The next turn that nobody has taken.
    pub fn take_turn(&self) -> Option<usize> {
        let Relay { taken, totals, .. } = self.relay;
        if let Some(start) = self.alone_since
            && let done @ 1.. = taken.load(Relaxed)
            && is_worth_sharing(start, done, totals.len() - done)
        {
            return None;
        }
        Some(taken.fetch_add(1, Relaxed)).filter(|&turn| turn < totals.len())
    }

    /// Posts the `total` of `turn`, and gives the fold of those before it, if there are any.
    /// A total that is late is asked of `stand_in`, and waited for only if that has none.
    pub fn pass(
        &mut self,
        (turn, total): (usize, T),
        extend: impl Fn(T, T) -> T,
        stand_in: &dyn Fn(usize) -> Option<T>,
    ) -> Result<Option<T>, Dropped> {
        self.relay.totals[turn].get_or_init(|| total);
        if turn - self.first >= self.relay.legs {
            (self.seen, self.first) = (Cascade::new(), turn - turn % self.relay.legs);
        }
        for earlier in self.first + self.seen.count()..turn {
            self.seen.push(self.relay.total(earlier, stand_in).ok_or(Dropped)?, &extend);
        }
        Ok(self.seen.total(&extend))
    }
}

impl<T: Copy> Relay<T> {
    fn total(&self, turn: usize, stand_in: &dyn Fn(usize) -> Option<T>) -> Option<T> {
        let mut spins = 0;
        while !self.is_dropped.load(Relaxed) {
            if let Some(&total) = self.totals[turn].get() {
                return Some(total);
            }
            spins += 1;
            if spins < SPINS {
                std::hint::spin_loop();
            } else if let Some(total) = stand_in(turn) {
                self.totals[turn].get_or_init(|| total);
            } else {
                std::thread::yield_now();
            }
        }
        None
    }
}

struct DropOnFault<'a>(&'a AtomicBool);

impl Drop for DropOnFault<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
