//! For a target much smaller than its source: each part of the source is totalled by itself, on any thread.

use std::mem::transmute_copy;
use std::sync::Mutex;

use skel_core::fieldwise::{self, Rule};
use skel_core::ty::{Prim, Type, has_niche};
use skel_core::{Result, lock};
use skel_lang::Element;

use super::Operator;
use super::totals::{LATER_FAN_IN, Totals};
use crate::Reader;
use crate::inlined::{Inlined, Sequence};
use crate::pieces::cut;
use crate::pool::{Cpu, GRAIN};

const MOST_PARTS: usize = 64;
/// The least pairs in a part for each index, if its totals start from an identity, and if they are counted.
const DENSE_PAIRS: usize = 4;
const COUNTED_PAIRS: usize = 256;
/// Tables of so many bytes in all are quicker to keep than to wake the threads again for.
const SMALL_TABLES: usize = 256 << 10;

pub struct Parts<'a, R: Reader> {
    pub cpu: &'a Cpu,
    pub pairs: &'a Inlined<'a, R>,
    pub indices: usize,
}

impl<T: Element, R: Reader<Item = (usize, T)>> Parts<'_, R> {
    /// At most one total for each index, if the operator and the sizes allow that.
    pub fn totals(
        &self,
        operator: Operator,
        combine: &(impl Fn(T, T) -> T + Sync),
    ) -> Result<Option<Vec<(usize, T)>>> {
        // Counting each index's values takes as long as folding them, so these two do without.
        if let Operator::Fieldwise(fields) = operator
            && self.pairs.len / DENSE_PAIRS > self.indices
        {
            if const { matches!(T::TYPE, Type::Prim(Prim::F32)) } && fields[0].rule == Rule::Sum {
                // SAFETY: `T` is laid out as an `f32`, which has no invalid value.
                let widen = |value: T| f64::from(unsafe { transmute_copy::<T, f32>(&value) });
                // SAFETY: as above.
                let narrow = |sum: f64| unsafe { transmute_copy::<f32, T>(&(sum as f32)) };
                let sums = self.dense(-0.0, widen, &|a, b| a + b)?;
                return Ok(Some(sums.into_iter().map(narrow).enumerate().collect()));
            }
            if !operator.rounds::<T>()
                && let Some(bytes) = fieldwise::identity(fields, size_of::<T>(), has_niche::<T>())
            {
                // SAFETY: they are the fields of a `T`, and each has a value of its type.
                let identity = unsafe { bytes.as_ptr().cast::<T>().read_unaligned() };
                let totals = self.dense(identity, |it| it, combine)?;
                return Ok(Some(totals.into_iter().enumerate().collect()));
            }
        }
        let has_parts = self.pairs.len / 2 >= self.part_len(COUNTED_PAIRS);
        (operator != Operator::InOrder && has_parts).then(|| self.counted(combine)).transpose()
    }

    fn part_len(&self, pairs_for_each_index: usize) -> usize {
        let weight = if self.pairs.input.is_costly() { 64 } else { size_of::<T>().div_ceil(16) };
        let least = GRAIN.div_ceil(weight.max(1));
        let for_indices = self.indices.saturating_mul(pairs_for_each_index);
        self.pairs.len.div_ceil(MOST_PARTS).max(least).max(for_indices)
    }

    /// Takes a wave of parts at a time, so that large tables are used again.
    fn dense<W: Copy + Send + Sync>(
        &self,
        identity: W,
        widen: impl Fn(T) -> W + Sync,
        combine: &(impl Fn(W, W) -> W + Sync),
    ) -> Result<Vec<W>> {
        let parts: Vec<_> = cut(0..self.pairs.len, self.part_len(DENSE_PAIRS)).collect();
        let table_bytes = (self.indices * size_of::<W>()).max(1);
        let wave_len = self.cpu.threads().max(SMALL_TABLES / table_bytes);
        let mut tables: Vec<_> =
            parts.iter().take(wave_len).map(|_| Mutex::new(Vec::new())).collect();
        let mut all = vec![identity; self.indices];
        for wave in parts.chunks(tables.len()) {
            self.cpu.share(wave.len(), 1, &|some| {
                for n in some {
                    let mut table = lock(&tables[n]);
                    table.clear();
                    table.resize(self.indices, identity);
                    let totals = &mut table[..];
                    (self.pairs, wave[n].clone()).for_each(
                        #[inline(always)]
                        |(index, value)| totals[index] = combine(totals[index], widen(value)),
                    );
                }
            })?;
            let filled = tables[..wave.len()].iter_mut().flat_map(Mutex::get_mut);
            let tables: Vec<&[W]> = filled.map(|it| &it[..]).collect();
            let ranges: Vec<_> = all.chunks_mut(GRAIN).map(Mutex::new).collect();
            self.cpu.share(ranges.len(), 1, &|some| {
                for (n, table) in some.flat_map(|n| tables.iter().map(move |table| (n, table))) {
                    let more = &table[n * GRAIN..];
                    let mut range = lock(&ranges[n]);
                    range.iter_mut().zip(more).for_each(|(all, &more)| *all = combine(*all, more));
                }
            })?;
        }
        Ok(all)
    }

    fn counted(&self, combine: &(impl Fn(T, T) -> T + Sync)) -> Result<Vec<(usize, T)>> {
        let parts = cut(0..self.pairs.len, self.part_len(COUNTED_PAIRS));
        let parts: Vec<_> = parts.map(|part| (part, Mutex::default())).collect();
        self.cpu.share(parts.len(), 1, &|some| {
            for (part, result) in &parts[some] {
                let mut totals = Totals::<T>::new(self.indices);
                totals.fold((self.pairs, part.clone()), combine);
                *lock(result) = totals.finish(combine);
            }
        })?;
        Ok(skel_core::fault::catch(|| {
            let mut all = Totals::<T, LATER_FAN_IN>::new(self.indices);
            parts.iter().for_each(|(_, totals)| all.fold(&lock(totals)[..], combine));
            all.finish(combine)
        })?)
    }
}
