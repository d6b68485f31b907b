//! Scans rows through a tree. Each level has the sums of the groups in the one below, and the
//! groups of all rows go through one loop, so short rows vectorise too.

use skel_core::layout::ScanOrder;
use skel_lang::Element;

use super::pairs::{GROUP, Pairs, STRIP, firsts_of, room_between};
use crate::Reducer;
use crate::memory::{Ahead, Aligned};
use crate::pieces::in_order;

/// So many `rows` of `len` items, which start `pitch` items apart.
#[derive(Clone, Copy)]
pub struct Level {
    pub rows: usize,
    pub len: usize,
    pub pitch: usize,
}

impl Level {
    /// The items of a row that are in groups. The others are *loose*, and are folded one by one.
    fn grouped(self) -> usize {
        if self.len < 2 * GROUP { 0 } else { self.len / GROUP * GROUP }
    }

    /// Whether no other item lies between its groups.
    fn is_packed(self) -> bool {
        self.rows == 1 || self.grouped() == self.pitch
    }

    fn above(self) -> Option<Self> {
        let len = self.grouped() / GROUP;
        (len > 0).then_some(Self { rows: self.rows, len, pitch: len })
    }

    /// The room for what is kept of it, in whole vectors: the firsts, the sums and the loose items.
    fn room(self) -> usize {
        (self.rows * self.len).next_multiple_of(16)
    }

    /// The same for it and all above it.
    fn room_upward(self) -> usize {
        self.room() + self.above().map_or(0, Self::room_upward)
    }
}

/// A scan in two steps, between which it may wait for its carries.
pub struct Tree<T, F> {
    steps: Steps<T, F>,
    /// What the way down needs of each level.
    kept: Aligned<T>,
}

struct Steps<T, F> {
    reducer: Reducer<T, F>,
    backward: bool,
    between: Aligned<T>,
    /// The groups of a level, if they do not lie so elsewhere.
    packed: Aligned<T>,
}

impl<T: Element, F: Fn(T, T) -> T + Copy> Tree<T, F> {
    pub fn new(reducer: Reducer<T, F>, backward: bool) -> Self {
        let [between, packed, kept] = [(); 3].map(|()| Aligned::empty());
        Self { steps: Steps { reducer, backward, between, packed }, kept }
    }

    /// Goes up from `items`, which are not needed after that.
    pub fn climb(&mut self, level: Level, items: &[T], mut ahead: Ahead) {
        self.steps.between.at_least(room_between(level.rows * level.grouped()));
        self.steps.climb(level, items, self.kept.at_least(level.room_upward()), &mut ahead);
    }

    /// The fold of the one row that it has climbed from, if that has items.
    pub fn total(&self, level: Level) -> Option<T> {
        self.steps.total(level, &self.kept)
    }

    /// Writes the scans of the rows that it has climbed from to `results`, which lie as those did.
    /// Each goes on from what its row has `seen`.
    pub fn descend(
        &mut self,
        level: Level,
        exclusive: bool,
        seen: &mut [T],
        results: &mut [T],
        mut ahead: Ahead,
    ) {
        self.steps.descend(level, exclusive, &mut self.kept, seen, results, &mut ahead);
    }
}

impl<T: Element, F: Fn(T, T) -> T + Copy> Steps<T, F> {
    fn pairs(&self) -> Pairs<F> {
        Pairs { combine: self.reducer.combine, backward: self.backward }
    }

    fn climb(&mut self, level: Level, items: &[T], kept: &mut [T], ahead: &mut Ahead) {
        let Level { rows, len, pitch } = level;
        let grouped = level.grouped();
        let pairs = self.pairs();
        let (kept, kept_above) = kept.split_at_mut(level.room());
        let (kept, loose) = kept.split_at_mut(rows * grouped);
        copy_rows((&items[grouped..], pitch), (loose, len - grouped), rows, len - grouped);
        let Some(above) = level.above() else { return };
        let groups = if level.is_packed() {
            &items[..kept.len()]
        } else {
            let packed = self.packed.at_least(kept.len());
            copy_rows((items, pitch), (packed, grouped), rows, grouped);
            packed
        };
        pairs.up(groups, kept, &mut self.between, ahead);
        self.climb(above, &kept[firsts_of(kept.len())..], kept_above, &mut { Ahead::NOTHING });
    }

    fn total(&self, level: Level, kept: &[T]) -> Option<T> {
        let groups = level.above().and_then(|above| self.total(above, &kept[level.room()..]));
        let loose = kept[level.grouped()..level.len].iter().copied();
        groups.into_iter().chain(loose).reduce(self.reducer.combine)
    }

    /// Leaves in `seen` what each row has seen at its end.
    fn descend(
        &mut self,
        level: Level,
        exclusive: bool,
        kept: &mut [T],
        seen: &mut [T],
        results: &mut [T],
        ahead: &mut Ahead,
    ) {
        let (kept, kept_above) = kept.split_at_mut(level.room());
        let (kept, loose) = kept.split_at_mut(level.rows * level.grouped());
        if self.backward {
            self.scan_loose(level, exclusive, loose, seen, results);
        }
        if let Some(above) = level.above() {
            let (firsts, groups) = kept.split_at_mut(firsts_of(kept.len()));
            self.descend(above, true, kept_above, seen, groups, &mut { Ahead::NOTHING });
            self.scan_groups(level, exclusive, (groups, firsts), results, ahead);
            let last = if self.backward { 0 } else { level.grouped() - 1 };
            for (row, &seen) in seen.iter().enumerate().filter(|_| !exclusive) {
                results[row * level.pitch + last] = seen;
            }
        }
        if !self.backward {
            self.scan_loose(level, exclusive, loose, seen, results);
        }
    }

    fn scan_loose(
        &self,
        level: Level,
        exclusive: bool,
        loose: &[T],
        seen: &mut [T],
        results: &mut [T],
    ) {
        let (grouped, count @ 1..) = (level.grouped(), level.len - level.grouped()) else { return };
        let reducer = self.reducer;
        let order = ScanOrder { exclusive, backward: self.backward };
        for (row, (items, end)) in loose.chunks_exact(count).zip(seen).enumerate() {
            let mut seen = *end;
            let results = &mut results[row * level.pitch + grouped..][..count];
            in_order(results.iter_mut().zip(items), order.backward, |(result, &item)| {
                *result = reducer.step(&mut seen, item, order);
            });
            *end = seen;
        }
    }

    /// An inclusive result is what has been seen before the next item. So those are the exclusive ones moved by a
    /// place, and this leaves out the last that a row's groups have.
    fn scan_groups(
        &mut self,
        level: Level,
        exclusive: bool,
        (groups, firsts): (&[T], &[T]),
        results: &mut [T],
        ahead: &mut Ahead,
    ) {
        let len = groups.len() * GROUP;
        let shift = usize::from(!exclusive);
        let pairs = self.pairs();
        // So many take a detour, and the others go straight to their places.
        let head = match level.is_packed() {
            true if exclusive => 0,
            true if !self.backward => len.min(STRIP),
            _ => len,
        };
        if head > 0 {
            let packed = self.packed.at_least(head);
            pairs.down((groups, firsts), packed, &mut self.between, ahead);
            let (from, to) = if self.backward { (0, shift) } else { (shift, 0) };
            let (rows, each) =
                if level.is_packed() { (1, head) } else { (level.rows, level.grouped()) };
            let target = (&mut results[to..], level.pitch);
            copy_rows((&packed[from..], each), target, rows, each - shift);
        }
        if head < len {
            let rest = (&groups[head / GROUP..], &firsts[firsts_of(head)..]);
            pairs.down(rest, &mut results[head - shift..len - shift], &mut self.between, ahead);
        }
    }
}

/// Copies so many `rows` of `len` items. Each side comes with its pitch.
fn copy_rows<T: Copy>(from: (&[T], usize), to: (&mut [T], usize), rows: usize, len: usize) {
    let (rows, len) = if [from.1, to.1] == [len; 2] { (1, rows * len) } else { (rows, len) };
    if len >= GROUP {
        for row in 0..rows {
            to.0[row * to.1..][..len].copy_from_slice(&from.0[row * from.1..][..len]);
        }
        return;
    }
    // Down the columns, since a call to copy so short a row would take longer.
    for column in 0..len {
        for row in 0..rows {
            to.0[row * to.1 + column] = from.0[row * from.1 + column];
        }
    }
}
