//! Finds the PTX that NVIDIA's assembler is known to turn into wrong code.

use rustc_hash::FxHashMap;

/// How many instructions of `ptx` are at risk.
pub fn pitfalls(ptx: &str) -> usize {
    absolute_values(ptx) + twin_sums(ptx)
}

/// It takes an absolute value never to be negative, though that of the least integer is.
fn absolute_values(ptx: &str) -> usize {
    ptx.matches("abs.s").count()
}

/// Sums of one product and two constants that differ only in their upper 32 bits, of which it may
/// compute just the first. They come of `(n * 1025 + 1) as i32 as i64` beside the same with `- 1`.
fn twin_sums(ptx: &str) -> usize {
    let (mut products, mut first_constants) = (FxHashMap::default(), FxHashMap::default());
    let mut twins = 0;
    for line in ptx.lines() {
        let words: Vec<_> = line.split([' ', '\t', ',', ';']).filter(|it| !it.is_empty()).collect();
        let (product, addend) = match words[..] {
            ["mul.lo.s64" | "mul.wide.s32" | "mul.wide.u32", result, a, b] => {
                products.insert(result, [a, b]);
                continue;
            }
            ["add.s64", _, a, addend] => (products.get(a).copied(), addend),
            ["mad.lo.s64" | "mad.wide.s32" | "mad.wide.u32", _, a, b, addend] => {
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
}
