//! A user function's parameters and statements in C.

use std::collections::HashMap;

use rustc_hash::FxHashSet;
use skel_core::ir::{Counter, Expr, Function, Id, Operator, Part, Place, Stmt};
use skel_core::layout::{Dims, RANK};
use skel_core::ty::{Prim, Space, Type};

use super::loops::{is_steady, most_unrolled_trips, unrolled_len_within};
use super::ranges::Findings;
use super::tables::{Constants, Named, is_large};
use super::types::{Types, initialiser, selector};
use super::{Hazards, expr, liveness, opaque, shift_chains};
use crate::tuning::word_bytes;

/// A captured array's items of up to so many bytes are loaded in the widest words that fit.
const MAX_WORDWISE: usize = 64;

fn value(id: Id) -> String {
    format!("v{}", id.0)
}

pub(super) struct Writer<'a> {
    function: &'a Function,
    findings: &'a Findings,
    uses: Vec<usize>,
    opaque: FxHashSet<Id>,
    hidden_comparisons: FxHashSet<Id>,
    types: &'a mut Types,
    constants: &'a mut Constants,
    /// The values that have no variable of their own, as they are or hold tables.
    aliases: HashMap<Id, Named>,
    pub hazards: Hazards,
    pub takes_tables: bool,
    most_unrolled_trips: u64,
    pub text: String,
}

impl<'a> Writer<'a> {
    /// `window` is the span of the function's last parameter, if that is one.
    pub fn new(
        function: &'a Function,
        findings: &'a Findings,
        hidden_comparisons: FxHashSet<Id>,
        types: &'a mut Types,
        constants: &'a mut Constants,
        window: Option<Dims>,
    ) -> Self {
        Self {
            function,
            findings,
            uses: liveness::uses(function),
            opaque: &opaque::results(function, findings) | &shift_chains::cuts(function),
            hidden_comparisons,
            types,
            constants,
            aliases: HashMap::new(),
            hazards: Hazards::default(),
            takes_tables: false,
            most_unrolled_trips: most_unrolled_trips(window),
            text: String::new(),
        }
    }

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
        self.hazards.largest_local = self.hazards.largest_local.max(self.ty(id).size());
        format!("{} {}", self.types.name(self.ty(id)), value(id))
    }

    /// Declares the parameters that pass `operand` as `id`.
    pub fn parameters(&mut self, id: Id, operand: &Named) -> String {
        let mut list = String::new();
        let mut count = 0;
        if operand.is_local() {
            return self.declaration(id) + ", ";
        }
        let alias = operand.renamed(self.ty(id), &mut |part, ty| {
            count += 1;
            let ty = self.types.name(ty);
            let name = format!("{}_{count}", value(id));
            if part.is_local() {
                list += &format!("{ty} {name}, ");
                Named::Local(name)
            } else {
                list += &format!("UNIFORM const {ty}* {name}, ");
                Named::Table(format!("(*{name})"))
            }
        });
        self.aliases.insert(id, alias);
        list
    }

    /// A loop over the `window` that stays rolled then divides by constants.
    pub fn state_span(&mut self, window: Id, span: Dims) {
        let rank = self.ty(window).part(1).1.parts().len();
        for (axis, span) in span[RANK - rank..].iter().enumerate() {
            put!(self.text, "    {}.span_.at[{axis}] = {span};", value(window));
        }
    }

    fn named(&self, id: Id) -> Named {
        self.aliases.get(&id).cloned().unwrap_or_else(|| Named::Local(value(id)))
    }

    /// What stands for a large value, if it need not be copied.
    fn alias(&mut self, id: Id, expr: &Expr) -> Option<Named> {
        let ty = Some(self.ty(id)).filter(|&ty| is_large(ty))?;
        match expr {
            Expr::Const(bytes) => {
                self.takes_tables = true;
                let name = self.types.name(ty);
                let offset = self.constants.offset(bytes, ty.align());
                Some(Named::Table(format!("(*(GLOBAL const {name}*)(tables + {offset}))")))
            }
            Expr::Read(place) if self.aliases.contains_key(&place.root) => self.place(place),
            Expr::Aggregate(parts) if parts.iter().any(|it| self.aliases.contains_key(it)) => {
                Some(Named::Parts(parts.iter().map(|&part| self.named(part)).collect()))
            }
            _ => None,
        }
    }

    /// The C for all of a value.
    pub fn whole(&mut self, id: Id) -> String {
        self.assembled(self.named(id), self.ty(id))
    }

    /// The C for all of `named`, which this copies into a variable if only its parts have names.
    fn assembled(&mut self, named: Named, ty: Type) -> String {
        let parts = match named {
            Named::Local(text) | Named::Table(text) => return text,
            Named::Parts(parts) => parts.into_iter().zip(ty.parts()),
        };
        let parts: Vec<_> = parts.map(|(part, (_, ty))| self.assembled(part, ty)).collect();
        let name = format!("whole{}", self.text.len());
        self.hazards.largest_local = self.hazards.largest_local.max(ty.size());
        put!(self.text, "    {}", self.types.aggregate(&name, ty, parts.into_iter()));
        name
    }

    pub fn block(&mut self, block: &[Stmt], depth: usize) {
        block.iter().for_each(|stmt| self.stmt(stmt, depth));
    }

    fn stmt(&mut self, stmt: &Stmt, depth: usize) {
        let indent = "    ".repeat(depth);
        let line = match stmt {
            Stmt::Let(id, _) | Stmt::Var(id) | Stmt::Assign(Place { root: id, .. }, _)
                if self.uses[id.0] == 0 =>
            {
                return;
            }
            Stmt::Let(id, expr) => match (self.alias(*id, expr), expr) {
                (Some(alias), _) => return drop(self.aliases.insert(*id, alias)),
                (None, Expr::Aggregate(parts)) => self.aggregate(*id, parts),
                (None, &Expr::Load(pointer, offset)) => self.load(*id, pointer, offset),
                (None, _) if self.opaque.contains(id) => {
                    format!("{} = opaque({});", self.declaration(*id), self.expr(*id, expr))
                }
                (None, _) => format!("{} = {};", self.declaration(*id), self.expr(*id, expr)),
            },
            Stmt::Var(id) => format!("{} = {{0}};", self.declaration(*id)),
            Stmt::Assign(place, new) => match self.place(place) {
                Some(Named::Local(place)) => format!("{place} = {};", self.whole(*new)),
                _ => return,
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
                    None => "while (keeps_going(fault)) {".into(),
                    Some(counter) => {
                        let len = unrolled_len_within(stmt, self.most_unrolled_trips);
                        self.counted(counter, len.is_some(), body)
                    }
                };
                self.hazards.loops |= counter.is_none_or(|it| it.trips.is_none());
                put!(self.text, "{indent}{header}");
                self.block(body, depth + 1);
                "}".into()
            }
            Stmt::Scope(label, body) => {
                put!(self.text, "{indent}{{");
                self.block(body, depth + 1);
                format!("}} end{}:;", label.0)
            }
            Stmt::Exit(label) => format!("goto end{};", label.0),
            Stmt::Require { ok, site, facts } => {
                self.hazards.can_fault = true;
                let ok = value(*ok);
                let [fact, bound] = facts.map(value);
                format!("require(fault, {ok}, {}u, {fact}, {bound});", site.code())
            }
        };
        put!(self.text, "{indent}{line}");
    }

    /// Opens a loop over a range.
    fn counted(&mut self, counter: Counter, is_unrolled: bool, body: &[Stmt]) -> String {
        let Counter { id, start, end, .. } = counter;
        let declaration = self.declaration(id);
        let [n, mut start, end] = [id, start, end].map(value);
        if self.opaque.contains(&id) && !is_unrolled {
            start += " | OPAQUE_ZERO";
        }
        let is_brief = self.findings.brief.contains(&id) && is_steady(body);
        let check = if is_brief { "" } else { " && keeps_going(fault)" };
        if is_unrolled {
            format!("UNROLL for ({declaration} = {start}; {n} < {end}; ++{n}) {{")
        } else if self.findings.narrow.contains(&id) {
            format!("for (i32 n = {start}; n < (i32){end}{check}; ++n) {{ {declaration} = n;")
        } else {
            format!("for ({declaration} = {start}; {n} < {end}{check}; ++{n}) {{")
        }
    }

    /// Declares `id` as the item at `offset` from `pointer`.
    fn load(&mut self, id: Id, pointer: Id, offset: Id) -> String {
        let declaration = self.declaration(id);
        let ty = self.ty(id);
        let is_global = matches!(self.ty(pointer), Type::Pointer(_, Space::Global));
        let offset_type = if is_global { "offset_t" } else { "tile_offset_t" };
        let item = format!("{}[({offset_type}){}]", value(pointer), value(offset));
        let word = word_bytes(ty.size());
        if is_global && word > ty.align() && (1..=MAX_WORDWISE).contains(&ty.size()) {
            let ty = self.types.name(ty);
            let name = value(id);
            format!("{declaration}; LOAD_WORDS(GLOBAL, {ty}, 1, {word}, &{item}, &{name});")
        } else {
            format!("{declaration} = {item};")
        }
    }

    /// Declares `id` as a record or an array of `parts`.
    fn aggregate(&mut self, id: Id, parts: &[Id]) -> String {
        let declaration = self.declaration(id);
        let ty = self.ty(id);
        match ty {
            // Written out, a long `[item; LEN]` would keep the compiler busy for minutes.
            Type::Array(_, len) if is_large(ty) && parts.iter().all(|&it| it == parts[0]) => {
                let (name, item) = (value(id), value(parts[0]));
                format!("{declaration}; for (u32 n = 0; n < {len}; ++n) {name}.at[n] = {item};")
            }
            _ => self.types.aggregate(&value(id), ty, parts.iter().copied().map(value)),
        }
    }

    /// The C for a place, unless it has no size.
    fn place(&mut self, place: &Place) -> Option<Named> {
        let mut named = self.named(place.root);
        let mut ty = self.ty(place.root);
        for &part in &place.path {
            let (suffix, part_ty) = match (part, ty) {
                (_, Type::Array(..)) if ty.size() == 0 => return None,
                (Part::At(index), Type::Array(item, _)) => {
                    (format!(".at[{}]", value(index)), *item)
                }
                (Part::Nth(n), _) => (selector(ty, n)?, ty.part(n).1),
                (Part::At(_), _) => unreachable!("only arrays are indexed"),
            };
            named = match (named, part) {
                (Named::Parts(mut parts), Part::Nth(n)) => parts.swap_remove(n),
                (Named::Table(text), _) => Named::Table(text + &suffix),
                (other, _) => Named::Local(self.assembled(other, ty) + &suffix),
            };
            ty = part_ty;
        }
        Some(named)
    }

    fn expr(&mut self, id: Id, expr: &Expr) -> String {
        let is_narrow = |a| self.findings.narrow.contains(&id) && self.ty(a).size() >= 4;
        match *expr {
            Expr::Neg(a) if is_narrow(a) => {
                expr::narrow(Operator::Sub, self.prim(a), "0", &value(a))
            }
            Expr::Binary(op, a, b) if self.hidden_comparisons.contains(&id) => {
                let hidden = format!("({})opaque({})", self.types.name(self.ty(a)), value(a));
                expr::binary(op, self.prim(a), &hidden, &value(b))
            }
            Expr::Binary(op, a, b) if is_narrow(a) => {
                expr::narrow(op, self.prim(a), &value(a), &value(b))
            }
            Expr::Const(ref bytes) => initialiser(self.ty(id), bytes),
            Expr::Read(ref place) => {
                self.place(place).map_or("{0}".into(), |named| self.assembled(named, self.ty(id)))
            }
            Expr::Neg(a) => expr::neg(self.prim(a), &value(a)),
            Expr::Not(a) => expr::not(self.prim(a), &value(a)),
            Expr::Binary(op, a, b) => expr::binary(op, self.prim(a), &value(a), &value(b)),
            Expr::Select(test, a, b) => {
                format!("{} ? {} : {}", value(test), self.whole(a), self.whole(b))
            }
            Expr::Cast(a) => expr::cast(self.prim(a), self.prim(id), &value(a)),
            Expr::Transmute(a) => expr::transmute(self.prim(a), self.prim(id), &value(a)),
            Expr::Intrinsic(name, ref arguments) => {
                let arguments: Vec<_> = arguments.iter().copied().map(value).collect();
                expr::call(name, &arguments.join(", "), self.prim(id))
            }
            Expr::Aggregate(_) | Expr::Load(..) => unreachable!("these take statements"),
        }
    }
}
