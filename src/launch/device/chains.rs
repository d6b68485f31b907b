//! The chains that plans take: sources, sinks, functions and operators.

use skel_core::Result;
use skel_core::layout::Dims;
use skel_core::ty::Type;
use skel_gpu::{Chain, Reducer, StepId};
use smallvec::SmallVec;

use super::DevicePass;
use super::writer::Writer;
use crate::func::Function;
use crate::graph::{self, Id};
use crate::launch::rooms::Room;
use crate::schedule::Step;

impl DevicePass<'_, '_> {
    /// A chain over the positions of `shape`, which gives what `write` does.
    pub(super) fn chain(
        &self,
        shape: Dims,
        write: impl FnOnce(&mut Writer) -> Result<StepId>,
    ) -> Result<Chain> {
        let mut writer = Writer::new(self, Chain::over(shape));
        let value = write(&mut writer)?;
        writer.chain.give(value);
        Ok(writer.chain)
    }

    /// The same, for one that ends in a store.
    pub(super) fn storing(
        &self,
        shape: Dims,
        write: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<Chain> {
        let mut writer = Writer::new(self, Chain::over(shape));
        write(&mut writer).map(|()| writer.chain)
    }

    pub(super) fn source(&self, id: Id) -> Result<Chain> {
        self.chain(self.schedule.graph[id].shape, |chain| chain.item(id))
    }

    /// Takes a result of the driver of each of `steps`, and stores what is wanted of it.
    pub(super) fn sink(&self, steps: &[Step]) -> Result<Chain> {
        let graph = self.schedule.graph;
        let drivers = steps.iter().filter_map(|step| step.driver);
        let types: SmallVec<[_; 2]> = drivers.clone().map(|driver| graph[driver].item).collect();
        let last = self.rooms.of(steps[steps.len() - 1].result).expect("no step reads the last");
        self.storing(last[0].layout.shape, |writer| {
            let results = writer.arguments(&types);
            drivers.zip(results).for_each(|(driver, result)| writer.know(driver, result));
            steps.iter().try_for_each(|step| {
                let result = writer.compute(step.result)?;
                self.rooms
                    .of(step.result)
                    .map_or(Ok(()), |rooms| writer.store(rooms, result, graph[step.result].item))
            })
        })
    }

    /// Takes an item, and stores it in `rooms`.
    pub(super) fn writing(&self, rooms: &[Room], item: &'static Type) -> Result<Chain> {
        self.storing(rooms[0].layout.shape, |writer| {
            let value = writer.chain.argument(item);
            writer.store(rooms, value, item)
        })
    }

    /// Gives the item that `rooms` hold.
    pub(super) fn reading(&self, mut rooms: &[Room], item: &'static Type) -> Result<Chain> {
        self.chain(rooms[0].layout.shape, |writer| writer.join(&mut rooms, item))
    }

    /// Does nothing but call `function`.
    pub(super) fn function(&self, function: Function) -> Result<Chain> {
        let mut writer = Writer::new(self, Chain::default());
        let arguments: SmallVec<[_; 4]> =
            function.parameters().iter().map(|ty| writer.chain.argument(ty)).collect();
        writer.call(function, &arguments).map(|_| writer.chain)
    }

    /// One operator, or several as one over a tuple.
    pub(super) fn reducer(&self, reducers: &[&graph::Reducer]) -> Result<Reducer> {
        if let [only] = reducers {
            let start = only.start.map(Chain::constant);
            let combine = self.function(only.combine)?;
            let graph::Reducer { commutes, is_segmented, .. } = **only;
            return Ok(Reducer { start, combine, commutes, is_segmented });
        }
        let types: Vec<_> = reducers.iter().map(|it| &it.combine.parameters()[0]).collect();
        let start = reducers[0].start.map(|_| {
            let mut writer = Writer::new(self, Chain::default());
            let starts: Vec<_> =
                reducers.iter().filter_map(|it| Some(writer.chain.value(it.start?))).collect();
            writer.tuple(&types, &starts);
            writer.chain
        });
        let mut writer = Writer::new(self, Chain::default());
        let operands = writer.arguments(&types).into_iter().zip(writer.arguments(&types));
        let totals = reducers
            .iter()
            .zip(operands)
            .map(|(it, (left, right))| writer.call(it.combine, &[left, right]));
        let totals = totals.collect::<Result<Vec<_>>>()?;
        writer.tuple(&types, &totals);
        Ok(Reducer {
            start,
            combine: writer.chain,
            commutes: reducers.iter().all(|it| it.commutes),
            is_segmented: false,
        })
    }
}
