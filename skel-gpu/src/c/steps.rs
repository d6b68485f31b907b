//! The steps of a chain as C statements.

use skel_core::Result;
use skel_core::layout::{Layout, RANK};
use skel_core::ty::Type;

use super::function::{Callee, Defined};
use super::min_chains::Extremum;
use super::tables::{Named, is_large};
use super::types::selector;
use super::{Hazards, Module};
use crate::binding::{Stride, dense_axis};
use crate::chain::{Step, StepId};
use crate::kernel::Port;
use crate::tuning::word_bytes;

/// Which of a port's functions is being written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Alone,
    /// For item `k` of a packet.
    Packet,
    /// For so many `positions`.
    Cell(usize),
}

/// One of the items that a function computes.
struct Item {
    /// What its variables start with.
    prefix: String,
    position: String,
    /// For each step so far.
    names: Vec<Named>,
}

impl Item {
    fn new(prefix: String, position: String) -> Self {
        Self { prefix, position, names: Vec::new() }
    }

    fn local(&self, StepId(n): StepId) -> String {
        format!("{}{n}", self.prefix)
    }
}

impl Module {
    /// The statements of a function of this `form`. Each step is done for all its items before the next.
    pub(super) fn steps(&mut self, port: &Port, form: Form) -> Result<(String, Hazards)> {
        let Port { name, chain, .. } = *port;
        let mut text = String::new();
        let mut hazards = Hazards::default();
        let mut results = Extremum::PLAIN;
        let indent = if form == Form::Packet { "        " } else { "    " };
        let mut items: Vec<_> = match form {
            Form::Alone | Form::Packet => vec![Item::new("s".into(), "position".into())],
            Form::Cell(len) => {
                (0..len).map(|k| Item::new(format!("s{k}_"), format!("positions[{k}]"))).collect()
            }
        };
        for (n, &(ref step, &ty)) in chain.steps.iter().enumerate() {
            let is_result = n + 1 == chain.steps.len();
            for item in &mut items {
                item.names.push(match step {
                    Step::Value(_) if is_large(ty) && !is_result => {
                        Named::Table(format!("u->{name}_{n}"))
                    }
                    Step::Aggregate(parts)
                        if parts.iter().any(|it| !item.names[it.0].is_local()) =>
                    {
                        Named::Parts(parts.iter().map(|it| item.names[it.0].clone()).collect())
                    }
                    _ => Named::Local(item.local(StepId(n))),
                });
            }
            let Step::Call(recipe, ref operands) = *step else {
                for item in items.iter().filter(|item| item.names[n].is_local()) {
                    put!(text, "{indent}{}", self.step(port, n, item, form));
                }
                continue;
            };
            let variant = port.variants.iter().find(|it| it.0 == StepId(n)).map(|it| it.1);
            let calls = if variant.is_some_and(|it| it.jams) { items.len() } else { 1 };
            let callee =
                Callee { recipe, variant, calls, window: chain.window, arguments: results };
            for items in items.chunks(calls) {
                let named =
                    items.iter().flat_map(|item| operands.iter().map(|it| &item.names[it.0]));
                let operands: Vec<_> = named.collect();
                let function = self.function(callee, &operands)?;
                hazards = hazards.with(function.hazards);
                results = results.or(function.extremum);
                put!(text, "{indent}{}", self.call(&function, &operands, (StepId(n), ty), items));
            }
        }
        if hazards.can_fault {
            put!(text, "{indent}if (POLLS) announce(fault);");
        }
        if let Form::Cell(_) = form {
            for (k, item) in items.iter().enumerate() {
                put!(text, "{indent}results[{k}] = {};", item.local(StepId(chain.steps.len() - 1)));
            }
        }
        Ok((text, hazards))
    }

    /// Defines `step` for all the `items`, by one call of `function`.
    fn call(
        &mut self,
        function: &Defined,
        operands: &[&Named],
        (step, ty): (StepId, Type),
        items: &[Item],
    ) -> String {
        let arguments: String = operands.iter().map(|it| it.arguments()).collect();
        let tables = if function.takes_tables { "tables, " } else { "" };
        let call = format!("{}({arguments}{tables}fault)", function.name);
        let declared = self.types.name(ty);
        if let [only] = items {
            return format!("{declared} {} = {call};", only.local(step));
        }
        let share = |(k, item): (_, &Item)| {
            format!(" {declared} {} = all{}.at[{k}];", item.local(step), step.0)
        };
        let shares: String = items.iter().enumerate().map(share).collect();
        format!("{} all{} = {call};{shares}", function.returns, step.0)
    }

    /// The statement of step `n`, which is no call.
    fn step(&mut self, port: &Port, n: usize, item: &Item, form: Form) -> String {
        let Port { name, chain, .. } = *port;
        let (ref step, &ty) = chain.steps[n];
        let is_wide = |array: usize| {
            form == Form::Packet && port.addressing(&chain.arrays[array].layout).is_wide
        };
        let local = |step| item.local(step);
        let position = &item.position;
        let this = local(StepId(n));
        let declared = self.types.name(ty);
        let define = |value: &str| format!("{declared} {this} = {value};");
        match *step {
            Step::Argument(0) if form == Form::Packet => define("items[k]"),
            Step::Argument(n) => define(&format!("argument{n}")),
            Step::Position => self.per_axis(&this, ty, |axis| format!("{position}.at[{axis}]")),
            Step::Load(array) if is_wide(array) => define(&format!("packet{n}[k]")),
            Step::Load(_) => {
                let load = self.transfer(port, n, 1, position, &format!("&{this}"));
                format!("{declared} {this}; {load}")
            }
            Step::Store(array, value) if is_wide(array) => {
                format!("packet{n}[k] = {};", local(value))
            }
            Step::Store(_, value) => {
                self.transfer(port, n, 1, position, &format!("&{}", local(value)))
            }
            Step::Scalar(array) => define(&format!("{name}_{array}[u->{name}_{array}_offset]")),
            Step::Capture(array) => {
                self.capture(&this, ty, &format!("{name}_{array}"), &chain.arrays[array].layout)
            }
            Step::Value(_) if ty.size() == 0 => define("{0}"),
            Step::Value(_) => define(&format!("u->{name}_{n}")),
            Step::Aggregate(ref parts) => {
                self.types.aggregate(&this, ty, parts.iter().copied().map(local))
            }
            Step::Field(tuple, field) => {
                let selector = selector(*chain.steps[tuple.0].1, field);
                define(&selector.map_or("{0}".into(), |selector| local(tuple) + &selector))
            }
            Step::Copy(value) => define(&local(value)),
            Step::Call(..) => unreachable!("items may share a call"),
        }
    }

    /// Loads or stores, as step `n` does, `count` items at `position`, in the widest words that fit.
    pub(super) fn transfer(
        &mut self,
        port: &Port,
        n: usize,
        count: usize,
        position: &str,
        items: &str,
    ) -> String {
        let (verb, array, ty) = match port.chain.steps[n] {
            (Step::Load(array), ty) => ("LOAD", array, ty),
            (Step::Store(array, _), ty) => ("STORE", array, ty),
            _ => unreachable!("only these steps stream"),
        };
        let pointer = format!("{}_{array}", port.name);
        let term = |(axis, stride)| match stride {
            Stride::Zero => String::new(),
            Stride::One => format!(" + {position}.at[{axis}]"),
            Stride::Any => {
                format!(" + {position}.at[{axis}] * (index_t)u->{pointer}_strides[{axis}]")
            }
        };
        let terms = match port.addressing(&port.chain.arrays[array].layout).strides {
            None => format!(" + {position}.flat"),
            Some(strides) => strides.into_iter().enumerate().map(term).collect(),
        };
        // In `index_t`, where a negative stride wraps to the right place.
        let index = format!("(index_t)((index_t)u->{pointer}_offset{terms})");
        let item = self.types.name(*ty);
        let word = word_bytes(count * ty.size());
        if count == 1 && word <= ty.align() {
            let (memory, item) = (format!("*({pointer} + {index})"), format!("*({items})"));
            return if verb == "LOAD" {
                format!("{item} = {memory};")
            } else {
                format!("{memory} = {item};")
            };
        }
        format!("{verb}_WORDS(GLOBAL, {item}, {count}, {word}, {pointer} + {index}, {items});")
    }

    /// Declares a `[usize; N]` or `[isize; N]` from the last `N` of four.
    fn per_axis(&mut self, name: &str, ty: Type, value: impl Fn(usize) -> String) -> String {
        let axes = RANK - ty.parts().len()..RANK;
        self.types.aggregate(name, ty, axes.map(value))
    }

    /// Declares a `Captured`, whose fields are a pointer, a shape and strides.
    fn capture(&mut self, name: &str, ty: Type, array: &str, layout: &Layout) -> String {
        let (shape, strides) = (format!("{name}_shape"), format!("{name}_strides"));
        let stride = |axis| match dense_axis(layout) {
            Some(dense) if dense == axis => "1".into(),
            _ => format!("u->{array}_strides[{axis}]"),
        };
        let lengths =
            self.per_axis(&shape, ty.part(1).1, |axis| format!("u->{array}_shape[{axis}]"));
        let steps = self.per_axis(&strides, ty.part(2).1, stride);
        let fields = [format!("{array} + u->{array}_offset"), shape, strides];
        format!("{lengths} {steps} {}", self.types.aggregate(name, ty, fields.into_iter()))
    }
}
