//! Numbers as spreadsheets show them.

use super::options::Decimal;
use crate::decimal::{self, is_digits};

impl Decimal {
    /// Parses a number, whose thousands may be grouped, or a fraction such as `1/9`.
    pub fn number(self, cell: &str) -> Option<f64> {
        let as_it_is = (self == Self::Point).then(|| decimal::parse(cell)).flatten();
        as_it_is.or_else(|| match cell.split_once('/') {
            Some((a, b)) => Some(self.plain(a)? / self.plain(b)?).filter(|ratio| ratio.is_finite()),
            None => self.plain(cell),
        })
    }

    fn plain(self, text: &str) -> Option<f64> {
        let [mark, other] = if self == Self::Point { ['.', ','] } else { [',', '.'] };
        let text = text.replace('\u{2212}', "-");
        let (whole, fraction) = text.split_once(mark).map_or((&*text, None), |(a, b)| (a, Some(b)));
        let groups: Vec<_> =
            whole.split(|c: char| [other, '\'', '’'].contains(&c) || c.is_whitespace()).collect();
        let lead = groups[0].trim_start_matches(['-', '+']);
        let is_grouped = is_digits(lead)
            && lead.len() <= 3
            && !lead.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3 && is_digits(group));
        // A comma at either end of a number separates it from the next.
        let is_stray = self == Self::Comma && (lead.is_empty() || fraction == Some(""));
        if is_stray || groups.len() > 1 && !is_grouped {
            return None;
        }
        decimal::parse(
            &(groups.concat() + &fraction.map(|it| format!(".{it}")).unwrap_or_default()),
        )
    }
}
