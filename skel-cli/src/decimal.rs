//! Floats as C and Fortran print them.

/// Parses `-1.5`, `2e-3`, `2D-3`, `0.2-102`, `inf` or `nan`. Digits that overflow are no number.
pub fn parse(text: &str) -> Option<f64> {
    let value: f64 = text.parse().ok().or_else(|| with_plain_exponent(text)?.parse().ok())?;
    (value.is_finite() || !text.contains(|c: char| c.is_ascii_digit())).then_some(value)
}

/// Whether `text` is one digit or more, and nothing else.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

/// Fortran marks a double's exponent with `D`, and drops the letter to fit a third digit.
fn with_plain_exponent(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once(['d', 'D']).or_else(|| {
        let (mantissa, exponent) = text.split_at(text.rfind(['+', '-'])?);
        (mantissa.contains('.') && exponent.len() == 4).then_some((mantissa, exponent))
    })?;
    Some(format!("{mantissa}e{exponent}"))
}
