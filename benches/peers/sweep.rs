//! Cases whose names differ in one number make a curve: `sum 2^20`, `convolve 5x5`, `.., tiling 4`.

#[derive(Clone, Copy, PartialEq)]
pub enum Sweep {
    Tiling,
    Size,
    Filter,
}

/// Where a case lies on a curve.
pub struct Point {
    pub sweep: Sweep,
    /// The case's name without the number.
    pub curve: String,
    pub at: usize,
}

impl Point {
    pub fn of(case: &str) -> Option<Self> {
        if let Some((curve, factor)) = case.split_once(", tiling ") {
            return Some(Self {
                sweep: Sweep::Tiling,
                curve: curve.into(),
                at: factor.parse().ok()?,
            });
        }
        case.split([' ', ',']).find_map(|word| {
            let (sweep, at) = match (word.strip_prefix("2^"), word.split_once('x')) {
                (Some(power), _) => (Sweep::Size, 1_usize.checked_shl(power.parse().ok()?)?),
                (_, Some((rows, columns))) if rows == columns => {
                    (Sweep::Filter, rows.parse().ok()?)
                }
                _ => return None,
            };
            Some(Self { sweep, curve: case.replacen(&format!(" {word}"), "", 1), at })
        })
    }

    /// The number of items, if that is what the name gives.
    pub fn items(self) -> Option<usize> {
        (self.sweep == Sweep::Size).then_some(self.at)
    }
}
