//! Tables of where the Earth or the Sun is.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use flate2::read::MultiGzDecoder;
use glam::DVec3;

use crate::{Error, Result};

/// The most bytes in a table. Forty years of the Earth at steps of two hours take 40 MB.
const LARGEST: u64 = 256 << 20;
/// How many seconds a record may lie from its place in the even spacing.
const SLACK: f64 = 1e-3;
/// A record's vectors, and bounds on their parts at 10 to 50 times the Earth's. These catch other
/// units, and a last number that has lost its exponent.
const BOUNDS: [(&str, f64); 3] = [("position", 5e3), ("velocity", 1e-3), ("acceleration", 1e-9)];

/// A GPS time, then the position, velocity and acceleration.
type Record = [f64; 10];

/// Where a body is, in light-seconds from the solar system's barycentre, on J2000 equatorial axes.
pub(crate) struct Motion {
    pub position: DVec3,
    pub velocity: DVec3,
}

/// The path of the Earth or the Sun, from a table in LALSuite's format.
///
/// The text may be gzipped, and may have up to 256 MiB, both before and after unpacking.
#[derive(Clone)]
pub struct Ephemeris {
    name: String,
    step: f64,
    /// At least one, `step` seconds apart.
    records: Vec<Record>,
}

impl Ephemeris {
    /// Reads a table.
    ///
    /// # Errors
    /// [`Error::File`], which names the line, if the records are not as many or as far apart as
    /// the header says, or hold anything but plausible numbers.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let bytes = File::open(path).and_then(read_all).map_err(|why| Error::file(&name, why))?;
        Self::from_bytes(&name, &bytes)
    }

    /// Like [`open`](Self::open), for a file that is in memory. Errors call it `name`.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = if bytes.starts_with(b"\x1f\x8b") {
            read_all(MultiGzDecoder::new(bytes)).context("cannot unpack it")
        } else {
            read_all(bytes).map_err(Into::into)
        };
        let table = text.and_then(|text| parse(&encoding_rs::UTF_8.decode(&text).0));
        let (step, records) = table.map_err(|why| Error::file(name, why))?;
        Ok(Self::from_records(name, step, records))
    }

    /// Takes at least one record, each `step` seconds after the last.
    pub(crate) fn from_records(name: &str, step: f64, records: Vec<Record>) -> Self {
        assert!(!records.is_empty());
        Self { name: name.into(), step, records }
    }

    /// Its path, or the name given with its bytes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes a table that reads back exactly, as to keep a simulated one.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "{} {} {}", self.records[0][0], self.step, self.records.len())?;
        for [time, vectors @ ..] in &self.records {
            writeln!(out, "{time} {}", vectors.map(|part| format!("{part:e}")).join(" "))?;
        }
        Ok(())
    }

    /// Checks that each table is of its own body, since one format serves both.
    pub(crate) fn check_bodies(earth: &Self, sun: &Self) -> Result<()> {
        for (table, body, orbit) in [(earth, "Earth", 480.0..520.0), (sun, "Sun", 0.0..10.0)] {
            let distance = DVec3::from_slice(&table.records[0][1..]).length();
            if !orbit.contains(&distance) {
                let place = format!("{distance:.1} light-seconds from the barycentre");
                let cause = format!("it is not the {body}'s: it starts {place}");
                return Err(Error::file(&table.name, cause));
            }
        }
        Ok(())
    }

    /// Extrapolates from the nearest record, which must be within half a step.
    pub(crate) fn at(&self, gps: f64) -> Result<Motion> {
        let last = self.records.len() - 1;
        let from = self.records[0][0] - self.step / 2.0;
        let to = self.records[last][0] + self.step / 2.0;
        if !(from..=to).contains(&gps) {
            let cause = format!("it covers GPS {from} to {to}, but {gps} is needed");
            return Err(Error::file(&self.name, cause));
        }
        let [time, vectors @ ..] = self.records[(((gps - from) / self.step) as usize).min(last)];
        let d = gps - time;
        let [p, v, g] = [0, 3, 6].map(|at| DVec3::from_slice(&vectors[at..]));
        Ok(Motion { position: p + v * d + g * d * d / 2.0, velocity: v + g * d })
    }
}

impl fmt::Debug for Ephemeris {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Ephemeris").field("name", &self.name).finish_non_exhaustive()
    }
}

fn read_all(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if stream.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", LARGEST >> 20)));
    }
    Ok(bytes)
}

/// The step and the records.
fn parse(text: &str) -> anyhow::Result<(f64, Vec<Record>)> {
    ensure!(!text.contains('\0'), "it is not text");
    let mut numbers = numbers(text);
    let mut header = || numbers.next().context("it lacks the header: start, step and count")?;
    let (_, (step_line, step), (count_line, count)) = (header()?, header()?, header()?);
    ensure!(step > 0.0, "line {step_line}: the step, {step} s, is not positive");
    let is_count = count >= 1.0 && count.fract() == 0.0;
    ensure!(is_count, "line {count_line}: {count:?} is no count of records");

    let mut records: Vec<Record> = Vec::new();
    let mut record = Record::default();
    let mut column = 0;
    for number in numbers {
        let (line, value) = number?;
        let done = records.len() as f64;
        ensure!(done < count, "line {line}: there is more than the header's {count} records");
        if column == 0 {
            let due = records.first().map_or(value, |first| first[0] + done * step);
            let is_due = (value - due).abs() <= SLACK;
            ensure!(is_due, "line {line}: a record for GPS {due} is due, but this is {value}");
        } else {
            let (vector, bound) = BOUNDS[(column - 1) / 3];
            ensure!(
                value.abs() <= bound,
                "line {line}: {value:?} is too large for the {vector}, in light-seconds and seconds"
            );
        }
        record[column] = value;
        column = (column + 1) % record.len();
        records.extend((column == 0).then_some(record));
    }
    let found = records.len();
    ensure!(found as f64 == count, "it is cut short, at {found} of its {count} records");
    Ok((step, records))
}

/// Every number outside comments, with its line. Older files wrap a record over four lines.
fn numbers(text: &str) -> impl Iterator<Item = anyhow::Result<(usize, f64)>> {
    // A lone carriage return also ends a comment.
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    lines.flat_map(|(text, line)| {
        let bare = text.split_once('#').map_or(text, |(bare, _)| bare);
        bare.split_whitespace().map(move |word| match word.parse::<f64>() {
            Ok(value) if value.is_finite() => Ok((line, value)),
            _ => bail!("line {line}: '{word:.40}' is not a finite number"),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_record_is_extrapolated() {
        let record = |time, x| [time, x, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 4.0];
        let table =
            Ephemeris::from_records("own", 10.0, vec![record(100.0, 1.0), record(110.0, 7.0)]);
        for (gps, x, d) in
            [(95.0, 1.0, -5.0), (104.0, 1.0, 4.0), (106.0, 7.0, -4.0), (115.0, 7.0, 5.0)]
        {
            let Motion { position, velocity } = table.at(gps).unwrap();
            assert_eq!(position, DVec3::new(x, 2.0 * d, 2.0 * d * d));
            assert_eq!(velocity, DVec3::new(0.0, 2.0, 4.0 * d));
        }
        for gps in [94.9, 115.1, f64::NAN] {
            let expected = format!("own: it covers GPS 95 to 115, but {gps} is needed");
            assert_eq!(table.at(gps).err().unwrap().to_string(), expected);
        }
    }
}
