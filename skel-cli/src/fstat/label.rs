//! What a heading calls a template's values, and in which units.

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::table::words;

/// A template's values. A table without a heading has them in this order, and has no orbit.
pub const NAMES: [&str; 14] = [
    "alpha", "delta", "freq", "f1dot", "f2dot", "f3dot", "f4dot", "f5dot", "f6dot", "asini",
    "period", "ecc", "argp", "tp",
];
/// Where in those each kind is.
pub const SKY: Range<usize> = 0..2;
pub const SPIN: Range<usize> = 2..9;
pub const ORBIT: Range<usize> = 9..14;

pub enum Label {
    /// An index into [`NAMES`], and whatever follows the name, as in `dec_rad` or `Freq [Hz]`.
    Value(usize, String),
    /// A row's number or name, or a result in a top list.
    Ignored,
    Unknown,
}

impl Label {
    pub fn parse(text: &str) -> Self {
        let words: Vec<_> = words(text).collect();
        let split = |len| Some(Self::Value(value(&words[..len].concat())?, words[len..].join(" ")));
        (1..=words.len().min(3)).rev().find_map(split).unwrap_or_else(|| {
            match words.first().map(|it| &**it) {
                Some("id" | "index" | "name" | "date" | "template" | "unnamed" | "skip") => {
                    Self::Ignored
                }
                Some(name) if name.starts_with("twof") || name.starts_with("2f") => Self::Ignored,
                _ => Self::Unknown,
            }
        })
    }
}

/// Where in [`NAMES`] the value is that goes by `name`.
pub fn value(name: &str) -> Option<usize> {
    let name = match name {
        "ra" | "rightascension" | "α" => "alpha",
        "dec" | "declination" | "δ" => "delta",
        "f" | "f0" | "frequency" => "freq",
        "f1" | "fdot" => "f1dot",
        "f2" | "fddot" => "f2dot",
        "orbitasini" => "asini",
        "orbitperiod" | "porb" => "period",
        "orbitecc" | "eccentricity" => "ecc",
        "orbitargp" => "argp",
        "orbittp" => "tp",
        name => name,
    };
    NAMES.iter().position(|known| *known == name)
}

/// Checks that `unit` is none, or is the one that `value` must have.
pub fn check_unit(value: usize, unit: &str) -> Result<()> {
    let order = value.saturating_sub(SPIN.start);
    // Without punctuation, `Hz/s^2` and `Hz s^-2` are spelled alike.
    let spellings = match NAMES[value] {
        "alpha" | "delta" | "argp" => "rad rads radian radians".into(),
        "freq" => "hz hertz 1s s1".into(),
        "asini" => "s ls lts lights".into(),
        "period" => "s".into(),
        "ecc" => "1".into(),
        "tp" => "s gps gpss".into(),
        _ => format!("hzs{order} hz{} s{next} 1s{next}", "s".repeat(order), next = order + 1),
    };
    let spelled = words(unit)
        .collect::<String>()
        .replace("seconds", "s")
        .replace("sec", "s")
        .replace('²', "2")
        .replace('³', "3");
    ensure!(
        spelled.is_empty() || spellings.split(' ').any(|known| known == spelled),
        "{} is in '{unit:.40}'; convert it to radians, Hz and seconds",
        NAMES[value]
    );
    Ok(())
}
