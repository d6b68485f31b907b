//! A user function's IR as a C function.

use skel_core::Result;
use skel_core::ir::{Counter, Expr, Function, Id, Part, Place, Recipe, Stmt};
use skel_core::ty::{Prim, Type};

use super::types::{Types, initialiser, selector};
use super::{Module, expr, fast_math, liveness};

/// Unrolling folds the checks on indices and keeps local arrays in registers. These limits allow a
/// stencil of about 9 by 9, past which compiling takes too long.
const MAX_TRIPS: u64 = 32;
const MAX_UNROLLED: u64 = 8000;

impl Module {
    /// The name of a user function, which this stages and defines if it is new.
    pub(super) fn function(&mut self, recipe: Recipe) -> Result<String> {
        if let Some(name) = self.names.get(&recipe) {
            return Ok(name.clone());
        }
        let (mut function, name) = ((recipe.stage)()?, format!("function{}", self.names.len()));
        if self.has_fast_math {
            fast_math::relax(&mut function);
        }
        let uses = liveness::uses(&function);
        let mut writer =
            Writer { function: &function, uses, types: &mut self.types, text: String::new() };
        let params: String =
            function.params.iter().map(|&id| writer.declaration(id) + ", ").collect();
        writer.block(&function.body, 1);
        let (body, returns) = (writer.text, self.types.name(*recipe.returns));
        put!(self.functions, "DEVICE {returns} {name}({params}Fault* fault) {{");
        put!(self.functions, "{body}    return {};\n}}\n", value(function.result));
        self.can_fault |= has_requirement(&function.body);
        self.names.insert(recipe, name.clone());
        Ok(name)
    }
}

fn has_requirement(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Require { .. } => true,
        Stmt::If(_, then, otherwise) => has_requirement(then) || has_requirement(otherwise),
        Stmt::Loop(_, body) | Stmt::Scope(_, body) => has_requirement(body),
        _ => false,
    })
}

/// The statements that `stmt` comes to with its loops unrolled, if they all are short and constant.
fn unrolled_len(stmt: &Stmt) -> Option<u64> {
    let total = |block: &[Stmt]| block.iter().map(unrolled_len).sum::<Option<u64>>();
    match stmt {
        Stmt::Loop(counter, body) => {
            let trips = counter.as_ref()?.trips.filter(|&trips| trips <= MAX_TRIPS)?;
            Some(trips * total(body)?).filter(|&len| len <= MAX_UNROLLED)
        }
        Stmt::If(_, then, otherwise) => Some(total(then)? + total(otherwise)?),
        Stmt::Scope(_, body) => total(body),
        _ => Some(1),
    }
}

fn value(id: Id) -> String {
    format!("v{}", id.0)
}

struct Writer<'a> {
    function: &'a Function,
    uses: Vec<usize>,
    types: &'a mut Types,
    text: String,
}

impl Writer<'_> {
    fn ty(&self, id: Id) -> Type {
        self.function.types[id.0]
    }

    fn prim(&self, id: Id) -> Prim {
        match self.ty(id) {
            Type::Prim(prim) => prim,
            other => unreachable!("rustc lets no {other:?} near this operator"),
        }
    }

    fn declaration(&mut self, id: Id) -> String {
        format!("{} {}", self.types.name(self.ty(id)), value(id))
    }

    fn block(&mut self, block: &[Stmt], depth: usize) {
        block.iter().for_each(|stmt| self.stmt(stmt, depth));
    }

    fn stmt(&mut self, stmt: &Stmt, depth: usize) {
        let indent = "    ".repeat(depth);
        // After a fault, here or in an earlier function, the values are dummies, with which a loop might never end.
        let unharmed = "!(CAN_FAULT && fault->cause)";
        let line = match stmt {
            Stmt::Let(id, _) | Stmt::Var(id) | Stmt::Assign(Place { root: id, .. }, _)
                if self.uses[id.0] == 0 =>
            {
                return;
            }
            Stmt::Let(id, Expr::Aggregate(parts)) => {
                self.types.aggregate(&value(*id), self.ty(*id), parts.iter().copied().map(value))
            }
            Stmt::Let(id, expr) => format!("{} = {};", self.declaration(*id), self.expr(*id, expr)),
            Stmt::Var(id) => format!("{} = {{0}};", self.declaration(*id)),
            Stmt::Assign(place, new) => match self.place(place) {
                Some(place) => format!("{place} = {};", value(*new)),
                None => return,
            },
            Stmt::If(condition, then, otherwise) => {
                put!(self.text, "{indent}if ({}) {{", value(*condition));
                self.block(then, depth + 1);
                put!(self.text, "{indent}}} else {{");
                self.block(otherwise, depth + 1);
                "}".into()
            }
            Stmt::Loop(counter, body) => {
                let header = match *counter {
                    None => format!("while ({unharmed})"),
                    Some(Counter { id, start, end, .. }) => {
                        let (declaration, [n, start, end]) =
                            (self.declaration(id), [id, start, end].map(value));
                        if unrolled_len(stmt).is_some() {
                            format!("UNROLL for ({declaration} = {start}; {n} < {end}; ++{n})")
                        } else {
                            format!(
                                "for ({declaration} = {start}; {n} < {end} && {unharmed}; ++{n})"
                            )
                        }
                    }
                };
                put!(self.text, "{indent}{header} {{");
                self.block(body, depth + 1);
                "}".into()
            }
            Stmt::Scope(label, body) => {
                put!(self.text, "{indent}{{");
                self.block(body, depth + 1);
                format!("}} end{}:;", label.0)
            }
            Stmt::Exit(label) => format!("goto end{};", label.0),
            Stmt::Require { ok, cause, facts } => {
                let (ok, [fact, bound]) = (value(*ok), facts.map(value));
                format!("require(fault, {ok}, {}, {fact}, {bound});  // {cause:?}", *cause as u32)
            }
        };
        put!(self.text, "{indent}{line}");
    }

    /// The C for a place, unless it has no size.
    fn place(&self, place: &Place) -> Option<String> {
        let (mut text, mut ty) = (value(place.root), self.ty(place.root));
        for part in &place.path {
            match (*part, ty) {
                (_, Type::Array(..)) if ty.size() == 0 => return None,
                (Part::At(index), Type::Array(item, _)) => {
                    (text, ty) = (format!("{text}.at[{}]", value(index)), *item);
                }
                (Part::Nth(n), _) => (text, ty) = (text + &selector(ty, n)?, ty.parts()[n].1),
                (Part::At(_), _) => unreachable!("only arrays are indexed"),
            }
        }
        Some(text)
    }

    fn expr(&self, id: Id, expr: &Expr) -> String {
        match *expr {
            Expr::Const(ref bytes) => initialiser(self.ty(id), bytes),
            Expr::Read(ref place) => self.place(place).unwrap_or("{0}".into()),
            Expr::Neg(a) => expr::neg(self.prim(a), &value(a)),
            Expr::Not(a) => expr::not(self.prim(a), &value(a)),
            Expr::Binary(op, a, b) => expr::binary(op, self.prim(a), &value(a), &value(b)),
            Expr::Select(test, a, b) => format!("{} ? {} : {}", value(test), value(a), value(b)),
            Expr::Cast(a) => expr::cast(self.prim(a), self.prim(id), &value(a)),
            Expr::Transmute(a) => expr::transmute(self.prim(a), self.prim(id), &value(a)),
            Expr::Intrinsic(name, ref arguments) => {
                let arguments: Vec<_> = arguments.iter().copied().map(value).collect();
                call(c_name(name), &arguments.join(", "), self.prim(id))
            }
            Expr::Load(pointer, offset) => {
                format!("{}[(offset_t){}]", value(pointer), value(offset))
            }
            Expr::Aggregate(_) => unreachable!("an aggregate takes statements"),
        }
    }
}

fn call(name: &str, arguments: &str, result: Prim) -> String {
    let plain = format!("{name}({arguments})");
    match name {
        "floor" | "ceil" | "trunc" | "round" | "rint" => format!("ROUNDED({name}, {arguments})"),
        "exp" | "exp2" | "expm1" | "sinh" | "cosh" | "tanh" => {
            expr::unfused(result, &format!("UNLESS_NAN({name}, {arguments})"))
        }
        // None of these ends in a multiplication.
        "fabs" | "copysign" | "sqrt" | "fma" | "product_minus" | "product_from" => plain,
        _ if matches!(result, Prim::F32 | Prim::F64) => expr::unfused(result, &plain),
        _ => plain,
    }
}

/// Both dialects overload C's maths functions for `float` and `double`.
fn c_name(method: &str) -> &str {
    match method {
        "abs" => "fabs",
        "exp_m1" => "expm1",
        "ln" => "log",
        "ln_1p" => "log1p",
        "mul_add" => "fma",
        "near_hypot" => "hypot",
        "powf" => "pow",
        "round_ties_even" => "rint",
        same => same,
    }
}

#[cfg(test)]
mod tests {
    use skel_core::device::{DeviceInfo, Dialect};
    use skel_core::lang::methods::*;
    use skel_core::stage::{self, Sym, constant};
    use skel_core::{ErrorKind, Value};

    use super::*;
    use crate::Chain;
    use crate::kernel::{Kernel, template};

    /// The source of a kernel around a function to `f32`, for a device without `f64`.
    fn source(stage: fn() -> Result<Function>) -> Result<String> {
        let device = DeviceInfo {
            name: "Narrow".into(),
            compiler: String::new(),
            dialect: Dialect::OpenCl,
            is_gpu: true,
            has_f64: false,
            memory: 1 << 30,
            units: 1,
            max_block_threads: 256,
            max_block_shared: 1 << 15,
            unit_threads: 256,
            unit_shared: 1 << 15,
            unit_registers: None,
            max_argument_bytes: 1024,
        };
        let mut chain = Chain::default();
        chain.call(Recipe::new::<()>(&f32::TYPE, stage), None, &[]);
        let kernel = Kernel::new(template!("map"), 1, 1).function("load", &chain);
        Ok(crate::c::source(&kernel, &device)?.text)
    }

    #[test]
    fn a_device_without_f64_takes_f64_constants_but_no_f64_arithmetic() {
        // `f32::of(0.5)`
        let half = source(|| stage::function(|| f32::__staged_of((constant(0.5_f64),))));
        assert!(half.unwrap().contains("= 0.5f;"));
        // `f32::of(0.5.sqrt())`
        fn root() -> Sym<f32> {
            f32::__staged_of((f64::__staged_sqrt((constant(0.5),)),))
        }
        let error = source(|| stage::function(root)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert_eq!(error.to_string(), "Narrow has no f64; use f32, or another backend");
    }
}
