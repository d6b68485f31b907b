//! `update_at` and `by_label`. Each pair goes by way of the host to the members that hold its item, which fold them in order.
//!
//! Where there are many pairs for each item and the operator has an identity, a member first folds its own.

use std::ops::Range;

use skel_core::layout::{Dims, Lines};
use skel_core::ty::Type;
use skel_core::{Result, fieldwise};

use super::cut::{Cut, adjacent, first_long};
use super::local::{Constant, Local};
use super::splitter::{Splitter, vector};
use crate::array::{Parcel, bytes_of};
use crate::graph::{Entry, Id, Scatter, Skeleton};

/// Where the index and the value lie in a pair.
#[derive(Clone, Copy)]
struct PairLayout {
    size: usize,
    index: usize,
    value: usize,
    value_size: usize,
}

impl<'a> Splitter<'a> {
    /// Each member's items of `cut` are adjacent.
    pub fn scatter(
        &mut self,
        entry: &Entry<'a>,
        scatter: &Scatter<'a>,
        cut: &Cut,
    ) -> Result<Local<'a>> {
        let all = &self.graph[scatter.pairs];
        let me = self.worker.member;
        let members = self.worker.members;
        let in_order = self.plan.in_order(scatter.pairs, &all.shape, first_long(&all.shape));
        let own = self.part(scatter.pairs, &in_order)?;
        let pairs = PairLayout::of(all.item);
        let fields = scatter.combine.facts().fieldwise;
        let is_dense = own.len() > 0 && entry.len().saturating_mul(members) <= all.len();
        let identity = |it| fieldwise::identity(it, entry.item.size(), scatter.has_niche);
        let own = match fields.filter(|_| is_dense).and_then(identity) {
            None => self.worker.download(&own),
            Some(identity) => {
                // SAFETY: it is an item of the operator's type.
                let identity =
                    unsafe { Constant::keep(entry.item, bytes_of(&identity), self.arena) };
                let partial = Scatter { start: Some(identity), ..*scatter };
                let totals = self.folding(entry, partial, own, vector(entry.len()));
                let totals = self.worker.download(&totals);
                self.worker.or_default(|_| pairs.numbering(&totals))
            }
        };

        let holders = cut.flat(&entry.shape).expect("the targets were checked");
        let mut stretches: Vec<_> =
            holders.ranges.iter().filter(|it| !it.is_empty()).cloned().collect();
        stretches.sort_by_key(|stretch| stretch.start);
        stretches.dedup();
        let routed = self.worker.or_default(|_| pairs.routed(&own, &stretches));
        let for_member = |member: usize| {
            let n = stretches.iter().position(|stretch| *stretch == holders.of(member))?;
            Some(routed.get(n).cloned().unwrap_or_default())
        };
        for (other, parcel) in
            (0..members).filter(|&it| it != me).filter_map(|it| Some((it, for_member(it)?)))
        {
            self.worker.send(other, parcel);
        }
        let Some(kept) = for_member(me) else { return Ok(Local::nothing(entry.item)) };
        let arrived: Vec<_> = (0..members)
            .map(|from| if from == me { kept.clone() } else { self.worker.receive(from) })
            .collect();
        self.worker.catch_up();
        let arrived = self.worker.or_default(|_| {
            Parcel::joining(&arrived.iter().map(Parcel::contents).collect::<Vec<_>>())
        });
        let arrived =
            self.worker.upload(&arrived, vector(arrived.bytes / pairs.size), all.item).local();
        Ok(self.folding(entry, *scatter, arrived, cut.shape_of(me, entry.shape)))
    }

    fn folding(
        &self,
        entry: &Entry<'a>,
        scatter: Scatter<'a>,
        pairs: Local<'a>,
        shape: Dims,
    ) -> Local<'a> {
        let input = self.prepared(entry.inputs[0], scatter.pairs, pairs);
        Local::skeleton(entry, Skeleton::Scatter(scatter), [input], shape)
    }

    /// What `id` makes of other `pairs` than those of the node `given`.
    fn prepared(&self, id: Id, given: Id, pairs: Local<'a>) -> Local<'a> {
        if id == given {
            return pairs;
        }
        let entry = &self.graph[id];
        let shape = pairs.shape;
        let lines = Lines::whole(pairs.len());
        let input = self.prepared(entry.inputs[0], given, pairs);
        match entry.skeleton() {
            Some(skeleton) => Local::skeleton(entry, skeleton.along(lines), [input], shape),
            None => Local::like(entry, [input], shape),
        }
    }
}

impl PairLayout {
    fn of(pair: &Type) -> Self {
        let ((index, _), (value, ty)) = (pair.part(0), pair.part(1));
        Self { size: pair.size(), index, value, value_size: ty.size() }
    }

    /// # Safety
    /// There is room for a pair, and `value` is one's.
    unsafe fn write(self, pair: *mut u8, index: usize, value: *const u8) {
        // SAFETY: as promised.
        unsafe {
            pair.add(self.index).cast::<usize>().write(index);
            pair.add(self.value).copy_from_nonoverlapping(value, self.value_size);
        }
    }

    /// Each of `values` with its index.
    fn numbering(self, values: &Parcel) -> Result<Parcel> {
        let values = values.contents().chunks(self.value_size);
        let pairs = Parcel::on_host(values.len(), self.size)?;
        for (n, value) in values.enumerate() {
            // SAFETY: there is room for so many.
            unsafe { self.write(pairs.first().add(n * self.size), n, value.as_ptr().cast()) };
        }
        Ok(pairs)
    }

    /// The pairs for each of `stretches`, in order, with their indices counted from its start. Those are sorted, and cover all.
    fn routed(self, pairs: &Parcel, stretches: &[Range<usize>]) -> Result<Vec<Parcel>> {
        let located = pairs.contents().chunks(self.size).map(|pair| {
            // SAFETY: a pair's index lies there.
            let index = unsafe { pair.as_ptr().add(self.index).cast::<usize>().read() };
            (stretches.partition_point(|stretch| stretch.end <= index), index, pair)
        });
        let mut bytes = vec![0; stretches.len()];
        located.clone().for_each(|(stretch, ..)| bytes[stretch] += self.size);
        let (all, parts): (_, Vec<_>) =
            (Parcel::on_host(pairs.bytes, 1)?, adjacent(bytes).collect());
        let mut next: Vec<_> = parts.iter().map(|part| part.start).collect();
        for (stretch, index, pair) in located {
            let index = index - stretches[stretch].start;
            let value = pair[self.value..].as_ptr().cast();
            // SAFETY: the pairs of each stretch have been counted.
            unsafe { self.write(all.first().add(next[stretch]), index, value) };
            next[stretch] += self.size;
        }
        Ok(parts.into_iter().map(|part| all.part(part)).collect())
    }
}
