//! Finds the PTX that NVIDIA's assembler is known to turn into wrong code.

use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions of `ptx` are at risk.
pub fn pitfalls(ptx: &str) -> usize {
    let code: Vec<_> = ptx.lines().filter_map(Instruction::parse).collect();
    absolute_values(&code) + absolute_zeros(&code) + bits_of_flags(&code) + twin_sums(&code)
}

/// Registers and constants.
type Operands<'p> = FxHashSet<&'p str>;

struct Instruction<'p> {
    op: &'p str,
    result: &'p str,
    inputs: Vec<&'p str>,
}

impl<'p> Instruction<'p> {
    fn parse(line: &'p str) -> Option<Self> {
        let mut words = line.split([' ', '\t', ',', ';']).filter(|it| !it.is_empty());
        Some(Self { op: words.next()?, result: words.next()?, inputs: words.collect() })
    }

    fn is(&self, kinds: &[&str]) -> bool {
        kinds.iter().any(|kind| self.op.starts_with(kind))
    }

    fn reads(&self, operands: &Operands) -> bool {
        self.inputs.iter().any(|it| operands.contains(it))
    }
}

/// The `known` operands, and the result of each instruction that `extends` them.
fn spread<'p>(
    code: &[Instruction<'p>],
    mut known: Operands<'p>,
    extends: impl Fn(&Instruction, &Operands) -> bool,
) -> Operands<'p> {
    // A block may stand in the text before the one that leads to it.
    loop {
        let before = known.len();
        for instruction in code {
            if extends(instruction, &known) {
                known.insert(instruction.result);
            }
        }
        if known.len() == before {
            return known;
        }
    }
}

/// It takes an absolute value never to be negative, though that of the least integer is.
fn absolute_values(code: &[Instruction]) -> usize {
    code.iter().filter(|it| it.is(&["abs.s"])).count()
}

/// Absolute values of floats that may be the constant -0. It drops one if the operand is never below zero.
fn absolute_zeros(code: &[Instruction]) -> usize {
    let constants = Operands::from_iter(["0f80000000", "0d8000000000000000"]);
    let passes_on = ["mov.f", "selp.f", "min.f", "max.f", "mul.rn.f", "cvt.f64.f", "cvt.rn.f32.f"];
    let zeros = spread(code, constants, |it, zeros| it.is(&passes_on) && it.reads(zeros));
    code.iter().filter(|it| it.is(&["abs.f32", "abs.f64"]) && it.reads(&zeros)).count()
}

/// Integer operations on the bits of a float that was converted from a flag, which is 0 or 1. It may
/// use the flag instead, so that `f32::from(true).to_bits() as u64` is 1.
fn bits_of_flags(code: &[Instruction]) -> usize {
    let flags = spread(code, Operands::default(), |it, flags| match it.inputs[..] {
        ["0", "1", _] | ["1", "0", _] if it.is(&["selp."]) => true,
        [a, b] if it.is(&["or."]) => flags.contains(a) && flags.contains(b),
        _ => it.is(&["mov.", "selp.", "cvt.u", "cvt.s", "and.", "xor."]) && it.reads(flags),
    });
    let floats = spread(code, Operands::default(), |it, floats| {
        it.is(&["cvt.rn.f"]) && it.reads(&flags)
            || it.is(&["mov.", "selp.", "abs.f", "neg.f", "cvt."]) && it.reads(floats)
    });
    // The last suffix is the type of the inputs.
    let takes_integers = |it: &&Instruction| {
        it.op.rsplit_once('.').is_some_and(|(_, ty)| ty.starts_with(['s', 'u', 'b']))
            && !it.is(&["mov.", "selp.", "st.", "shfl."])
    };
    code.iter().filter(takes_integers).filter(|it| it.reads(&floats)).count()
}

/// Sums of one product and two constants that differ only in their upper 32 bits, of which it may
/// compute just the first. They come of `(n * 1025 + 1) as i32 as i64` beside the same with `- 1`.
fn twin_sums(code: &[Instruction]) -> usize {
    let (mut products, mut first_constants) = (FxHashMap::default(), FxHashMap::default());
    let mut twins = 0;
    for Instruction { op, result, inputs } in code {
        let (product, addend) = match (*op, &inputs[..]) {
            ("mul.lo.s64" | "mul.wide.s32" | "mul.wide.u32", &[a, b]) => {
                products.insert(*result, [a, b]);
                continue;
            }
            ("add.s64", &[a, addend]) => (products.get(a).copied(), addend),
            ("mad.lo.s64" | "mad.wide.s32" | "mad.wide.u32", &[a, b, addend]) => {
                (Some([a, b]), addend)
            }
            _ => continue,
        };
        if let (Some(product), Ok(constant)) = (product, addend.parse::<i64>()) {
            let first = *first_constants.entry((product, constant as u32)).or_insert(constant);
            twins += usize::from(first != constant);
        }
    }
    twins
}

#[cfg(test)]
mod tests {
    use super::pitfalls;

    const PRODUCT: &str = "\tmul.lo.s64 \t%rd2, %rd1, 4402341478400;
        \tadd.s64 \t%rd3, %rd2, -4294967296;";

    #[test]
    fn constants_that_differ_only_above_are_a_pitfall() {
        for twin in
            ["add.s64 %rd4, %rd2, 4294967296;", "mad.lo.s64 %rd4, %rd1, 4402341478400, 8589934592;"]
        {
            assert_eq!(pitfalls(&format!("{PRODUCT}\n{twin}")), 1, "{twin}");
        }
    }

    #[test]
    fn other_sums_are_not() {
        for sum in ["%rd2, -4294967296", "%rd2, 4294967297", "%rd1, 4294967296", "%rd2, %rd1"] {
            assert_eq!(pitfalls(&format!("{PRODUCT}\nadd.s64 %rd4, {sum};")), 0, "{sum}");
        }
    }

    #[test]
    fn an_absolute_value_is_a_pitfall_only_of_a_negative_zero() {
        for (zero, count) in [("0f80000000", 1), ("0f00000000", 0)] {
            let ptx =
                format!("abs.f32 %f4, %f3;\nmov.f32 %f3, %f2;\nselp.f32 %f2, %f1, {zero}, %p1;");
            assert_eq!(pitfalls(&ptx), count, "{zero}");
        }
    }

    #[test]
    fn only_the_bits_of_a_converted_flag_are_a_pitfall() {
        let count = |copy: &str, usage: &str| {
            pitfalls(&format!(
                "selp.u32 %r1, 1, 0, %p1;\n{copy}\ncvt.rn.f32.u32 %f1, %r2;\nmov.b32 %r3, %f1;\n{usage}"
            ))
        };
        assert_eq!(count("mov.u32 %r2, %r1;", "cvt.u64.u32 %rd1, %r3;"), 1);
        assert_eq!(count("or.b32 %r2, %r1, %r1;", "neg.s32 %r4, %r3;"), 1);
        assert_eq!(count("or.b32 %r2, %r1, %r9;", "cvt.u64.u32 %rd1, %r3;"), 0);
        assert_eq!(count("mov.u32 %r2, %r1;", "mul.rn.f32 %f2, %f1, %f1;"), 0);
    }
}
