//! Shares work among threads.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use skel_core::{Result, error, fault, lock};

/// Fewer cheap items than this take less time than waking a thread does.
pub const GRAIN: usize = 1 << 15;

/// About twice what waking the other threads takes on a large machine.
const WORTH_SHARING: Duration = Duration::from_micros(100);

/// What the first steps may take with cold caches, however few their tasks. It says nothing of the rest.
const WARMING_UP: Duration = Duration::from_micros(2);

/// The other threads idle while one times its first step, so that step has at most so many tasks.
const PROBE: usize = 1 << 12;

/// Enough shares for each thread that uneven ones even out.
const SHARES_PER_THREAD: usize = 16;

/// Unoptimised code copies a value many times, and with more bytes that could overflow a usual stack.
const LARGE_VALUES: usize = 16 << 10;

/// Only the pages that are touched take memory.
const DEEP_STACK: usize = 256 << 20;

/// The CPU backend.
pub struct Cpu {
    threads: Threads,
    /// As many threads again with deep stacks, once they are asked for.
    deep: OnceLock<Result<ThreadPool>>,
}

enum Threads {
    /// Rayon's global pool, or the one that the caller runs in.
    Ambient,
    One,
    Own(ThreadPool),
}

impl Cpu {
    /// A backend with so many threads of its own, or else Rayon's.
    pub fn new(threads: Option<usize>) -> Result<Self> {
        Ok(Self::of(match threads {
            None => Threads::Ambient,
            Some(1) => Threads::One,
            Some(count) => Threads::Own(start(ThreadPoolBuilder::new(), count)?),
        }))
    }

    fn of(threads: Threads) -> Self {
        Self { threads, deep: OnceLock::new() }
    }

    /// Calls `work` with threads whose stacks have room for values of so many `bytes`, and on such a thread.
    #[inline]
    pub fn with_stacks_for(
        &self,
        bytes: usize,
        work: &(impl Fn(&Self) -> Result<()> + Sync),
    ) -> Result<()> {
        if bytes > LARGE_VALUES { self.with_deep_stacks(work) } else { work(self) }
    }

    fn with_deep_stacks(&self, work: &(dyn Fn(&Self) -> Result<()> + Sync)) -> Result<()> {
        let builder = || ThreadPoolBuilder::new().stack_size(DEEP_STACK);
        let pool = self.deep.get_or_init(|| start(builder(), self.threads()));
        pool.as_ref().map_err(Clone::clone)?.install(|| work(&Self::of(Threads::Ambient)))
    }

    /// Calls `work` on ranges that cover `0..len`, where each number is a task that is worth a thread.
    /// Gives the first error.
    pub fn share_tasks(
        &self,
        len: usize,
        work: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
    ) -> Result<()> {
        let first: Mutex<(usize, Result<()>)> = Mutex::new((len, Ok(())));
        self.share(len, 1, &|tasks| {
            let failure @ Err(_) = work(tasks.clone()) else { return };
            let mut first = lock(&first);
            if tasks.start <= first.0 {
                *first = (tasks.start, failure);
            }
        })?;
        first.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }

    /// How many threads share the work.
    pub fn threads(&self) -> usize {
        match &self.threads {
            Threads::Ambient => rayon::current_num_threads(),
            Threads::One => 1,
            Threads::Own(pool) => pool.current_num_threads(),
        }
    }

    /// Calls `work` on ranges that cover `0..len`. Gives the first fault.
    #[inline]
    pub(crate) fn share(
        &self,
        len: usize,
        grain: impl Into<Grain>,
        work: &(dyn Fn(Range<usize>) + Sync),
    ) -> Result<()> {
        let grain = grain.into();
        if len / 2 < grain.tasks || self.threads() == 1 {
            return Ok(fault::catch(|| work(0..len))?);
        }
        self.share_out(len, grain, work)
    }

    fn share_out(
        &self,
        len: usize,
        Grain { tasks, is_brief }: Grain,
        work: &(dyn Fn(Range<usize>) + Sync),
    ) -> Result<()> {
        let done =
            if is_brief { fault::catch(|| start_alone(len, tasks.min(PROBE), work))? } else { 0 };
        if done == len {
            return Ok(());
        }
        let rest = len - done;
        let each = rest.div_ceil((rest / tasks).clamp(1, self.threads() * SHARES_PER_THREAD));
        let share = |n: usize| {
            let start = done + n * each;
            Some((n, fault::catch(|| work(start..len.min(start + each))).err()?))
        };
        let shares = (0..rest.div_ceil(each)).into_par_iter().with_max_len(1);
        let all = || shares.filter_map(share).min_by_key(|&(n, _)| n);
        let fault = match &self.threads {
            Threads::Own(pool) => pool.install(all),
            _ => all(),
        };
        fault.map_or(Ok(()), |(_, fault)| Err(fault.into()))
    }
}

fn start(builder: ThreadPoolBuilder, threads: usize) -> Result<ThreadPool> {
    let pool = builder.num_threads(threads).build();
    pool.map_err(|why| error!(Unavailable, "cannot start {threads} threads: {why}"))
}

/// Works in doubling steps for as long as the rest looks too short to share. Gives what it did.
fn start_alone(len: usize, mut step: usize, work: &dyn Fn(Range<usize>)) -> usize {
    let start = Instant::now();
    let mut done = 0;
    while done < len {
        work(done..len.min(done + step));
        (done, step) = (len.min(done + step), 2 * step);
        if is_worth_sharing(start, done, len - done) {
            break;
        }
    }
    done
}

/// Whether the tasks that are `left` look long enough, given so many `done` since `start`.
pub fn is_worth_sharing(start: Instant, done: usize, left: usize) -> bool {
    let each = start.elapsed().saturating_sub(WARMING_UP).as_secs_f64() / done as f64;
    each * left as f64 > WORTH_SHARING.as_secs_f64()
}

/// The least work that a thread takes.
#[derive(Clone, Copy)]
pub struct Grain {
    tasks: usize,
    /// Whether it is so little that one thread may time it while the others sleep.
    is_brief: bool,
}

impl From<usize> for Grain {
    fn from(tasks: usize) -> Self {
        Self { tasks, is_brief: false }
    }
}

/// The grain of tasks that each cover `items` items.
#[inline]
pub fn grain(items: usize, is_costly: bool) -> Grain {
    let least = if is_costly { 16 } else { GRAIN };
    let is_brief = items <= least * if is_costly { 16 } else { 1 };
    Grain { tasks: least.div_ceil(items.max(1)), is_brief }
}
