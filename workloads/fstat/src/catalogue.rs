//! Merges SFT files by detector, and sorts them by time.

use std::collections::BTreeMap;
use std::ops::Range;

use crc::{CRC_64_XZ, Crc};

use crate::recording::Recording;
use crate::{Ephemeris, Error, Result, SftFile};

static CRC: Crc<u64> = Crc::<u64>::new(&CRC_64_XZ);

/// All that a search reads.
#[derive(Debug)]
#[non_exhaustive]
pub struct Observation {
    /// The SFTs of every detector, in any order. They may be cut into bands.
    pub sfts: Vec<SftFile>,
    /// Where the Earth is.
    pub earth: Ephemeris,
    /// Where the Sun is.
    pub sun: Ephemeris,
}

impl Observation {
    /// Puts the files together. A [`Search`](crate::Search) checks that they fit each other.
    pub fn new(sfts: Vec<SftFile>, earth: Ephemeris, sun: Ephemeris) -> Self {
        Self { sfts, earth, sun }
    }

    /// Only the SFTs that start within these GPS times, as with LALSuite's `minStartTime` and
    /// `maxStartTime`.
    ///
    /// # Errors
    /// If none does.
    pub fn starting_in(self, times: Range<f64>) -> Result<Self> {
        let Range { start, end } = self.span()?;
        let sfts: Vec<_> = self.sfts.into_iter().filter_map(|it| it.starting_in(&times)).collect();
        if sfts.is_empty() {
            return Err(Error::Parameter(format!(
                "no SFT starts in the times that were asked for: the data run from GPS {start} to {end}"
            )));
        }
        Ok(Self { sfts, ..self })
    }

    /// The GPS times from the start of the first SFT to the end of the last.
    ///
    /// # Errors
    /// If there are no SFTs.
    pub fn span(&self) -> Result<Range<f64>> {
        let span = |file: &SftFile| {
            let starts = file.starts();
            starts[0].since(0.0)..starts[starts.len() - 1].since(0.0) + file.duration()
        };
        let whole =
            self.sfts.iter().map(span).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        whole.ok_or_else(no_files)
    }

    /// A checksum of the SFTs and of where the Earth and the Sun are at each, whatever the files' names
    /// and order. It is the same in every release.
    ///
    /// # Errors
    /// If an ephemeris lacks the time of an SFT.
    pub fn fingerprint(&self) -> Result<u64> {
        let mut sum = 0_u64;
        for file in &self.sfts {
            for (start, checksum) in file.starts().iter().zip(file.checksums()) {
                let mut digest = CRC.digest();
                digest.update(&checksum.to_le_bytes());
                for body in [&self.earth, &self.sun] {
                    // To 300 m, so that rounding does not tell.
                    let place = body.at(start.since(0.0) + file.duration() / 2.0)?.position;
                    let place = place.to_array().map(|it| (it * 1e6) as i64);
                    digest.update(place.map(i64::to_le_bytes).as_flattened());
                }
                sum = sum.wrapping_add(digest.finalize());
            }
        }
        Ok(sum)
    }
}

fn no_files() -> Error {
    Error::Parameter("there are no SFT files".into())
}

pub(crate) struct Catalogue<'a> {
    /// The GPS second from which times are counted, so that they keep their precision.
    pub epoch: f64,
    /// T.
    pub duration: f64,
    /// In order of their names.
    pub detectors: Vec<Recording<'a>>,
}

impl<'a> Catalogue<'a> {
    pub fn new(files: &'a [SftFile]) -> Result<Self> {
        let first = files.iter().min_by_key(|file| file.starts()[0]).ok_or_else(no_files)?;
        let epoch = f64::from(first.starts()[0].seconds);
        let duration = first.duration();
        let mut by_detector = BTreeMap::<_, Vec<_>>::new();
        for file in files {
            if file.duration() != duration {
                let own = file.duration();
                let other = first.name();
                let cause =
                    format!("its SFTs last {own} s, but those of {other} last {duration} s");
                return Err(file.blame(cause));
            }
            by_detector.entry(file.detector()).or_default().push(file);
        }
        let recordings = by_detector.into_values().map(|files| Recording::new(files, epoch));
        Ok(Self { epoch, duration, detectors: recordings.collect::<Result<_>>()? })
    }

    /// The starts of all SFTs.
    pub fn starts(&self) -> impl Iterator<Item = f64> {
        self.detectors.iter().flat_map(|detector| detector.starts.iter().copied())
    }

    /// When the last SFT ends.
    pub fn span(&self) -> f64 {
        self.starts().fold(0.0, f64::max) + self.duration
    }

    /// t_mid.
    pub fn middle(&self) -> f64 {
        self.starts().fold(f64::INFINITY, f64::min).midpoint(self.span())
    }
}
