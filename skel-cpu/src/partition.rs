//! A stable partition. For each digit of the bucket: count, sum the counts, move.

use std::sync::OnceLock;

use skel_core::digits::Digits;
use skel_core::{Result, fault};
use skel_lang::Element;

use crate::Workspace;
use crate::pieces::{Input, Output, cut, piece_len, scratch};
use crate::pool::{Cpu, GRAIN};

const BUCKETS: usize = 256;
/// Items of no more bytes need no queues.
const CACHED_BYTES: usize = 256 << 10;

impl Cpu {
    /// Hands `output` the `len` items of `input`, ordered by `bucket`. `checked` gives the same, but
    /// may fault. Several `digits` take two `sides`, of which the first is where `output` goes.
    pub fn partition<T: Element>(
        &self,
        input: &dyn Input<T>,
        len: usize,
        (checked, bucket): (impl Fn(T) -> usize + Copy + Sync, impl Fn(T) -> usize + Copy + Sync),
        digits: Digits,
        sides: Option<[Workspace<T>; 2]>,
        output: &dyn Output<T>,
    ) -> Result<()> {
        let mut from = input;
        let mask = (digits.radix() - 1) as u8;
        for pass in 0..digits.count {
            let digit = move |bucket: usize| (bucket >> (pass * digits.bits)) as u8 & mask;
            let digits_of = (move |item| digit(checked(item)), move |item| digit(bucket(item)));
            let side = sides.map(|sides| sides[(digits.count - 1 - pass) % 2]);
            self.partition_by_digit(from, len, digits_of, side.map_or(output, |it| it.output))?;
            from = side.map_or(from, |it| it.input);
        }
        Ok(())
    }

    fn partition_by_digit<T: Element>(
        &self,
        input: &dyn Input<T>,
        len: usize,
        (checked, bucket): (impl Fn(T) -> u8 + Copy + Sync, impl Fn(T) -> u8 + Copy + Sync),
        output: &dyn Output<T>,
    ) -> Result<()> {
        if len <= 2 * GRAIN && len * size_of::<T>() <= CACHED_BYTES {
            return Ok(fault::catch(|| partition_in_cache(input, len, (checked, bucket), output))?);
        }
        let part_len = len.div_ceil(4 * self.threads()).max(2 * GRAIN);
        let parts = len.div_ceil(part_len);
        let pieces =
            |part: usize| cut(part * part_len..len.min((part + 1) * part_len), piece_len::<T>());

        let counts = vec![OnceLock::new(); parts];
        self.share(parts, 1, &|parts| {
            let mut items = Vec::new();
            for part in parts {
                let mut tally = [0; BUCKETS];
                pieces(part)
                    .for_each(|piece| count(input.piece(piece, &mut items), checked, &mut tally));
                counts[part].get_or_init(|| tally);
            }
        })?;

        let counts: Vec<_> = counts.into_iter().filter_map(OnceLock::into_inner).collect();
        let mut starts = counts.clone();
        let mut total = 0;
        for bucket in 0..BUCKETS {
            starts.iter_mut().for_each(|part| total += std::mem::replace(&mut part[bucket], total));
        }

        self.share(parts, 1, &|parts| {
            let mut items = Vec::new();
            let mut queues = Queues {
                items: scratch(BUCKETS * Queues::<T>::LEN),
                lens: [0; BUCKETS],
                starts: [0; BUCKETS],
                rooms: [0; BUCKETS],
                output,
            };
            for part in parts {
                (queues.starts, queues.rooms) = (starts[part], counts[part]);
                pieces(part)
                    .for_each(|piece| queues.extend(input.piece(piece, &mut items), bucket));
                (0..BUCKETS).for_each(|bucket| queues.flush(bucket));
            }
        })
    }
}

fn partition_in_cache<T: Element>(
    input: &dyn Input<T>,
    len: usize,
    (checked, bucket): (impl Fn(T) -> u8, impl Fn(T) -> u8),
    output: &dyn Output<T>,
) {
    let mut room = Vec::new();
    let mut places = [0; BUCKETS];
    let mut total = 0;
    let items = input.piece(0..len, &mut room);
    count(items, checked, &mut places);
    places.iter_mut().for_each(|place| total += std::mem::replace(place, total));
    let mut moved = scratch(len);
    for &item in items {
        let place = &mut places[usize::from(bucket(item))];
        moved[*place] = item;
        *place += 1;
    }
    // SAFETY: there is no other thread.
    unsafe { output.deliver(0, &moved) };
}

fn count<T: Copy>(items: &[T], bucket: impl Fn(T) -> u8, counts: &mut [usize; BUCKETS]) {
    items.iter().for_each(|&item| counts[usize::from(bucket(item))] += 1);
}

/// Each bucket's items wait in cache until they fill whole lines of memory.
struct Queues<'a, T> {
    items: Vec<T>,
    lens: [usize; BUCKETS],
    /// Where each bucket's next item goes, and how many more were counted.
    starts: [usize; BUCKETS],
    rooms: [usize; BUCKETS],
    output: &'a dyn Output<T>,
}

impl<T: Element> Queues<'_, T> {
    /// No power of two, so that the queues' ends spread over the cache's sets.
    const LEN: usize = 576_usize.div_ceil(size_of::<T>() + (size_of::<T>() == 0) as usize);

    fn extend(&mut self, items: &[T], bucket: impl Fn(T) -> u8) {
        for &item in items {
            let bucket = usize::from(bucket(item));
            let len = self.lens[bucket];
            // SAFETY: there are `LEN` places for each bucket, and a full queue is flushed at once.
            unsafe { *self.items.get_unchecked_mut(bucket * Self::LEN + len) = item };
            self.lens[bucket] = len + 1;
            if len + 1 == Self::LEN {
                self.flush(bucket);
            }
        }
    }

    #[inline(never)]
    fn flush(&mut self, bucket: usize) {
        let len = std::mem::take(&mut self.lens[bucket]);
        // If no bucket gets more than was counted, none gets less, and every place is written.
        self.rooms[bucket] =
            self.rooms[bucket].checked_sub(len).expect("an item changed its bucket");
        let items = &self.items[bucket * Self::LEN..][..len];
        // SAFETY: the counts give each part places of its own, and these are among them.
        unsafe { self.output.deliver(self.starts[bucket], items) };
        self.starts[bucket] += len;
    }
}
