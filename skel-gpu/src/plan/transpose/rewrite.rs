//! Chains with their axes in another order, or with some of their loads taken out.

use skel_core::layout::{Dims, RANK};
use skel_core::order::AxisOrder;
use skel_core::ty::Type;
use skel_lang::Value;

use crate::chain::Step;
use crate::{Chain, StepId};

impl Chain {
    /// The same chain, whose axis number `n` is this one's `axes[n]`.
    pub(super) fn permuted(&self, AxisOrder(axes): AxisOrder) -> Self {
        let shape = self.shape.expect("it takes positions");
        let mut chain = self.copied_to(Self::over(axes.map(|axis| shape[axis])), |chain, step| {
            let (Step::Position, ty) = self.steps[step] else { return None };
            let position = chain.position(const { &Dims::TYPE });
            let coordinates = (RANK - ty.parts().len()..RANK).map(|axis| {
                let n = axes.iter().position(|&it| it == axis).expect("an order has every axis");
                chain.field(position, n, const { &usize::TYPE })
            });
            let coordinates: Vec<_> = coordinates.collect();
            Some(chain.aggregate(ty, &coordinates))
        });
        for (step, _) in &chain.steps {
            if let Step::Load(array) | Step::Store(array, _) = *step {
                let layout = &mut chain.arrays[array].layout;
                layout.shape = axes.map(|axis| layout.shape[axis]);
                layout.strides = axes.map(|axis| layout.strides[axis]);
            }
        }
        chain
    }

    /// A chain that gives a tuple of what the steps `loads` do, and one that takes it and does the rest.
    pub(super) fn split(&self, loads: &[usize]) -> (Self, Self) {
        let shape = self.shape.expect("it takes positions");
        let tuple = Type::tuple(&Vec::from_iter(loads.iter().map(|&step| self.steps[step].1)));

        let mut first = Self::over(shape);
        let arrays = self.streams().filter(|(step, _)| loads.contains(step));
        let items: Vec<_> = arrays.map(|(_, array)| first.load(array.clone())).collect();
        first.aggregate(tuple, &items);

        let mut rest = Self::over(shape);
        let items = rest.argument(tuple);
        let rest = self.copied_to(rest, |rest, step| {
            let n = loads.iter().position(|&load| load == step)?;
            Some(rest.field(items, n, self.steps[step].1))
        });
        (first, rest)
    }

    /// Adds its steps to `chain`, but for those that `replace` adds others for.
    fn copied_to(
        &self,
        mut chain: Self,
        replace: impl Fn(&mut Self, usize) -> Option<StepId>,
    ) -> Self {
        let mut ids: Vec<StepId> = Vec::with_capacity(self.steps.len());
        for (n, (step, ty)) in self.steps.iter().enumerate() {
            let id = replace(&mut chain, n).unwrap_or_else(|| {
                let mut step = step.clone();
                step.operands().iter_mut().for_each(|id| *id = ids[id.0]);
                if let Some(array) = step.array() {
                    chain.arrays.push(self.arrays[*array].clone());
                    *array = chain.arrays.len() - 1;
                }
                chain.push(step, ty)
            });
            ids.push(id);
        }
        Self { shape: chain.shape, steps: chain.steps, arrays: chain.arrays, ..self.clone() }
    }
}

impl Step {
    /// The earlier steps that it takes.
    fn operands(&mut self) -> &mut [StepId] {
        match self {
            Self::Aggregate(ids) | Self::Call(_, ids) => ids,
            Self::Field(id, _) | Self::Copy(id) | Self::Store(_, id) => std::slice::from_mut(id),
            Self::Argument(_) | Self::Position | Self::Value(_) => &mut [],
            Self::Load(_) | Self::Scalar(_) | Self::Capture(_) => &mut [],
        }
    }

    /// The number of the array that it names.
    fn array(&mut self) -> Option<&mut usize> {
        match self {
            Self::Load(array)
            | Self::Scalar(array)
            | Self::Capture(array)
            | Self::Store(array, _) => Some(array),
            _ => None,
        }
    }
}
