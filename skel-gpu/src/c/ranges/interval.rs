//! Arithmetic on ranges of integers.

use skel_core::ir::Operator;
use skel_core::ty::Prim;

/// The integers from `low` to `high`. There is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const FALSE: Self = Self::exactly(0);
    pub const TRUTH: Self = Self { low: 0, high: 1 };
    /// What an `i32` holds, and can negate.
    pub const NARROW: Self = Self { low: -(i32::MAX as i128), high: i32::MAX as i128 };

    pub const fn exactly(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// All that a `prim` can hold. A `bool` may be any byte, since fused stencils compute on
    /// whatever lies in their tile.
    pub fn of(prim: Prim) -> Self {
        let count = 1 << (8 * prim.size());
        let low = if matches!(prim, Prim::Int { signed: true, .. }) { -count / 2 } else { 0 };
        Self { low, high: low + count - 1 }
    }

    pub fn only(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn holds(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn magnitude(self) -> i128 {
        self.high.max(-self.low)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The part from `low` to `high`, if there is any.
    pub fn within(self, low: i128, high: i128) -> Option<Self> {
        Some(Self { low: self.low.max(low), high: self.high.min(high) })
            .filter(|it| it.low <= it.high)
    }

    /// What these integers become in a `prim`.
    pub fn wrapped(self, prim: Prim) -> Self {
        let all = Self::of(prim);
        let shift = (self.low - all.low) >> (8 * prim.size()) << (8 * prim.size());
        let moved = Self { low: self.low - shift, high: self.high - shift };
        if all.holds(moved) { moved } else { all }
    }

    /// Those that can stand in the relation `op` to one of `other`.
    pub fn such_that(self, op: Operator, other: Self) -> Option<Self> {
        let Self { low, high } = self;
        match op {
            Operator::Lt => self.within(low, other.high - 1),
            Operator::Le => self.within(low, other.high),
            Operator::Gt => self.within(other.low + 1, high),
            Operator::Ge => self.within(other.low, high),
            Operator::Eq => self.within(other.low, other.high),
            _ => {
                let is_excluded = |end| i128::from(other.only() == Some(end));
                self.within(low + is_excluded(low), high - is_excluded(high))
            }
        }
    }

    /// The results of `self op other` on a `prim`, before they wrap.
    pub fn apply(self, op: Operator, other: Self, prim: Prim) -> Option<Self> {
        use Operator::*;
        /// Leaves room to wrap a result.
        const LIMIT: u128 = 1 << 100;
        let (a, b) = (self, other);
        let corners = |each: fn(i128, i128) -> Option<i128>| {
            let corner =
                |x, y| each(x, y).filter(|it| it.unsigned_abs() < LIMIT).map(Self::exactly);
            let edge = |x| Some(corner(x, b.low)?.hull(corner(x, b.high)?));
            Some(edge(a.low)?.hull(edge(a.high)?))
        };
        let upto = |high| Some(Self { low: 0, high });
        let are_known = a.only().and(b.only()).is_some();
        let are_natural = a.low >= 0 && b.low >= 0;
        let is_shift = b.low >= 0 && b.high < 8 * prim.size() as i128;
        match op {
            Add => corners(i128::checked_add),
            Sub => corners(i128::checked_sub),
            Mul => corners(i128::checked_mul),
            Div if b.low > 0 => corners(i128::checked_div),
            Div if are_natural => upto(a.high),
            Rem if are_known && b.low > 0 => corners(i128::checked_rem),
            Rem => {
                let most = (b.magnitude() - 1).max(0);
                Some(Self { low: a.low.clamp(-most, 0), high: a.high.clamp(0, most) })
            }
            Shl if is_shift => corners(|x, by| x.checked_mul(1 << by)),
            Shr if is_shift => corners(|x, by| Some(x >> by)),
            And if are_known => corners(|x, y| Some(x & y)),
            Or if are_known => corners(|x, y| Some(x | y)),
            And => upto([a, b].iter().filter(|it| it.low >= 0).map(|it| it.high).min()?),
            Or | Xor if are_natural => upto((1 << (128 - (a.high | b.high).leading_zeros())) - 1),
            Div | Shl | Shr | Or | Xor => None,
            Eq | Ne | Lt | Le | Gt | Ge => {
                let can = |op| a.such_that(op, b).is_some();
                Some(Self { low: (!can(opposite(op)?)).into(), high: can(op).into() })
            }
        }
    }
}

/// The comparison that is true when `op` is false, if that is a comparison.
pub fn opposite(op: Operator) -> Option<Operator> {
    use Operator::*;
    [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)]
        .into_iter()
        .find_map(|(it, opposite)| (it == op).then_some(opposite))
}

/// The same comparison, for operands that have changed sides.
pub fn mirrored(op: Operator) -> Operator {
    match op {
        Operator::Lt => Operator::Gt,
        Operator::Le => Operator::Ge,
        Operator::Gt => Operator::Lt,
        Operator::Ge => Operator::Le,
        same => same,
    }
}

#[cfg(test)]
mod tests {
    use Operator::*;

    use super::*;

    /// `a op b` as the IR defines it for a byte, before it wraps.
    fn result(op: Operator, a: i128, b: i128) -> i128 {
        match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div => a.checked_div(b).unwrap_or(0),
            Rem => a.checked_rem(b).unwrap_or(0),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << (b & 7),
            Shr => a >> (b & 7),
            Eq => (a == b).into(),
            Ne => (a != b).into(),
            Lt => (a < b).into(),
            Le => (a <= b).into(),
            Gt => (a > b).into(),
            Ge => (a >= b).into(),
        }
    }

    #[test]
    fn a_range_holds_every_result_of_its_operands() {
        for signed in [false, true] {
            let prim = Prim::Int { signed, bytes: 1 };
            let cut = |it: i128| if signed { i128::from(it as i8) } else { i128::from(it as u8) };
            let ranges = [-128, -9, -2, -1, 0, 1, 2, 6, 15, 125, 253]
                .into_iter()
                .flat_map(|low| [0, 1, 2, 9].map(|more| Interval { low, high: low + more }))
                .filter(|&it| Interval::of(prim).holds(it));
            let pairs = ranges.clone().flat_map(|a| ranges.clone().map(move |b| (a, b)));
            for (a, b) in pairs {
                for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge]
                {
                    let Some(range) = a.apply(op, b, prim) else { continue };
                    for x in a.low..=a.high {
                        for y in b.low..=b.high {
                            let exact = result(op, x, y);
                            assert!(range.holds(Interval::exactly(exact)), "{a:?} {op:?} {b:?}");
                            assert!(range.wrapped(prim).holds(Interval::exactly(cut(exact))));
                        }
                    }
                }
            }
        }
    }
}
