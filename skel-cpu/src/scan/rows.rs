//! Scans rows in one pass over memory: a block is folded, gets its carry, and is scanned from what
//! the fold left in the cache. The input is fetched half a block ahead all the while.

use std::ops::Range;
use std::slice;

use skel_core::layout::{Lines, ScanOrder};
use skel_core::{Result, fault};
use skel_lang::Element;

use super::tree::{Level, Tree};
use crate::Reducer;
use crate::memory::{Ahead, Aligned, UNCACHED};
use crate::pieces::{Input, Output, in_order, piece_len, scratch};
use crate::pool::{Cpu, grain};
use crate::relay::Course;

/// The pieces in a block of a long row.
const PIECES: usize = 8;

/// What a scan is given. It has items, and a start value.
pub struct Rows<'a, T, F> {
    pub input: &'a dyn Input<T>,
    pub lines: Lines,
    pub order: ScanOrder,
    pub reducer: Reducer<T, F>,
    pub output: &'a dyn Output<T>,
}

/// Some whole rows, or a part of one.
struct Block {
    items: Range<usize>,
    rows: usize,
    /// Whether it ends its rows, and the scan goes backward. The start value belongs on the left,
    /// so there each row's last item is its first carry.
    opens_backward: bool,
}

impl Block {
    fn level(&self) -> Level {
        let pitch = self.items.len() / self.rows;
        Level { rows: self.rows, len: pitch - usize::from(self.opens_backward), pitch }
    }
}

impl<T: Element, F: Fn(T, T) -> T + Copy + Sync> Rows<'_, T, F> {
    pub fn scan(&self, cpu: &Cpu) -> Result<()> {
        let Lines { outer, len, .. } = self.lines;
        // A tree takes longer to set up than a short loop does. But floats would wait for each
        // other in the loop, and drift.
        if outer == 1 && len <= piece_len::<T>() && !const { T::TYPE.has_floats() } {
            return Ok(fault::catch(|| self.scan_in_a_loop())?);
        }
        if len <= PIECES * piece_len::<T>() {
            self.scan_whole_rows(cpu)
        } else {
            self.scan_in_relay(cpu)
        }
    }

    fn scan_in_a_loop(&self) {
        let Self { input, lines: Lines { len, .. }, order, reducer, output } = *self;
        let mut items = Vec::new();
        let mut results = scratch(len);
        let mut steps = results.iter_mut().zip(input.piece(0..len, &mut items));
        let mut seen = reducer.result(None);
        if order.backward
            && let Some((result, &last)) = steps.next_back()
        {
            (seen, *result) = (last, reducer.result((!order.exclusive).then_some(last)));
        }
        in_order(steps, order.backward, |(result, &item)| {
            *result = reducer.step(&mut seen, item, order);
        });
        if order.backward {
            reducer.finish(&mut results[..len - 1]);
        }
        // SAFETY: there is no other thread.
        unsafe { output.deliver(0, &results) };
    }

    fn scan_whole_rows(&self, cpu: &Cpu) -> Result<()> {
        let Lines { outer, len, .. } = self.lines;
        let each = (2 * piece_len::<T>() / len).max(1);
        cpu.share(outer.div_ceil(each), grain(each * len, self.input.is_costly()), &|blocks| {
            let mut scanner = Scanner::new(self);
            for first in blocks.map(|n| n * each) {
                let rows = each.min(outer - first);
                let items = first * len..(first + rows) * len;
                let block = Block { items, rows, opens_backward: self.order.backward };
                let [low, high] = self.halves(block.items.end..block.items.end + block.items.len());
                scanner.fold(&block, low);
                // SAFETY: the blocks do not overlap.
                unsafe { scanner.scan(&block, None, high) };
            }
        })
    }

    fn scan_in_relay(&self, cpu: &Cpu) -> Result<()> {
        let Lines { outer, len, .. } = self.lines;
        let backward = self.order.backward;
        let block_len = PIECES * piece_len::<T>();
        let is_brief = !self.input.is_costly();
        let legs = len.div_ceil(block_len);
        let block = |turn: usize| {
            let first = turn / legs * len;
            let leg = turn % legs;
            let start = block_len * if backward { legs - 1 - leg } else { leg };
            let items = first + start..first + len.min(start + block_len);
            Block { items, rows: 1, opens_backward: backward && leg == 0 }
        };
        // In place, a block's own thread might be writing what a stand-in reads.
        let stand_in = |turn: usize| {
            (!self.input.is_volatile())
                .then(|| Scanner::new(self).total(&block(turn), Ahead::NOTHING))
        };
        let half = |turn, is_upper: bool| self.halves(block(turn).items)[usize::from(is_upper)];
        let extend = |seen, next| self.reducer.extend(seen, next, backward);
        let totals = cpu.relay(Course { turns: outer * legs, legs, is_brief }, &|mut runner| {
            let mut scanner = Scanner::new(self);
            let mut next = runner.take_turn();
            while let Some(turn) = next {
                let total = scanner.total(&block(turn), half(turn, !backward));
                let Ok(earlier) = runner.pass((turn, total), extend, &stand_in) else { return };
                next = runner.take_turn();
                let ahead = next.map_or(Ahead::NOTHING, |next| half(next, backward));
                // SAFETY: each turn has a block of its own.
                unsafe { scanner.scan(&block(turn), earlier, ahead) };
            }
        });
        totals.map(drop)
    }

    /// The memory behind each half of some `items`.
    fn halves(&self, items: Range<usize>) -> [Ahead; 2] {
        [items.start, items.start.midpoint(items.end)].map(|start| self.input.ahead(start))
    }
}

/// Scans a block at a time.
struct Scanner<'a, T, F> {
    task: &'a Rows<'a, T, F>,
    tree: Tree<T, F>,
    /// What each row of the block has seen, if the block says so itself.
    seen: Vec<T>,
    /// The block's items if they must be computed, and its results if they must be delivered.
    room: Aligned<T>,
}

impl<'a, T: Element, F: Fn(T, T) -> T + Copy> Scanner<'a, T, F> {
    fn new(task: &'a Rows<'a, T, F>) -> Self {
        let tree = Tree::new(task.reducer, task.order.backward);
        Self { task, tree, seen: Vec::new(), room: Aligned::empty() }
    }

    fn fold(&mut self, block: &Block, ahead: Ahead) {
        let input = self.task.input;
        let level = block.level();
        let items =
            input.as_slice().map(|items| &items[block.items.clone()]).unwrap_or_else(|| {
                let room = self.room.at_least(block.items.len());
                input.fill(block.items.start, room);
                room
            });
        self.seen.clear();
        if block.opens_backward {
            self.seen.extend(items.chunks_exact(level.pitch).map(|row| row[level.len]));
        }
        self.tree.climb(level, items, ahead);
    }

    /// Folds a block of one row, and gives its total.
    fn total(&mut self, block: &Block, ahead: Ahead) -> T {
        self.fold(block, ahead);
        let total =
            self.task.reducer.join(self.tree.total(block.level()), self.seen.first().copied());
        total.expect("a block has items")
    }

    /// Hands the output the scan of the block that was folded last, given the fold of the `earlier` blocks of its row.
    ///
    /// # Safety
    /// No other thread is at the block's positions.
    unsafe fn scan(&mut self, block: &Block, earlier: Option<T>, ahead: Ahead) {
        let Rows { lines, order: ScanOrder { exclusive, backward }, reducer, output, .. } =
            *self.task;
        let level = block.level();
        let Range { start, end } = block.items.clone();
        let place = output.as_mut_ptr().filter(|_| lines.items() * size_of::<T>() < UNCACHED);
        let results = match place {
            // SAFETY: the block lies in the output, and is this thread's alone.
            Some(first) => unsafe { slice::from_raw_parts_mut(first.add(start), end - start) },
            None => self.room.at_least(end - start),
        };
        if block.opens_backward {
            for (row, &last) in results.chunks_exact_mut(level.pitch).zip(&self.seen) {
                row[level.len] = last;
            }
        } else {
            let carry = if backward { earlier } else { reducer.join(reducer.start, earlier) };
            self.seen
                .resize(block.rows, carry.expect("a scan has a start, and a later block a carry"));
        }
        self.tree.descend(level, exclusive, &mut self.seen, results, ahead);
        if block.opens_backward && exclusive {
            for row in results.chunks_exact_mut(level.pitch) {
                reducer.finish(&mut row[..level.len]);
                row[level.len] = reducer.result(None);
            }
        } else if backward {
            reducer.finish(results);
        }
        if place.is_none() {
            // SAFETY: as promised.
            unsafe { output.stream(start, results) };
        }
    }
}
