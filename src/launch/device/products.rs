//! Reductions whose items are made of two broadcast operands, which a device can take in tiles.

use skel_core::Result;
use skel_core::layout::{Dims, Layout, Lines, RANK};
use skel_gpu::Product;
use smallvec::SmallVec;

use super::DevicePass;
use crate::graph::{self, Id, Views};
use crate::schedule::{Origin, Visited};

/// The nodes that are the same in every column, and those that are the same in every row.
type Sides = [SmallVec<[Id; 2]>; 2];

impl DevicePass<'_, '_> {
    /// The `operands` of reductions along `lines` as a product, if they are one.
    pub(super) fn as_product(&self, operands: &[Id], lines: Lines) -> Result<Option<Product>> {
        let graph = self.schedule.graph;
        let shape = graph[operands[0]].shape;
        let Some((folded, axes, sides)) = self.find_sides(operands, shape, lines) else {
            return Ok(None);
        };
        let side = |n: usize| {
            let mut shape = shape;
            shape[axes[1 - n]] = 1;
            self.chain(shape, |writer| writer.items(&sides[n]))
        };
        let pair = self.chain(shape, |writer| {
            for side in &sides {
                let types: SmallVec<[_; 2]> = side.iter().map(|&id| graph[id].item).collect();
                side.iter().zip(writer.arguments(&types)).for_each(|(&id, it)| writer.know(id, it));
            }
            writer.items(operands)
        })?;
        Ok(Some(Product {
            shape,
            axes,
            folded,
            sides: [side(0)?, side(1)?],
            pair,
            multiply_add: None,
        }))
    }

    pub(super) fn product(&self, inputs: &[Id], product: graph::Product) -> Result<Product> {
        let shape = product.shape;
        Ok(Product {
            shape,
            axes: [1, 3],
            folded: 2,
            sides: [self.source(inputs[0])?, self.source(inputs[1])?],
            pair: self.chain(shape, |writer| {
                let items = product.pair.parameters().iter().map(|ty| writer.chain.argument(ty));
                let items: SmallVec<[_; 2]> = items.collect();
                writer.call(product.pair, &items)
            })?,
            multiply_add: product.multiply_add.map(|it| self.function(it)).transpose()?,
        })
    }

    /// The folded axis, the axes of the rows and the columns, and the sides.
    fn find_sides(
        &self,
        operands: &[Id],
        shape: Dims,
        lines: Lines,
    ) -> Option<(usize, [usize; 2], Sides)> {
        if lines.count() < 2 || lines.len < 2 {
            return None;
        }
        let long: SmallVec<[usize; RANK]> = (0..RANK).filter(|&axis| shape[axis] > 1).collect();
        let folded =
            *long.iter().find(|&&axis| Lines::along(&shape, axis).is_ok_and(|it| it == lines))?;
        let kept = || long.iter().copied().filter(|&axis| axis != folded || long.len() == 2);
        let pairs =
            kept().flat_map(|rows| kept().filter(move |&it| it > rows).map(move |it| [rows, it]));
        let splits = pairs.filter_map(|axes| {
            let mut sides = Sides::default();
            let is_split = operands.iter().all(|&id| self.split(id, axes, &mut sides));
            (is_split && sides.iter().all(|side| !side.is_empty())).then_some((folded, axes, sides))
        });
        splits.max_by_key(|(_, axes, _)| shape[axes[0]].min(shape[axes[1]]))
    }

    /// Adds the largest parts of `id` that do not vary along both `axes` to their sides. Tells whether those
    /// and the position are all that it takes.
    fn split(&self, id: Id, axes: [usize; 2], sides: &mut Sides) -> bool {
        let entry = &self.schedule.graph[id];
        let side = match (self.varies(id, axes), self.schedule.origin(id)) {
            ([_, false], _) => &mut sides[0],
            ([false, _], _) => &mut sides[1],
            (_, Origin::Positions) => return true,
            (_, Origin::Computed) if entry.is_pointwise() => {
                return entry.inputs.iter().all(|&input| self.split(input, axes, sides));
            }
            _ => return false,
        };
        if !side.contains(&id) {
            side.push(id);
        }
        true
    }

    /// Whether the items of `id` may differ along each of `axes`.
    fn varies(&self, id: Id, axes: [usize; 2]) -> [bool; 2] {
        let mut varies = [false; 2];
        self.schedule.walk(id, &Views::NONE, &mut |Visited { entry, origin, views, .. }| {
            let mut note = |layout: Layout| {
                let strides = views.apply(&layout).strides;
                varies = [0, 1].map(|n| varies[n] || strides[axes[n]] != 0);
            };
            match origin {
                Origin::Computed => {}
                Origin::Array(array) => note(array.layout),
                Origin::Stored | Origin::Target(_) => note(Layout::row_major(entry.shape)),
                Origin::Positions => entry.indices().for_each(note),
            }
        });
        varies
    }
}
