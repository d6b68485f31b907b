//! Rust's arithmetic in C, which widens narrow integers and leaves overflow undefined.

use skel_core::ir::Operator;
use skel_core::ty::Prim;

use super::types::prim_name;

/// The unsigned type that C does not widen further.
fn carrier(prim: Prim) -> &'static str {
    if prim.size() == 8 { "u64" } else { "u32" }
}

/// An integer `value`, cut to a `prim`.
///
/// NVIDIA's assembler forgets to cut a negation of 16 bits, and its compiler finds those in `!a + 1`,
/// `a - a * 33` and much else. The `|` comes between any such and its use. A `+` could cancel out.
fn cut(prim: Prim, value: &str) -> String {
    let ty = prim_name(prim);
    match prim {
        Prim::Int { bytes: 2, .. } | Prim::Int { signed: true, bytes: 1 } => {
            format!("({ty})(({value}) | OPAQUE_ZERO)")
        }
        _ => format!("({ty})({value})"),
    }
}

/// A float `value` that may end in a multiplication, which a later addition must not take in.
pub fn unfused(prim: Prim, value: &str) -> String {
    format!("unfused_{}({value})", prim_name(prim))
}

pub fn neg(prim: Prim, a: &str) -> String {
    let wide = carrier(prim);
    match prim {
        Prim::Int { .. } => cut(prim, &format!("({wide})OPAQUE_ZERO - ({wide}){a}")),
        _ => format!("-{a}"),
    }
}

pub fn not(prim: Prim, a: &str) -> String {
    match prim {
        Prim::Bool => format!("!{a}"),
        _ => format!("({})~{a}", prim_name(prim)),
    }
}

fn symbol(op: Operator) -> &'static str {
    use Operator::*;
    match op {
        Add => "+",
        Sub => "-",
        Mul => "*",
        Div => "/",
        Rem => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        Shl => "<<",
        Shr => ">>",
        Eq => "==",
        Ne => "!=",
        Lt => "<",
        Le => "<=",
        Gt => ">",
        Ge => ">=",
    }
}

/// `a op b`, where `a` is a `prim`.
pub fn binary(op: Operator, prim: Prim, a: &str, b: &str) -> String {
    use Operator::*;
    let symbol = symbol(op);
    let ty = prim_name(prim);
    let wide = carrier(prim);
    let mask = 8 * prim.size() - 1;
    match (op, prim) {
        (Rem, Prim::F32 | Prim::F64) => format!("REMAINDER({a}, {b})"),
        (Div, Prim::F32 | Prim::F64) => format!("quotient_{ty}({a} / {b})"),
        (Add | Sub | Mul, Prim::Int { .. }) => {
            cut(prim, &format!("HIDDEN(({wide}){a} {symbol} ({wide}){b})"))
        }
        (Div | Rem, Prim::Int { signed: false, .. }) => format!("{b} == 0 ? 0 : {a} {symbol} {b}"),
        (Div, Prim::Int { .. }) => {
            format!("{b} == 0 ? 0 : {b} == -1 ? {} : {a} / {b}", neg(prim, a))
        }
        (Rem, Prim::Int { .. }) => format!("{b} == 0 || {b} == -1 ? 0 : {a} % {b}"),
        (Shl, _) => format!("({ty})(({wide}){a} << ((u32){b} & {mask}))"),
        (Shr, _) => format!("{a} >> ((u32){b} & {mask})"),
        _ => format!("{a} {symbol} {b}"),
    }
}

/// The same in 32 bits, which hold the operands and the result. Since a signed sum may not overflow,
/// the compiler can step through an array by a pointer.
pub fn narrow(op: Operator, prim: Prim, a: &str, b: &str) -> String {
    let word = Prim::Int { signed: matches!(prim, Prim::Int { signed: true, .. }), bytes: 4 };
    match op {
        Operator::Add | Operator::Sub | Operator::Mul => {
            format!("(i32){a} {} (i32){b}", symbol(op))
        }
        Operator::Shl | Operator::Shr => binary(op, prim, a, b),
        _ => binary(op, word, &cast(prim, word, a), &cast(prim, word, b)),
    }
}

pub fn cast(from: Prim, to: Prim, a: &str) -> String {
    let ty = prim_name(to);
    let (signed, bytes) = match (from, to) {
        (Prim::F32 | Prim::F64, Prim::Int { signed, bytes }) => (signed, bytes),
        // The compiler would move a wider negation to after the cut.
        (Prim::Int { bytes: 4.., .. }, Prim::Int { bytes: 2, .. }) => return cut(to, a),
        (Prim::Bool | Prim::Int { .. }, Prim::F32 | Prim::F64) => {
            return format!("({ty})HIDDEN({a})");
        }
        _ => return format!("({ty}){a}"),
    };
    // Saturates, with NaN as 0. Both limits are powers of two, which floats hold exactly.
    let bits = 8 * bytes - usize::from(signed);
    let suffix = if from == Prim::F32 { "f" } else { "" };
    let max = format!("({ty})U64({})", (1_u128 << bits) - 1);
    let in_range = format!("{a} >= 0x1p{bits}{suffix} ? {max} : ({ty}){a}");
    if signed {
        format!("{a} != {a} ? 0 : {a} <= -0x1p{bits}{suffix} ? ({ty})~{max} : {in_range}")
    } else {
        format!("!({a} > 0) ? 0 : {in_range}")
    }
}

pub fn transmute(from: Prim, to: Prim, a: &str) -> String {
    match (from, to) {
        (Prim::F32 | Prim::F64, _) => format!("{}_to_bits({a})", prim_name(from)),
        (_, Prim::F32 | Prim::F64) => format!("{}_from_bits({a})", prim_name(to)),
        _ => format!("({}){a}", prim_name(to)),
    }
}

/// A call of the intrinsic that Rust knows as `method`.
pub fn call(method: &str, arguments: &str, result: Prim) -> String {
    let name = c_name(method);
    let plain = format!("{name}({arguments})");
    match name {
        "floor" | "ceil" | "trunc" | "round" | "rint" => format!("ROUNDED({name}, {arguments})"),
        "exp" | "exp2" | "expm1" | "sinh" | "cosh" | "tanh" => {
            unfused(result, &format!("UNLESS_NAN({name}, {arguments})"))
        }
        "fabs" => format!("ABSOLUTE({}, {arguments})", prim_name(result)),
        // None of these ends in a multiplication.
        "copysign" | "sqrt" | "fma" | "product_minus" | "product_from" => plain,
        _ if matches!(result, Prim::F32 | Prim::F64) => unfused(result, &plain),
        _ => plain,
    }
}

/// Both dialects overload C's maths functions for `float` and `double`.
fn c_name(method: &str) -> &str {
    match method {
        "abs" => "fabs",
        "exp_m1" => "expm1",
        "ln" => "log",
        "ln_gamma" => "lgamma",
        "ln_1p" => "log1p",
        "mul_add" => "fma",
        "near_gamma" => "tgamma",
        "near_hypot" => "hypot",
        "powf" => "pow",
        "round_ties_even" => "rint",
        same => same,
    }
}
