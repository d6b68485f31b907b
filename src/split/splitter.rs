//! Gives a member its part of any node, at any cut.

use std::ops::Range;

use skel_core::Result;
use skel_core::layout::{Dims, Layout, Lines, RANK};

use super::cut::{Cut, before, common, first_long, twin};
use super::fetch::periods;
use super::local::{Local, Place};
use super::plan::{Method, Plan};
use super::spread::{Holdings, Spread, Stretch, sliced, span};
use super::windows;
use super::worker::Worker;
use crate::Backend;
use crate::cluster::Team;
use crate::graph::{Arena, Entry, Id, Nodes, Op, Product, Reindex, Skeleton};

/// Every member calls each method, with the same arguments.
pub struct Splitter<'a> {
    pub team: &'a Team,
    pub backend: &'a Backend,
    pub graph: &'a Nodes<'a>,
    pub plan: &'a Plan,
    pub arena: &'a Arena,
    pub worker: Worker<'a>,
    pub targets: Vec<Spread<'a>>,
    /// The nodes that have been stored.
    pub stored: Vec<(Id, Spread<'a>)>,
    /// The parts for the launch that is being put together. One that is asked for again stays one node.
    pub parts: Vec<(Id, Cut, Local<'a>)>,
}

/// A stretch of a member's part, which is launched by itself.
pub struct Piece<'a> {
    pub range: Range<usize>,
    pub items: Local<'a>,
    /// So many must be done first.
    pub chores: usize,
}

/// Gives a member's part at a cut.
pub type Parts<'p, 'a> = &'p dyn Fn(&mut Splitter<'a>, &Cut) -> Result<Local<'a>>;

/// The `middle` of each range of `cut`, what lies before that, and what lies after.
pub fn around(cut: &Cut, middle: Cut) -> [Cut; 3] {
    let early =
        cut.zip(&middle, |all, it| if it.is_empty() { all.clone() } else { all.start..it.start });
    let late = cut.zip(&middle, |all, it| if it.is_empty() { 0..0 } else { it.end..all.end });
    [middle, early, late]
}

impl<'a> Splitter<'a> {
    pub fn part(&mut self, id: Id, cut: &Cut) -> Result<Local<'a>> {
        let (entry, node) = (&self.graph[id], &self.plan[id]);
        if entry.len() == 0 || cut.is_empty() {
            return Ok(Local::nothing(entry.item));
        }
        if let Some((.., known)) = self.parts.iter().find(|it| (it.0, &it.1) == (id, cut)) {
            return Ok(known.clone());
        }
        let is_computed = match (node.method, &node.home) {
            _ if self.stored.iter().any(|it| it.0 == id) => false,
            (Method::Anywhere | Method::Whole, _) => true,
            (Method::NearHome, Some(home)) => home.is_near(cut),
            (Method::AtHome, Some(home)) => home.owned == *cut,
            _ => false,
        };
        let part = if !is_computed {
            let spread = self.spread(id)?;
            self.worker.read(&spread, cut)
        } else if cut.wraps(&entry.shape)
            && !entry.is_pointwise()
            && !windows::wrap_around(entry, cut)
        {
            let periods =
                periods(cut, &entry.shape).map(|cut| self.part(id, &cut)).collect::<Result<_>>()?;
            self.worker.join(periods, cut, entry.shape, entry.item)
        } else {
            self.compute(id, cut)?
        };
        self.parts.push((id, cut.clone(), part.clone()));
        Ok(part)
    }

    /// All of `id`, for each member that takes anything of `cut`.
    pub fn all_of(&mut self, id: Id, cut: &Cut) -> Result<Local<'a>> {
        self.part(id, &cut.widened_to(&self.graph[id].shape))
    }

    /// The part of `id`, from parts of its inputs.
    fn compute(&mut self, id: Id, cut: &Cut) -> Result<Local<'a>> {
        let entry = &self.graph[id];
        let me = self.worker.member;
        let own = cut.of(me);
        let shape = cut.shape_of(me, entry.shape);
        let part = match (entry.op, self.plan[id].method) {
            (Op::Array(array), _) => self.worker.read(&Spread::of_array(array, self.team, me), cut),
            (Op::Target(n), _) => self.worker.read(&self.targets[n], cut),
            (Op::Positions, _) => Local::like(entry, [], entry.shape).slice(cut.axis, own.clone()),
            (Op::Map(_) | Op::Zip | Op::Pairs, _) => {
                let inputs = entry.inputs.iter().map(|&input| self.part(input, cut));
                Local::like(entry, inputs.collect::<Result<Vec<_>>>()?, shape)
            }
            (Op::View(Reindex::Affine(indices)), _) => self.view(entry, indices, cut)?,
            (Op::View(Reindex::Reshape(_)), _) => self.reshape(id, cut)?,
            (Op::Skeleton(..), Method::Whole) => {
                let items = self.all_of(entry.inputs[0], cut)?;
                Local::like(entry, [items], entry.shape).slice(cut.axis, own.clone())
            }
            (Op::Skeleton(Skeleton::Overlap(..), _), _) => self.overlap(entry, cut)?,
            (Op::Skeleton(Skeleton::Product(product), _), _) => {
                self.product(entry, product, cut)?
            }
            (Op::Skeleton(Skeleton::Segments(_), _), _) => self.segments(entry, cut)?,
            (Op::Skeleton(Skeleton::Scatter(scatter), _), _) => {
                self.scatter(entry, scatter, cut)?
            }
            (Op::Skeleton(Skeleton::Scan(..), _), Method::AtHome) => self.scan(entry, cut)?,
            (Op::Skeleton(skeleton, _), _) => self.whole_lines(entry, skeleton, cut)?,
        };
        Ok(if own.is_empty() { Local::nothing(entry.item) } else { part })
    }

    fn view(
        &mut self,
        entry: &Entry<'a>,
        indices: &[Layout; RANK],
        cut: &Cut,
    ) -> Result<Local<'a>> {
        let input = entry.inputs[0];
        let me = self.worker.member;
        let shown = |axis: usize| {
            cut.map(|range| span(&sliced(indices[axis], cut.axis, range))).along(axis)
        };
        let share = |shown: &Cut| {
            shown.ranges.iter().map(|it| it.len() as f64).sum::<f64>()
                / self.graph[input].shape[shown.axis] as f64
        };
        let home = self.plan[input].home.as_ref().map(|home| home.owned.axis);
        let candidates = home.into_iter().chain(0..RANK).map(shown);
        let least =
            candidates.min_by(|a, b| share(a).total_cmp(&share(b))).expect("there are axes");
        let mut indices = indices.map(|index| sliced(index, cut.axis, cut.of(me)));
        indices[least.axis].offset -= least.of(me).start;
        Ok(self.part(input, &least)?.view(indices))
    }

    fn reshape(&mut self, id: Id, cut: &Cut) -> Result<Local<'a>> {
        let entry = &self.graph[id];
        let input = self.graph[id].inputs[0];
        let shape = self.graph[input].shape;
        if let Some(of_input) = cut.reshaped(&entry.shape, &shape) {
            return Ok(self
                .part(input, &of_input)?
                .reshape(cut.shape_of(self.worker.member, entry.shape)));
        }
        let in_order = self.plan.in_order(input, &shape, first_long(&shape));
        let mut spread = self.store(input, &in_order)?;
        spread.holdings.layout = Layout::row_major(entry.shape);
        self.stored.push((id, spread.clone()));
        Ok(self.worker.read(&spread, cut))
    }

    /// A skeleton whose lines lie across the cut.
    fn whole_lines(
        &mut self,
        entry: &Entry<'a>,
        skeleton: &Skeleton<'a>,
        cut: &Cut,
    ) -> Result<Local<'a>> {
        let input = entry.inputs[0];
        let me = self.worker.member;
        let shape = &self.graph[input].shape;
        let mut lines = skeleton.lines().expect("the others have methods");
        let axis = twin(&entry.shape, cut.axis, shape, lines);
        let Lines { outer, inner, .. } = &mut lines;
        let side = if before(shape, axis) * shape[axis] <= *outer { outer } else { inner };
        *side = *side / shape[axis] * cut.of(me).len();
        let items = self.part(input, &cut.clone().along(axis))?;
        Ok(Local::skeleton(entry, skeleton.along(lines), [items], cut.shape_of(me, entry.shape)))
    }

    fn product(
        &mut self,
        entry: &Entry<'a>,
        product: &Product<'a>,
        cut: &Cut,
    ) -> Result<Local<'a>> {
        let [batch, rows, _, columns] = product.shape;
        let me = self.worker.member;
        let of_sides = cut
            .reshaped(&entry.shape, &[batch, rows, 1, columns])
            .expect("it is along the home's axis");
        let left = self.part(entry.inputs[0], &of_sides)?;
        let right = match of_sides.axis {
            0 => self.part(entry.inputs[1], &of_sides)?,
            _ => self.all_of(entry.inputs[1], &of_sides)?,
        };
        let product = Product { shape: of_sides.shape_of(me, product.shape), ..*product };
        let shape = cut.shape_of(me, entry.shape);
        Ok(Local::skeleton(entry, Skeleton::Product(product), [left, right], shape))
    }

    /// The items of `id` in memory, at its home.
    pub fn spread(&mut self, id: Id) -> Result<Spread<'a>> {
        if let Some((_, spread)) = self.stored.iter().find(|it| it.0 == id) {
            return Ok(spread.clone());
        }
        let (entry, node) = (&self.graph[id], &self.plan[id]);
        let spread = match (entry.op, node.method) {
            (Op::Array(array), _) => Spread::of_array(array, self.team, self.worker.member),
            (Op::Skeleton(Skeleton::Reduce(..) | Skeleton::Reproducible(_), _), Method::Stored) => {
                let totals = self.totals(id)?;
                let Place { parcel, layout, item } =
                    self.worker.upload(&totals, entry.shape, entry.item);
                Spread {
                    holdings: Holdings::everywhere(layout, item, self.worker.members),
                    own: Stretch::Parcel(parcel),
                }
            }
            (
                Op::Skeleton(Skeleton::Sort(.., order) | Skeleton::Partition(.., order), _),
                Method::Stored,
            ) => self.sorted(entry, order)?,
            _ => {
                let home = self.plan.home_or_even(id, &entry.shape);
                let spread = self.allocate(&home.owned, entry);
                match entry.skeleton() {
                    Some(Skeleton::Repeat(repeat)) => {
                        self.repeat(entry, repeat, &home.owned, &spread)?
                    }
                    _ => {
                        let parts: Parts = &|this, cut| this.compute(id, cut);
                        let target = std::slice::from_ref(&spread);
                        self.write_parts(parts, Some(&home.inner), &home.owned, target)?;
                    }
                }
                spread
            }
        };
        self.stored.push((id, spread.clone()));
        Ok(spread)
    }

    /// The items of `id` in new memory, at `cut`.
    fn store(&mut self, id: Id, cut: &Cut) -> Result<Spread<'a>> {
        let spread = self.allocate(cut, &self.graph[id]);
        self.write(id, cut, std::slice::from_ref(&spread)).map(|()| spread)
    }

    pub fn allocate(&mut self, cut: &Cut, entry: &Entry) -> Spread<'a> {
        let own = self.worker.allocate(cut.shape_of(self.worker.member, entry.shape), entry.item);
        Spread {
            holdings: Holdings::at(cut, entry.shape, entry.item),
            own: Stretch::Parcel(own.parcel),
        }
    }

    /// Computes `id` into `targets`, of which each member holds its part of `cut`.
    pub fn write(&mut self, id: Id, cut: &Cut, targets: &[Spread<'a>]) -> Result<()> {
        let (entry, node) = (&self.graph[id], &self.plan[id]);
        let home = match (entry.skeleton(), &node.home, targets) {
            (Some(Skeleton::Repeat(repeat)), Some(home), [target]) if home.owned == *cut => {
                return self.repeat(entry, repeat, cut, target);
            }
            _ if node.method == Method::Stored => self.spread(id)?.holdings.home(),
            _ => node.home.clone(),
        };
        let inner = home.as_ref().map(|it| &it.inner);
        self.write_parts(&|this, cut| this.part(id, cut), inner, cut, targets)
    }

    pub fn write_parts(
        &mut self,
        parts: Parts<'_, 'a>,
        inner: Option<&Cut>,
        cut: &Cut,
        targets: &[Spread<'a>],
    ) -> Result<()> {
        let pieces = self.pieces(parts, inner, cut)?;
        self.agree_if_sorted()?;
        for Piece { range, items, chores } in pieces {
            let places = self.places(targets, cut.axis, range);
            self.worker.catch_up_to(chores);
            self.worker.launch(&items, &places, None);
        }
        self.worker.catch_up();
        self.agree_if_sorted()
    }

    /// A sort in place must lose no item if one member runs out of memory, and beside a sort this costs little.
    fn agree_if_sorted(&mut self) -> Result<()> {
        let is_shared_sort = |id: Id| {
            matches!(self.graph[id].skeleton(), Some(Skeleton::Sort(..) | Skeleton::Partition(..)))
                && self.plan[id].method == Method::Stored
        };
        if self.stored.iter().any(|(id, _)| is_shared_sort(*id)) {
            self.worker.agree()
        } else {
            Ok(())
        }
    }

    pub fn places(&self, targets: &[Spread], axis: usize, range: Range<usize>) -> Vec<Place> {
        targets.iter().map(|target| target.place(self.worker.member, axis, range.clone())).collect()
    }

    /// This member's part of `cut`. What lies in the `inner` cut comes first and by itself, so that it is read where it lies,
    /// and is computed while the borders' items travel.
    pub fn pieces(
        &mut self,
        parts: Parts<'_, 'a>,
        inner: Option<&Cut>,
        cut: &Cut,
    ) -> Result<Vec<Piece<'a>>> {
        let is_most = |all: &Range<usize>, inner: &Range<usize>| {
            Some(common(all, inner)).filter(|it| 2 * it.len() >= all.len()).unwrap_or_default()
        };
        let middle = inner
            .filter(|it| it.axis == cut.axis)
            .map_or_else(|| cut.clone(), |it| cut.zip(it, is_most));
        self.pieces_at(parts, around(cut, middle))
    }

    pub fn pieces_at(&mut self, parts: Parts<'_, 'a>, cuts: [Cut; 3]) -> Result<Vec<Piece<'a>>> {
        let outer_parts = std::mem::take(&mut self.parts);
        let mut pieces = Vec::new();
        for cut in cuts.iter().filter(|cut| !cut.is_empty()) {
            let range = cut.of(self.worker.member);
            let items = parts(self, cut)?;
            if items.len() > 0 {
                pieces.push(Piece { range, items, chores: self.worker.chores() });
            }
        }
        self.parts = outer_parts;
        Ok(pieces)
    }
}

/// The shape `[1, 1, 1, len]`.
pub fn vector(len: usize) -> Dims {
    [1, 1, 1, len]
}
