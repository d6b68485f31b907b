//! Reductions across the cut. Each member folds its part without the start value, and the host joins the totals in order.

use std::ops::Range;

use skel_core::Result;
use skel_core::fault::{Cause, Fault};
use skel_core::layout::{Lines, RANK};
use skel_core::ty::Type;
use skel_lang::{AnyElement, Value};

use super::cut::{Cut, first_long};
use super::local::Local;
use super::splitter::{Piece, Splitter, vector};
use super::spread::Spread;
use crate::array::{Parcel, bytes_of};
use crate::graph::{Entry, Id, Reducer, Skeleton};

/// A reducer, for rows of totals on the host. A row that is empty is the total of nothing.
#[derive(Clone, Copy)]
pub struct Joiner<'a>(pub Reducer<'a>);

impl Joiner<'_> {
    pub fn item(&self) -> &'static Type {
        &self.0.combine.parameters()[0]
    }

    pub fn join(&self, left: &Parcel, right: &Parcel) -> Result<Parcel> {
        if left.bytes == 0 || right.bytes == 0 {
            return Ok(if left.bytes == 0 { right } else { left }.clone());
        }
        assert_eq!(left.bytes, right.bytes);
        let len = left.bytes / self.item().size();
        let both = Parcel::on_host(left.bytes, 1)?;
        // SAFETY: each has so many of its items.
        unsafe {
            self.0.on_host.apply([left, right].map(|it| it.first().cast_const()), both.first(), len)
        }?;
        Ok(both)
    }

    pub fn join_all<'p>(&self, rows: impl IntoIterator<Item = &'p Parcel>) -> Result<Parcel> {
        rows.into_iter().try_fold(Parcel::EMPTY, |total, row| self.join(&total, row))
    }

    /// The results for `len` totals.
    pub fn finish(&self, totals: &Parcel, len: usize) -> Result<Parcel> {
        let start: &dyn AnyElement = self.0.start.expect("a whole fold has one");
        let starts = Parcel::on_host(len, self.item().size())?;
        let size = self.item().size();
        // SAFETY: there is room for so many.
        (0..len).for_each(|n| unsafe { start.write_to(starts.first().add(n * size)) });
        self.join(&starts, totals)
    }
}

impl<'a> Splitter<'a> {
    /// All results of a reduction, on the host.
    pub fn totals(&mut self, id: Id) -> Result<Parcel> {
        let entry = &self.graph[id];
        let input = self.graph[id].inputs[0];
        let (reducer, lines) = match entry.skeleton() {
            Some(&Skeleton::Reduce(reducer, lines)) => (reducer, lines),
            Some(&Skeleton::Reproducible(reducer)) => return self.tree(entry, reducer),
            _ => unreachable!("it is a reduction"),
        };
        let shape = &self.graph[input].shape;
        let joiner = Joiner(reducer);
        let home = self.plan.home_or_even(input, shape);
        let cut =
            if reducer.commutes { home.owned } else { self.plan.along_lines(input, shape, lines) };
        let mut totals = Vec::new();
        let pieces = self.pieces(&|this, cut| this.part(input, cut), Some(&home.inner), &cut)?;
        for Piece { range, items, chores } in pieces {
            let folds = self.folds(entry, reducer, lines, items);
            self.worker.catch_up_to(chores);
            let total = self.worker.or_default(|engine| Ok(folds.store(engine)?.parcel));
            totals.push((range.start, total));
        }
        self.join_pieces(totals, joiner, lines.count())
    }

    /// The fold of each of `lines`, of which `items` has a part.
    pub fn folds(
        &self,
        entry: &Entry<'a>,
        reducer: Reducer<'a>,
        lines: Lines,
        items: Local<'a>,
    ) -> Local<'a> {
        let lines = Lines { len: items.len() / lines.count(), ..lines };
        let shape = [1, 1, lines.outer, lines.inner];
        let partial = Skeleton::Reduce(Reducer { start: None, ..reducer }, lines);
        Local::skeleton(entry, partial, [items], shape)
    }

    /// The `len` results, given this member's totals on its machine, each with where its piece starts.
    fn join_pieces(
        &mut self,
        mut totals: Vec<(usize, Parcel)>,
        joiner: Joiner,
        len: usize,
    ) -> Result<Parcel> {
        totals.sort_by_key(|(start, _)| *start);
        let own = self.worker.or_default(|engine| {
            let on_host = totals.iter().map(|(_, it)| it.to_host(engine));
            joiner.join_all(&on_host.collect::<Result<Vec<_>>>()?)
        });
        joiner.finish(&self.worker.fold(own, &|a, b| joiner.join(a, b))?, len)
    }

    /// Writes the items of a measured update, and gives its total on the host.
    pub fn measured(
        &mut self,
        entry: &Entry<'a>,
        cut: &Cut,
        targets: &[Spread<'a>],
    ) -> Result<Parcel> {
        let Some(&Skeleton::Measured(measure, reducer)) = entry.skeleton() else { unreachable!() };
        let input = entry.inputs[0];
        let joiner = Joiner(reducer);
        let me = self.worker.member;
        let partial = Skeleton::Measured(measure, Reducer { start: None, ..reducer });
        let mut totals = Vec::new();
        let inner = self.plan[input].home.as_ref().map(|home| &home.inner);
        let pieces = self.pieces(&|this, cut| this.part(input, cut), inner, cut)?;
        for Piece { range, items, chores } in pieces {
            let places = self.places(targets, cut.axis, range.clone());
            let shape = items.shape;
            let total = self.worker.allocate(vector(1), joiner.item());
            self.worker.catch_up_to(chores);
            let measured = Local::skeleton(entry, partial, [items], shape);
            self.worker.launch(&measured, &places, Some(&total));
            totals.push((range.start, total.parcel));
        }
        // Of an array that every process has, one's total counts.
        totals.retain(|_| !cut.ranges[..me].contains(&cut.of(me)));
        self.join_pieces(totals, joiner, 1)
    }

    /// A reproducible reduction. Each member folds the whole subtrees that it has.
    fn tree(&mut self, entry: &Entry<'a>, reducer: Reducer<'a>) -> Result<Parcel> {
        let input = entry.inputs[0];
        let joiner = Joiner(reducer);
        let me = self.worker.member;
        let shape = &self.graph[input].shape;
        let size = entry.item.size();
        let cut = self.plan.in_order(input, shape, first_long(shape));
        let flat = cut.flat(shape).expect("it is along the first axis");
        let items = self.part(input, &cut)?;
        let items = self.worker.store(&items.flatten());
        let first = flat.of(me).start;
        let own = self.worker.or_default(|engine| {
            let fold = |leaves: Range<usize>| {
                let leaves =
                    items.slice(RANK - 1, leaves.start - first..leaves.end - first).local();
                let partial = Skeleton::Reproducible(Reducer { start: None, ..reducer });
                Local::skeleton(entry, partial, [leaves], vector(1)).download(engine)
            };
            let totals = subtrees(flat.of(me)).map(fold).collect::<Result<Vec<_>>>()?;
            Parcel::joining(&totals.iter().map(Parcel::contents).collect::<Vec<_>>())
        });

        let all = self.worker.concatenate(own)?;
        let mut open = Vec::<(usize, Parcel)>::new();
        for (n, leaves) in flat.ranges.iter().cloned().flat_map(subtrees).enumerate() {
            let mut len = leaves.len();
            let mut total = all.part(n * size..(n + 1) * size);
            while let Some((_, left)) = open.pop_if(|(leaves, _)| *leaves == len) {
                (len, total) = (2 * len, joiner.join(&left, &total)?);
            }
            open.push((len, total));
        }
        let join = |right, (_, left): &(_, Parcel)| joiner.join(left, &right);
        joiner.finish(&open.iter().rev().try_fold(Parcel::EMPTY, join)?, 1)
    }

    /// Each member takes the items of its segments.
    pub fn segments(&mut self, entry: &Entry<'a>, cut: &Cut) -> Result<Local<'a>> {
        let (&[items, offsets], me) = (entry.inputs, self.worker.member) else { unreachable!() };
        let offsets = self.part(offsets, &cut.map(|segments| segments.start..segments.end + 1))?;
        let offsets = self.worker.download(&offsets);
        // SAFETY: offsets are of this type.
        let offsets = unsafe { offsets.items::<usize>() };
        let len = self.graph[items].len();
        // The part's own check would tell other numbers.
        let stray = offsets.windows(2).position(|ends| ends[0] > ends[1] || ends[1] > len);
        let [mut first, mut end] = self.worker.or_default(|_| match stray {
            None => Ok([offsets.first(), offsets.last()].map(|it| it.copied().unwrap_or(0))),
            Some(n) => {
                let value = offsets[n + 1] as u64;
                let bound = (cut.of(me).start + n + 1) as u64;
                Err(Fault { site: Cause::Segment.into(), value, bound }.into())
            }
        });
        // A fault on an item that lies in no segment is a fault all the same. To store the items, as
        // for `partly_seen`, would give every sparse product a temporary.
        if self.plan[items].can_fault && !cut.of(me).is_empty() {
            first = if cut.of(me).start == 0 { 0 } else { first };
            end = if cut.of(me).end == entry.len() { len } else { end };
        }
        let all = self.worker.share_numbers(&[first, end])?;
        let items =
            self.part(items, &Cut::new(RANK - 1, all.chunks(2).map(|ends| ends[0]..ends[1])))?;
        let own: Vec<_> = offsets.iter().map(|offset| offset - first).collect();
        let rebased = self.worker.or_default(|_| Parcel::joining(&[bytes_of(&own)]));
        let offsets =
            self.worker.upload(&rebased, vector(own.len()), const { &usize::TYPE }).local();
        let skeleton = *entry.skeleton().expect("it is a skeleton");
        Ok(Local::skeleton(entry, skeleton, [items, offsets], cut.shape_of(me, entry.shape)))
    }
}

/// The largest subtrees of a perfect binary tree that make up some of its leaves.
fn subtrees(mut leaves: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let len = 1 << leaves.len().checked_ilog2()?.min(leaves.start.trailing_zeros());
        leaves.start += len;
        Some(leaves.start - len..leaves.start)
    })
}
