//! A scan across the cut. Each member folds its part, and scans it after the fold of those that the scan meets before.

use skel_core::Result;
use skel_core::layout::Lines;

use super::cut::Cut;
use super::folds::Joiner;
use super::local::{Constant, Local};
use super::splitter::Splitter;
use crate::graph::{Entry, Reducer, Skeleton};

impl<'a> Splitter<'a> {
    pub fn scan(&mut self, entry: &Entry<'a>, cut: &Cut) -> Result<Local<'a>> {
        let Some(&Skeleton::Scan(reducer, lines, order)) = entry.skeleton() else { unreachable!() };
        let items = self.part(entry.inputs[0], cut)?;
        let joiner = Joiner(reducer);
        let me = self.worker.member;
        let shape = items.shape;
        let own = Lines { len: items.len() / lines.count(), ..lines };
        let mut takers: Vec<_> =
            (0..self.worker.members).filter(|&it| !cut.of(it).is_empty()).collect();
        // Nobody needs the total of the part that the scan meets last.
        takers.remove(if order.backward { 0 } else { takers.len() - 1 });
        let total = match takers.contains(&me) {
            true => self.worker.download(&self.folds(entry, reducer, lines, items.clone())),
            false => Default::default(),
        };

        let totals = self.worker.concatenate(total)?;
        let bytes = lines.count() * entry.item.size();
        let is_met_before =
            |(_, other): &(usize, &usize)| if order.backward { **other > me } else { **other < me };
        let earlier = takers.iter().enumerate().filter(is_met_before);
        let earlier: Vec<_> =
            earlier.map(|(n, _)| totals.part(n * bytes..(n + 1) * bytes)).collect();
        let carry = self.worker.or_default(|_| joiner.join_all(&earlier));
        let scan = |reducer: Reducer<'a>, lines: Lines, items: Local<'a>| {
            let shape = items.shape;
            Local::skeleton(entry, Skeleton::Scan(reducer, lines, order), [items], shape)
        };
        if carry.bytes == 0 || own.len == 0 {
            return Ok(scan(reducer, own, items));
        }
        if lines.count() == 1 && !order.backward {
            let Some(start) = self.worker.attempt(|_| joiner.finish(&carry, 1)) else {
                return Ok(items);
            };
            // SAFETY: it is a total of the scan's items.
            let start = unsafe { Constant::keep(entry.item, start.contents(), self.arena) };
            return Ok(scan(Reducer { start: Some(start), ..reducer }, own, items));
        }

        // A start value is the leftmost operand, and the same for all lines. So the carry goes in as a row of items.
        let Lines { outer, len, inner } = own;
        let (rows, row) = if order.backward { (0..len, len..len + 1) } else { (1..len + 1, 0..1) };
        let padded = self.worker.allocate([1, outer, len + 1, inner], entry.item);
        let carry = self.worker.upload(&carry, [1, outer, 1, inner], entry.item);
        self.worker
            .copy_later(items.reshape([1, outer, len, inner]), padded.slice(2, rows.clone()));
        self.worker.copy_later(carry.local(), padded.slice(2, row));
        Ok(scan(reducer, Lines { len: len + 1, ..own }, padded.local())
            .slice(2, rows)
            .reshape(shape))
    }
}
