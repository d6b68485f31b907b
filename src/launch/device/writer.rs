//! Writes nodes as the steps of a chain.

use skel_core::Result;
use skel_core::layout::{Dims, Layout};
use skel_core::ty::Type;
use skel_gpu::{Chain, Operand, StepId};
use skel_lang::Value;
use smallvec::SmallVec;

use super::DevicePass;
use crate::array::AnyView;
use crate::f;
use crate::func::{Function, Part, body};
use crate::graph::{Id, Op, Views};
use crate::launch::rooms::{Room, share_out};
use crate::schedule::Origin;

/// A chain, while it is being written.
pub struct Writer<'d, 'l, 'g> {
    pass: &'d DevicePass<'l, 'g>,
    pub chain: Chain,
    /// The nodes that it has, each under so many views. `None` stands for any.
    known: SmallVec<[(Id, Option<usize>, StepId); 8]>,
}

impl<'d, 'l, 'g> Writer<'d, 'l, 'g> {
    pub fn new(pass: &'d DevicePass<'l, 'g>, chain: Chain) -> Self {
        Self { pass, chain, known: SmallVec::new() }
    }

    /// Notes that `value` is the item of `id` at the chain's position.
    pub fn know(&mut self, id: Id, value: StepId) {
        self.known.push((id, Some(0), value));
    }

    /// Notes that `value` is the only item of `id` that the chain ever reads.
    pub fn know_everywhere(&mut self, id: Id, value: StepId) {
        self.known.push((id, None, value));
    }

    /// The item of `id` at the chain's position.
    pub fn item(&mut self, id: Id) -> Result<StepId> {
        self.find(id, self.pass.schedule.origin(id), &Views::NONE)
    }

    /// The same, for the step whose result it is.
    pub fn compute(&mut self, id: Id) -> Result<StepId> {
        self.find(id, self.pass.schedule.own_origin(id), &Views::NONE)
    }

    fn find(&mut self, id: Id, origin: Origin, views: &Views) -> Result<StepId> {
        let DevicePass { schedule, rooms, .. } = self.pass;
        let depth = views.depth();
        if let Some(&(.., value)) =
            self.known.iter().find(|it| it.0 == id && it.1.is_none_or(|own| own == depth))
        {
            return Ok(value);
        }
        let entry = &schedule.graph[id];
        let value = match (origin, entry.op) {
            (Origin::Array(array), _) => self.load(array, views, false)?,
            (Origin::Stored, _) => self.load(&rooms.stored(id), views, false)?,
            (Origin::Target(n), _) => self.load(&rooms.targets[n].view(), views, true)?,
            (Origin::Positions, _) if depth == 0 => self.chain.position(entry.item),
            (Origin::Positions, _) => {
                let indices = entry.indices().map(|index| self.offset_in(views.apply(&index)));
                let indices = indices.collect::<Result<Vec<_>>>()?;
                self.chain.aggregate(entry.item, &indices)
            }
            (Origin::Computed, Op::View(view)) => {
                let input = entry.inputs[0];
                let known = self.known.len();
                let value = self.find(input, schedule.origin(input), &views.under(view))?;
                self.known.truncate(known);
                value
            }
            (Origin::Computed, op) => {
                let mut inputs = SmallVec::<[_; 6]>::new();
                for &input in entry.inputs {
                    inputs.push(self.find(input, schedule.origin(input), views)?);
                }
                if let Op::Map(function) = op {
                    self.call(function, &inputs)?
                } else {
                    self.chain.aggregate(entry.item, &inputs)
                }
            }
        };
        self.known.push((id, Some(depth), value));
        Ok(value)
    }

    fn operand(&self, array: &AnyView, is_target: bool) -> Result<Operand> {
        Ok(Operand { is_target, ..array.on_device(self.pass.engine)? })
    }

    fn load(&mut self, array: &AnyView, views: &Views, is_target: bool) -> Result<StepId> {
        let operand =
            self.operand(&AnyView { layout: views.apply(&array.layout), ..*array }, is_target)?;
        Ok(self.chain.load(operand))
    }

    /// The offset that `layout` gives the chain's position.
    fn offset_in(&mut self, Layout { strides, offset, .. }: Layout) -> Result<StepId> {
        // Signed and without a loop, so that its range follows from the position's.
        let function = f!(|[a, b, c, d]: Dims| {
            let rows = a as isize * strides[0] + b as isize * strides[1] + c as isize * strides[2];
            (offset as isize + rows + d as isize * strides[3]) as usize
        });
        let position = self.chain.position(const { &Dims::TYPE });
        self.call(Function::new::<_, (Dims,), usize>(&body(&function)), &[position])
    }

    pub fn call(&mut self, function: Function, arguments: &[StepId]) -> Result<StepId> {
        let mut parts: SmallVec<[StepId; 8]> = SmallVec::new();
        function.describe(&mut |part| {
            let value = match part {
                Part::Value(value) => self.chain.value(value),
                Part::Scalar(array) => self.chain.scalar(self.operand(&array, false)?),
                Part::Array(array, ty) => self.chain.capture(self.operand(&array, false)?, ty),
                Part::Field(nth, ty) => {
                    self.chain.field(parts.pop().expect("it follows its whole"), nth, ty)
                }
                Part::Aggregate(len, ty) => {
                    let whole = self.chain.aggregate(ty, &parts[parts.len() - len..]);
                    parts.truncate(parts.len() - len);
                    whole
                }
            };
            parts.push(value);
            Ok(())
        })?;
        Ok(self.chain.call(function.recipe(), parts.pop(), arguments))
    }

    /// The items of `ids` at the chain's position, as [`tuple`](Self::tuple) joins them.
    pub fn items(&mut self, ids: &[Id]) -> Result<StepId> {
        if let &[only] = ids {
            return self.item(only);
        }
        let types: Vec<_> = ids.iter().map(|&id| self.pass.schedule.graph[id].item).collect();
        let items = ids.iter().map(|&id| self.item(id)).collect::<Result<Vec<_>>>()?;
        Ok(self.tuple(&types, &items))
    }

    /// The only one of `parts`, or else a tuple of them.
    pub fn tuple(&mut self, types: &[&'static Type], parts: &[StepId]) -> StepId {
        if let &[only] = parts { only } else { self.chain.aggregate(Type::tuple(types), parts) }
    }

    /// The parts of the next argument, which is as [`tuple`](Self::tuple) makes it.
    pub fn arguments(&mut self, types: &[&'static Type]) -> SmallVec<[StepId; 2]> {
        if let &[only] = types {
            return SmallVec::from_slice(&[self.chain.argument(only)]);
        }
        let tuple = self.chain.argument(Type::tuple(types));
        types.iter().enumerate().map(|(n, ty)| self.chain.field(tuple, n, ty)).collect()
    }

    pub fn store(&mut self, mut rooms: &[Room], value: StepId, item: &'static Type) -> Result<()> {
        share_out(
            self,
            &mut rooms,
            (value, item),
            &|this, tuple, n, field| this.chain.field(tuple, n, &field.ty),
            &|this, part, room| {
                this.chain.store(this.operand(&room.view(), true)?, part);
                Ok(())
            },
        )
    }

    /// An item from the first of `rooms`, or from one for each of its fields.
    pub fn join(&mut self, rooms: &mut &[Room], item: &'static Type) -> Result<StepId> {
        match item {
            Type::Record(tuple) if rooms[0].item != item => {
                let parts = tuple
                    .fields
                    .iter()
                    .map(|field| self.join(rooms, &field.ty))
                    .collect::<Result<Vec<_>>>()?;
                Ok(self.chain.aggregate(item, &parts))
            }
            _ => {
                let room = rooms.split_off_first().expect("each part has a room");
                self.load(&room.view(), &Views::NONE, true)
            }
        }
    }
}
