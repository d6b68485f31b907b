//! The passes that can have several steps.

use skel_core::Result;
use skel_gpu::{FusedRows, RowStage, WindowStage};
use smallvec::SmallVec;

use super::DevicePass;
use super::writer::Writer;
use crate::graph::{Id, Skeleton, Views};
use crate::launch::rooms::Room;
use crate::schedule::{Origin, Step, Visited};

/// The most bytes for each position that a thread holds from one stage to the next.
const MAX_HELD_BYTES: usize = 64;

impl DevicePass<'_, '_> {
    /// One reduction, or several as one.
    pub(super) fn reductions(&self, steps: &[Step]) -> Result<()> {
        let schedule = self.schedule;
        let (_, lines, shape) = schedule.reduction(steps[0]).expect("it is one");
        let reducers: SmallVec<[_; 2]> =
            steps.iter().filter_map(|&step| Some(schedule.reduction(step)?.0)).collect();
        let operands: SmallVec<[_; 2]> =
            steps.iter().map(|&step| schedule.operands(step)[0]).collect();
        let source = self.chain(shape, |writer| writer.items(&operands))?;
        let reducer = self.reducer(&reducers)?;
        let sink = self.sink(steps)?;
        let product = self.as_product(&operands, lines)?;
        self.queue(&|plan| match &product {
            Some(product) if plan.suits_product(product, &reducer) => {
                plan.reduce_product(product, &reducer, &sink)
            }
            _ => plan.reduce(&source, lines, &reducer, &sink),
        })
    }

    pub(super) fn rows(&self, steps: &[Step]) -> Result<()> {
        let schedule = self.schedule;
        let graph = self.schedule.graph;
        let (_, lines, shape) = schedule.reduction(steps[0]).expect("it begins with one");
        let map =
            steps.last().filter(|last| last.driver.is_none() && graph[last.result].shape == shape);
        let of_rows = &steps[..steps.len() - usize::from(map.is_some())];
        let held = self.held(steps, map.copied());
        let held_types: Vec<_> = held.iter().map(|&id| graph[id].item).collect();
        let total_types: Vec<_> = of_rows.iter().map(|step| graph[step.result].item).collect();

        // Takes the totals, of which the first `found` are there.
        let take_totals = |writer: &mut Writer, found: usize| {
            let totals = writer.arguments(&total_types);
            of_rows
                .iter()
                .zip(&totals)
                .take(found)
                .for_each(|(step, &total)| writer.know_everywhere(step.result, total));
            totals
        };
        let take_held = |writer: &mut Writer| {
            held.iter()
                .zip(writer.arguments(&held_types))
                .for_each(|(&id, item)| writer.know(id, item));
        };
        let stage = |(n, &step): (usize, &Step)| {
            let fold = schedule.reduction(step).map(|(reducer, ..)| -> Result<_> {
                let operand = self.chain(shape, |writer| {
                    take_held(writer);
                    take_totals(writer, n);
                    writer.item(schedule.operands(step)[0])
                });
                Ok((operand?, self.reducer(&[reducer])?))
            });
            let finish = self.chain(graph[step.result].shape, |writer| {
                if let Some(driver) = step.driver {
                    let total = writer.chain.argument(graph[driver].item);
                    writer.know(driver, total);
                }
                let mut totals = take_totals(writer, n);
                totals[n] = writer.compute(step.result)?;
                Ok(writer.tuple(&total_types, &totals))
            });
            Ok(RowStage { fold: fold.transpose()?, finish: finish? })
        };
        let store = map.map(|map| {
            self.storing(shape, |writer| {
                take_held(writer);
                take_totals(writer, of_rows.len());
                let result = writer.compute(map.result)?;
                let rooms = self.rooms.of(map.result).expect("no step reads the last");
                writer.store(rooms, result, graph[map.result].item)
            })
        });
        // Only the last may have rooms that are not dense, and so cannot take another shape.
        let kept: Vec<_> = of_rows
            .iter()
            .enumerate()
            .filter_map(|(n, step)| Some((n, self.rooms.of(step.result)?)))
            .collect();
        let keep = kept.last().map(|(_, last)| {
            let shape = last[0].layout.shape;
            self.storing(shape, |writer| {
                let totals = take_totals(writer, 0);
                kept.iter().try_for_each(|&(n, rooms)| {
                    let reshaped = |room: &Room| Room {
                        layout: room.layout.reshaped(shape).expect("it is dense"),
                        ..room.clone()
                    };
                    let rooms: Vec<_> = rooms.iter().map(reshaped).collect();
                    writer.store(&rooms, totals[n], total_types[n])
                })
            })
        });
        let rows = FusedRows {
            lines,
            load: self.chain(shape, |writer| writer.items(&held))?,
            stages: of_rows.iter().enumerate().map(stage).collect::<Result<_>>()?,
            store: store.transpose()?,
            keep: keep.transpose()?,
        };
        self.queue(&|plan| plan.fused_rows(&rows))
    }

    /// The arrays that more than one of `steps` reads all along the rows. `map` is one of the steps.
    fn held(&self, steps: &[Step], map: Option<Step>) -> Vec<Id> {
        // Each array that is read, with the first step that does.
        let mut seen = Vec::new();
        let mut held = Vec::new();
        let mut bytes = 0;
        for &step in steps {
            let mut note = |Visited { id, entry, origin, views }: Visited| {
                let items = match origin {
                    Origin::Array(array) => array.layout.distinct_items(),
                    Origin::Stored => entry.len(),
                    _ => return,
                };
                if views.depth() > 0 || items < entry.len() || held.contains(&id) {
                    return;
                }
                match seen.iter().find(|&&(other, _)| other == id) {
                    None => seen.push((id, step)),
                    Some(&(_, first))
                        if first != step && bytes + entry.item.size() <= MAX_HELD_BYTES =>
                    {
                        bytes += entry.item.size();
                        held.push(id);
                    }
                    Some(_) => {}
                }
            };
            match self.schedule.operands(step) {
                _ if Some(step) == map => self.schedule.walk_result(step, &mut note),
                operands => {
                    operands.iter().for_each(|&id| self.schedule.walk(id, &Views::NONE, &mut note))
                }
            }
        }
        held
    }

    pub(super) fn windows(&self, steps: &[Step]) -> Result<()> {
        let graph = self.schedule.graph;
        let driver = |step: Step| step.driver.expect("it is a MapOverlap");
        let stage = |n: usize| {
            let entry = &graph[driver(steps[n])];
            let Some(&Skeleton::Overlap(frame, windows)) = entry.skeleton() else {
                unreachable!("it is a MapOverlap")
            };
            let source = self.chain(graph[entry.inputs[0]].shape, |writer| {
                if let Some(&before) = steps[..n].last() {
                    let result = writer.chain.argument(graph[driver(before)].item);
                    writer.know(driver(before), result);
                    writer.compute(before.result)?;
                }
                writer.item(entry.inputs[0])
            })?;
            self.overlap(source, frame, windows, entry.inputs)
                .map(|(input, windows)| WindowStage { input, windows })
        };
        let stages = (0..steps.len()).map(stage).collect::<Result<Vec<_>>>()?;
        let sink = self.sink(&steps[steps.len() - 1..])?;
        self.queue(&|plan| plan.fused_windows(&stages, &sink))
    }
}
