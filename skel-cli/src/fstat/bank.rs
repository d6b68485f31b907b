//! The templates of a run, numbered in the order that is cheapest to compute.
//!
//! Checkpoints hold those numbers, so the order is part of their format.

use std::iter;

use anyhow::{Context, Result, ensure};
use crc::{CRC_64_XZ, Crc};
use skel_fstat::{Band, Grid, Observation, Orbit, Sky, Template};

use super::label::{NAMES, ORBIT, SKY, SPIN};
use super::sky::AllSky;
use super::steps::{MOST_TEMPLATES, Steps};

/// Each of [`NAMES`].
pub type Values = [f64; NAMES.len()];
/// With its line, if it is from a file.
pub type Row = (Option<usize>, Values);

/// What varies.
enum Axis {
    Rows(usize),
    /// One of [`NAMES`].
    Value(usize, Steps),
    AllSky(AllSky),
}

impl Axis {
    fn len(&self) -> usize {
        match self {
            Self::Rows(len) => *len,
            Self::Value(_, steps) => steps.len(),
            Self::AllSky(grid) => grid.len(),
        }
    }

    fn is_spindown(&self) -> bool {
        matches!(self, Self::Value(value, _) if SPIN.contains(value))
    }
}

/// Each of some rows, with each value of some ranges. Those that share a resampling are adjacent.
pub struct Bank {
    rows: Vec<Row>,
    /// The fastest first.
    axes: Vec<Axis>,
    pub ref_time: f64,
}

impl Bank {
    /// `ranges` and `all_sky` replace the rows' values.
    pub fn new(
        mut rows: Vec<Row>,
        ranges: impl IntoIterator<Item = (usize, Steps)>,
        all_sky: Option<AllSky>,
        ref_time: f64,
    ) -> Result<Self> {
        let ranges = ranges.into_iter().map(|(value, steps)| Axis::Value(value, steps));
        let (mut axes, others): (Vec<_>, Vec<_>) = ranges.partition(Axis::is_spindown);
        axes.extend(
            iter::once(Axis::Rows(rows.len())).chain(others).chain(all_sky.map(Axis::AllSky)),
        );
        let len: f64 = axes.iter().map(|axis| axis.len() as f64).product();
        ensure!(
            len <= MOST_TEMPLATES as f64,
            "the search has {len} templates, and the limit is {MOST_TEMPLATES}"
        );
        rows.sort_by(|(_, a), (_, b)| {
            let mut orders = SKY.chain(ORBIT).map(|value| a[value].total_cmp(&b[value]));
            orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        let bank = Self { rows, axes, ref_time };
        for number in bank.corners() {
            let (line, values) = bank.row(number);
            let checked = template(&values, ref_time);
            if let Some(line) = line {
                checked.with_context(|| format!("line {line}"))?
            } else {
                checked?
            };
        }
        Ok(bank)
    }

    /// Whether a search was asked for, even if it has one template.
    pub fn is_search(&self) -> bool {
        let is_range =
            |axis: &Axis| matches!(axis, Axis::Value(_, Steps::Range { .. }) | Axis::AllSky(_));
        self.line(0).is_some() || self.axes.iter().any(is_range)
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(Axis::len).product()
    }

    pub fn get(&self, number: usize) -> Template {
        template(&self.row(number).1, self.ref_time)
            .expect("it lies between corners that are valid")
    }

    /// The line of the table that a template is from.
    pub fn line(&self, number: usize) -> Option<usize> {
        self.row(number).0
    }

    /// Every row, at both ends of every range. No other template is further out in any value, or needs
    /// a wider band for any Doppler shift.
    pub fn corners(&self) -> impl Iterator<Item = usize> {
        self.with_ends_of(|axis| !matches!(axis, Axis::Rows(_)))
    }

    /// The band that holds every template.
    pub fn band(&self, grid: Grid, data: &Observation) -> Result<Band> {
        Ok(Band::covering(self.corners().map(|number| self.get(number)), grid, data)?)
    }

    /// Every sky position and orbit, at both ends of each range of spindowns. If these fit a band, all do.
    pub fn edges(&self) -> impl Iterator<Item = usize> {
        self.with_ends_of(Axis::is_spindown)
    }

    /// Those of [`NAMES`] that a top list has beside the frequency: at least two derivatives, and the
    /// orbit if there is one.
    pub fn listed(&self) -> Vec<usize> {
        let is_used = |value: usize| self.corners().any(|number| self.row(number).1[value] != 0.0);
        let highest = SPIN.skip(3).rfind(|&value| is_used(value)).unwrap_or(SPIN.start + 2);
        let orbit = is_used(ORBIT.start).then_some(ORBIT);
        SKY.chain(SPIN.start + 1..=highest).chain(orbit.into_iter().flatten()).collect()
    }

    /// A checksum of all its templates, in their order.
    pub fn fingerprint(&self) -> u64 {
        let crc = Crc::<u64>::new(&CRC_64_XZ);
        let mut digest = crc.digest();
        let mut add =
            |numbers: &[f64]| numbers.iter().for_each(|it| digest.update(&it.to_le_bytes()));
        add(&[self.ref_time]);
        self.rows.iter().for_each(|(_, values)| add(values));
        for axis in &self.axes {
            match *axis {
                Axis::Rows(len) => add(&[len as f64]),
                Axis::Value(value, Steps::One(it)) => add(&[value as f64, it]),
                Axis::Value(value, Steps::Range { from, step, len }) => {
                    add(&[value as f64, from, step, len as f64])
                }
                Axis::AllSky(ref grid) => add(&[grid.step]),
            }
        }
        digest.finalize()
    }

    fn row(&self, number: usize) -> Row {
        let inner: usize =
            self.axes.iter().take_while(|it| it.is_spindown()).map(Axis::len).product();
        let (line, mut values) = self.rows[number / inner % self.rows.len()];
        let mut rest = number;
        for axis in &self.axes {
            let index = rest % axis.len();
            rest /= axis.len();
            match axis {
                Axis::Rows(_) => {}
                Axis::Value(value, steps) => values[*value] = steps.get(index),
                Axis::AllSky(grid) => Sky { alpha: values[0], delta: values[1] } = grid.get(index),
            }
        }
        (line, values)
    }

    /// The numbers of all templates, but for those inside the `chosen` axes.
    fn with_ends_of(&self, chosen: fn(&Axis) -> bool) -> impl Iterator<Item = usize> {
        let kept = move |axis: &Axis| if chosen(axis) { axis.len().min(2) } else { axis.len() };
        (0..self.axes.iter().map(kept).product()).map(move |mut rest: usize| {
            let (mut number, mut stride) = (0, 1);
            for axis in &self.axes {
                number +=
                    stride * (rest % kept(axis)) * if chosen(axis) { axis.len() - 1 } else { 1 };
                rest /= kept(axis);
                stride *= axis.len();
            }
            number
        })
    }
}

/// As in LALSuite, there is no orbit if its size is zero.
pub fn template(values: &Values, ref_time: f64) -> Result<Template> {
    let [alpha, delta, spin @ .., asini, period, ecc, argp, tp] = *values;
    // The library takes any angle, but a user's beyond a turn or so is in degrees or hours.
    for (name, angle) in [("alpha", alpha), ("argp", argp)] {
        ensure!(angle.abs() < 7.0, "{name} is {angle}, but in radians it lies between 0 and 2π");
    }
    let isolated = Template::new(Sky { alpha, delta }, ref_time, &spin)?;
    Ok(if asini == 0.0 {
        isolated
    } else {
        isolated.with_orbit(Orbit { asini, period, ecc, argp, tp })?
    })
}

/// What [`template`] takes.
pub fn values(Template { sky, spin, orbit, .. }: &Template) -> Values {
    let mut values = Values::default();
    values[SKY].copy_from_slice(&[sky.alpha, sky.delta]);
    values[SPIN].copy_from_slice(spin);
    if let Some(Orbit { asini, period, ecc, argp, tp }) = *orbit {
        values[ORBIT].copy_from_slice(&[asini, period, ecc, argp, tp]);
    }
    values
}

/// One of [`NAMES`], as messages and tables write it.
pub fn spell(value: usize, values: &Values) -> String {
    if SPIN.contains(&value) { format!("{:e}", values[value]) } else { values[value].to_string() }
}

/// A template's sky position, those of its spindowns that are not zero, and its orbit.
pub fn describe(template: &Template) -> String {
    let values = values(template);
    let spindowns = SPIN.skip(1).filter(|&value| values[value] != 0.0);
    let shown = SKY.chain(spindowns).chain(ORBIT.filter(|_| template.orbit.is_some()));
    shown
        .map(|value| format!("{} {}", NAMES[value], spell(value, &values)))
        .collect::<Vec<_>>()
        .join(", ")
}
