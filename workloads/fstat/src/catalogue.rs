//! Merges SFT files by detector, and sorts them by time.

use std::collections::BTreeMap;
use std::ops::Range;

use skel::{Complex, Matrix};

use crate::site::Site;
use crate::{Ephemeris, Error, Gps, Result, SftFile};

/// All that a search reads.
#[derive(Debug)]
#[non_exhaustive]
pub struct Observation {
    /// The SFTs of every detector, in any order.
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
}

pub(crate) struct Catalogue<'a> {
    /// The GPS second from which times are counted, so that they keep their precision.
    pub epoch: f64,
    /// T.
    pub duration: f64,
    /// In order of their names.
    pub detectors: Vec<Recording<'a>>,
}

/// The SFTs of one detector.
pub(crate) struct Recording<'a> {
    pub site: &'static Site,
    /// Each t_s, from the epoch.
    pub starts: Vec<f64>,
    files: Vec<&'a SftFile>,
    /// The file and the block of each.
    origins: Vec<(usize, usize)>,
}

impl<'a> Catalogue<'a> {
    pub fn new(files: &'a [SftFile]) -> Result<Self> {
        let Some(first) = files.iter().min_by_key(|file| file.starts()[0]) else {
            return Err(Error::Parameter("there are no SFT files".into()));
        };
        let (epoch, duration) = (f64::from(first.starts()[0].seconds), first.duration());
        let mut by_detector = BTreeMap::<_, Vec<_>>::new();
        for file in files {
            if file.duration() != duration {
                let (own, other) = (file.duration(), first.name());
                let cause =
                    format!("its SFTs last {own} s, but those of {other} last {duration} s");
                return Err(blame(file, cause));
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

impl<'a> Recording<'a> {
    fn new(files: Vec<&'a SftFile>, epoch: f64) -> Result<Self> {
        let site = Site::named(files[0].detector()).map_err(|cause| blame(files[0], cause))?;
        let blocks = |n: usize| (0..files[n].starts().len()).map(move |block| (n, block));
        let start = |&(file, block): &(usize, usize)| files[file].starts()[block];
        let mut origins: Vec<_> = (0..files.len()).flat_map(blocks).collect();
        origins.sort_by_key(start);

        if origins.len() < 2 {
            let cause = format!("it has the only SFT of {}, and a search needs two", site.name);
            return Err(blame(files[0], cause));
        }
        if let Some([a, b]) = origins.windows(2).find(|pair| start(&pair[0]) == start(&pair[1])) {
            let (time, other) = (start(a), files[a.0].name());
            return Err(blame(files[b.0], format!("its SFT at GPS {time} is also in {other}")));
        }
        let since =
            |time: Gps| f64::from(time.seconds) - epoch + 1e-9 * f64::from(time.nanoseconds);
        Ok(Self { site, starts: origins.iter().map(start).map(since).collect(), files, origins })
    }

    /// X_s[k], with a row for each SFT.
    pub fn read(&self, bins: Range<usize>) -> Result<Matrix<Complex<f32>>> {
        let read = |file: &&SftFile| file.read(bins.clone());
        let files = self.files.iter().map(read).collect::<Result<Vec<_>>>()?;
        let row =
            |&(file, block): &(usize, usize)| &files[file][block * bins.len()..][..bins.len()];
        let rows: Vec<_> = self.origins.iter().map(row).collect();
        Ok(Matrix::from_vec([rows.len(), bins.len()], rows.concat())?)
    }

    /// An error about SFT `s`.
    pub fn blame(&self, s: usize, cause: &str) -> Error {
        let (file, block) = (self.files[self.origins[s].0], self.origins[s].1);
        blame(file, format!("its SFT at GPS {} {cause}", file.starts()[block]))
    }
}

fn blame(file: &SftFile, cause: String) -> Error {
    Error::File { name: file.name().into(), cause }
}
