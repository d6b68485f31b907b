//! Maps whose arrays lie in memory along different axes. They go a tile at a time.

mod copy;
mod square;

use std::alloc::Layout as Item;
use std::array;
use std::ops::Range;

use skel_core::Result;
use skel_core::layout::{Dims, Layout, RANK, unravel};
use skel_core::order::{AxisOrder, tile_for};

use crate::memory::Scratch;
use crate::pool::{Cpu, grain};
use crate::{Destination, Feed, Items, Place};
use copy::{Grid, copy};

/// The bytes of a tile of all the arrays, which stay in the second-level cache.
const TILE_BYTES: usize = 512 << 10;
/// Of costly items, tiles are small enough to even out.
const TILES_FOR_EACH_THREAD: usize = 4;

impl Cpu {
    /// Writes all `items` to `destination` in tiles, if that suits the `arrays` that they come from and go
    /// to. Each is a layout, and the size of an item. Tells whether it did.
    ///
    /// # Safety
    /// As for [`map`](Self::map), and the arrays have the same shape.
    pub unsafe fn map_in_tiles(
        &self,
        items: &Items,
        arrays: &[(Layout, usize)],
        is_costly: bool,
        destination: &Destination,
    ) -> Result<bool> {
        let crossed = arrays.iter().filter(|(it, size)| AxisOrder::ROW_MAJOR.crosses(it, *size));
        let crossed = crossed.map(|(layout, _)| AxisOrder::of(layout));
        let orders: Vec<_> = [AxisOrder::ROW_MAJOR].into_iter().chain(crossed).collect();
        if orders.len() == 1 {
            return Ok(false);
        }
        let shape = arrays[0].0.shape;
        let bytes: usize = arrays.iter().map(|(_, size)| size).sum();
        let share = shape.iter().product::<usize>() / (TILES_FOR_EACH_THREAD * self.threads());
        let room = TILE_BYTES / bytes;
        let extent = tile_for(&orders, shape, if is_costly { room.min(share) } else { room });
        let tiles: Dims = array::from_fn(|axis| shape[axis].div_ceil(extent[axis]));
        let len = (0..RANK).map(|axis| extent[axis].min(shape[axis])).product();
        self.share(tiles.iter().product(), grain(len, is_costly), &|numbers| {
            let loader = Loader::new(*items, destination.item, len);
            for number in numbers {
                let at = unravel(number, &tiles);
                let first: Dims = array::from_fn(|axis| at[axis] * extent[axis]);
                let extent = array::from_fn(|axis| extent[axis].min(shape[axis] - first[axis]));
                // SAFETY: the tiles lie in the shape, and do not overlap.
                unsafe { Tile { shape, first, extent }.write(&loader, destination) };
            }
        })?;
        Ok(true)
    }
}

/// The positions of `shape` from `first` on, so many along each axis.
struct Tile {
    shape: Dims,
    first: Dims,
    extent: Dims,
}

impl Tile {
    fn within(&self, place: &Place) -> Grid {
        let pitches = place.strides.map(|stride| stride * place.size as isize);
        Grid { first: place.address(self.first), pitches }
    }

    /// Calls `visit(items, before)` for each range of item numbers that it holds, with so many before those.
    fn for_each_range(&self, mut visit: impl FnMut(Range<usize>, usize)) {
        let cut = (0..RANK).rfind(|&axis| self.extent[axis] < self.shape[axis]).unwrap_or(0);
        let len: usize = self.extent[cut..].iter().product();
        let [a, b, c] = array::from_fn(|axis| if axis < cut { self.extent[axis] } else { 1 });
        let positions =
            (0..a).flat_map(|a| (0..b).flat_map(move |b| (0..c).map(move |c| [a, b, c, 0])));
        positions.enumerate().for_each(|(n, at)| {
            let start = (0..RANK).fold(0, |sum, it| sum * self.shape[it] + self.first[it] + at[it]);
            visit(start..start + len, n * len);
        });
    }

    /// # Safety
    /// The loader's items and `destination` have its shape, and no other thread is at its positions.
    unsafe fn write(&self, loader: &Loader, destination: &Destination) {
        let size = loader.size;
        let in_order = destination.only().and_then(|place| place.in_order(0));
        // SAFETY: as promised, and each field lies within a result.
        unsafe {
            let results = match (&loader.items, in_order) {
                (Items::Stored(place), _) => self.within(place),
                (_, Some(first)) => {
                    return loader.compute(self, |start, _| first.add(start * size));
                }
                (_, None) => loader.load(self),
            };
            for (offset, place) in destination.fields {
                let fields = Grid { first: results.first.add(*offset), ..results };
                copy(fields, self.within(place), self.extent, place.size);
            }
        }
    }
}

/// Brings one tile after another of some items into its room, in row-major order.
struct Loader<'a> {
    items: Items<'a>,
    size: usize,
    room: Scratch,
    feeds: Vec<Loader<'a>>,
}

impl<'a> Loader<'a> {
    /// For tiles of up to `len` items.
    fn new(items: Items<'a>, item: Item, len: usize) -> Self {
        let feeds = if let Items::Computed(.., feeds) = items { feeds } else { &[] };
        let feeds = feeds.iter().map(|feed| match *feed {
            Feed::Items(items, item) => Self::new(items, item, len),
            Feed::Results => unreachable!("a map follows no skeleton"),
        });
        let room = Scratch::for_piece(item, len);
        Self { items, size: item.size(), room, feeds: feeds.collect() }
    }

    /// Gives where `tile` then lies.
    ///
    /// # Safety
    /// Its items have the shape that `tile` is part of, and its room holds the tile.
    unsafe fn load(&self, tile: &Tile) -> Grid {
        let room = Grid::dense(self.room.first(), tile.extent, self.size);
        // SAFETY: as promised.
        unsafe {
            match &self.items {
                Items::Stored(place) => copy(tile.within(place), room, tile.extent, self.size),
                _ => self.compute(tile, |_, before| room.first.add(before * self.size)),
            }
        }
        room
    }

    /// Writes each range of `tile` to `place(start, before)`, given the number of its first item in the
    /// shape and in the tile.
    ///
    /// # Safety
    /// As for [`load`](Self::load), and there is room at each place.
    unsafe fn compute(&self, tile: &Tile, place: impl Fn(usize, usize) -> *mut u8) {
        // SAFETY: a feed has its reader's shape.
        self.feeds.iter().for_each(|feed| _ = unsafe { feed.load(tile) });
        let mut firsts = Vec::with_capacity(self.feeds.len());
        tile.for_each_range(|range, before| {
            firsts.clear();
            firsts.extend(self.feeds.iter().map(|feed| {
                let first = feed.room.first().wrapping_add(before * feed.size);
                first.wrapping_sub(range.start * feed.size).cast_const()
            }));
            let out = place(range.start, before);
            // SAFETY: as promised, and the feeds have the range.
            unsafe {
                match &self.items {
                    Items::Computed(reader, shape, _) => reader.fill(shape, range, &firsts, out),
                    items => items.fill(range, std::ptr::null(), out, self.size),
                }
            }
        });
    }
}
