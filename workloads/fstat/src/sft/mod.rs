//! Files of short Fourier transforms (SFTs).

mod block;
mod gps;

use std::fmt;
use std::fs::{File, Metadata};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, ensure};
use skel::Complex;

pub(crate) use self::block::encode;
use self::block::{BIN, Header, Order};
pub use self::gps::Gps;
use crate::{Error, Result};

/// The most bytes that are kept of a stream that cannot be read twice.
const LARGEST_PIPE: u64 = 4 << 30;

/// A checked SFT file of version 2 or 3: transforms of one detector's strain, in time order.
///
/// Only an index stays in memory, so the file may be of any size. A block may have up to 1 GiB.
/// A pipe cannot be read twice, so it is held whole, up to 4 GiB.
pub struct SftFile {
    name: String,
    store: Store,
    index: Index,
}

impl SftFile {
    /// Reads the whole file once, to check and index it.
    ///
    /// # Errors
    /// [`Error::File`], which names the first block that is damaged or breaks the format's rules.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let (store, index) = Store::open(path.as_ref()).map_err(|why| Error::file(&name, why))?;
        Ok(Self { name, store, index })
    }

    /// Like [`open`](Self::open), for a file that is in memory. Errors call it `name`.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let index = Index::scan(&*bytes, None).map_err(|why| Error::file(name, why))?;
        Ok(Self { name: name.into(), store: Store::Memory(bytes), index })
    }

    /// Its path, or the name given with its bytes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The detector's two-character name, such as `H1`.
    pub fn detector(&self) -> &str {
        &self.index.common.detector
    }

    /// The seconds that each transform covers.
    pub fn duration(&self) -> f64 {
        self.index.common.duration
    }

    /// The bins that each transform has. Bin `k` lies at `k / duration` Hz.
    pub fn bins(&self) -> Range<usize> {
        self.index.common.bins.clone()
    }

    /// When each transform starts. There is at least one, and they increase.
    pub fn starts(&self) -> &[Gps] {
        &self.index.starts
    }

    /// Those `bins` of every transform, one transform after another.
    ///
    /// # Errors
    /// [`Error::File`] if the file lacks some of `bins`, or has changed since it was opened.
    pub fn read(&self, bins: Range<usize>) -> Result<Vec<Complex<f32>>> {
        let held = self.bins();
        if bins.start < held.start || bins.end > held.end {
            return Err(self.blame(self.misfit(bins)));
        }
        let read = || -> io::Result<_> {
            let mut stream = self.store.stream()?;
            let mut bytes = vec![0; BIN * bins.len()];
            let mut values = Vec::new();
            values.try_reserve_exact(bins.len() * self.starts().len())?;
            for &Block { offset, order, .. } in &self.index.blocks {
                stream.seek(SeekFrom::Start(offset + (BIN * (bins.start - held.start)) as u64))?;
                stream.read_exact(&mut bytes)?;
                values.extend(order.bins(&bytes));
            }
            Ok(values)
        };
        read().map_err(|why| self.blame(why))
    }

    /// Writes the file's bytes, as to keep a simulated one.
    ///
    /// # Errors
    /// If `out` fails, or the file has changed since it was opened.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        io::copy(&mut self.store.stream()?, &mut out).map(drop)
    }

    /// Only the transforms that start within `times`, if there are any.
    pub(crate) fn starting_in(mut self, times: &Range<f64>) -> Option<Self> {
        let Index { starts, blocks, .. } = &mut self.index;
        let [first, end] =
            [times.start, times.end].map(|time| starts.partition_point(|it| it.since(time) < 0.0));
        *starts = starts.get(first..end)?.to_vec();
        *blocks = blocks[first..end].to_vec();
        (first < end).then_some(self)
    }

    /// The checksum of each transform.
    pub(crate) fn checksums(&self) -> impl Iterator<Item = u64> {
        self.index.blocks.iter().map(|block| block.checksum)
    }

    /// An error about this file.
    pub(crate) fn blame(&self, cause: impl fmt::Display) -> Error {
        Error::file(&self.name, cause)
    }

    /// Says that it does not hold all of `bins`.
    pub(crate) fn misfit(&self, bins: Range<usize>) -> String {
        let [held, wanted] = [self.bins(), bins].map(|bins| {
            let [low, high] =
                [bins.start, bins.end.saturating_sub(1)].map(|bin| bin as f64 / self.duration());
            format!("{low:.6} to {high:.6} Hz")
        });
        format!("it holds {held}, but the band with its margins is {wanted}")
    }
}

impl fmt::Debug for SftFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SftFile").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Where a file's bytes are.
enum Store {
    /// Opened anew for each read, since a search may have more files than a process may keep open.
    Disk(PathBuf, Stamp),
    Memory(Vec<u8>),
}

/// A file's length and the time of its last change.
type Stamp = (u64, Option<SystemTime>);

fn stamp(found: &Metadata) -> Stamp {
    (found.len(), found.modified().ok())
}

trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

impl Store {
    fn open(path: &Path) -> anyhow::Result<(Self, Index)> {
        let file = File::open(path)?;
        let found = file.metadata()?;
        ensure!(!found.is_dir(), "it is a folder");
        let mut kept = (!found.is_file()).then(Vec::new);
        let index = Index::scan(BufReader::new(file), kept.as_mut())?;
        let store = match kept {
            Some(bytes) => Self::Memory(bytes),
            None => Self::Disk(path::absolute(path)?, stamp(&found)),
        };
        Ok((store, index))
    }

    fn stream(&self) -> io::Result<Box<dyn Stream + '_>> {
        match self {
            Self::Memory(bytes) => Ok(Box::new(Cursor::new(bytes))),
            Self::Disk(path, checked) => {
                let file = File::open(path)?;
                if stamp(&file.metadata()?) != *checked {
                    return Err(io::Error::other("it has changed since it was checked"));
                }
                Ok(Box::new(file))
            }
        }
    }
}

/// What is remembered of a file's blocks.
struct Index {
    /// One block's header, for what they all share.
    common: Header,
    starts: Vec<Gps>,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    /// Where in the file its bins are, and how they are stored.
    offset: u64,
    order: Order,
    checksum: u64,
}

impl Index {
    /// Checks every block of `stream`, and copies them to `kept`.
    fn scan(mut stream: impl Read, mut kept: Option<&mut Vec<u8>>) -> anyhow::Result<Self> {
        let mut starts = Vec::new();
        let mut blocks = Vec::new();
        let mut last = None;
        let mut block = Vec::new();
        let mut offset = 0;
        for number in 1_u64.. {
            let placed = || format!("block {number}");
            let Some(header) = Header::read(&mut stream, &mut block).with_context(placed)? else {
                break;
            };
            if let Some(before) = &last {
                header.check_follows(before).with_context(placed)?;
            }
            starts.push(header.start);
            let Header { order, checksum, .. } = header;
            blocks.push(Block { offset: offset + header.data_offset as u64, order, checksum });
            offset += block.len() as u64;
            last = Some(header);
            if let Some(kept) = &mut kept {
                let limit = LARGEST_PIPE >> 30;
                ensure!(
                    offset <= LARGEST_PIPE,
                    "a pipe may hold {limit} GiB; save this one to a file"
                );
                kept.extend(&block);
            }
        }
        Ok(Self { common: last.context("it is empty")?, starts, blocks })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_encoded_reads_back() {
        let bins = [Complex::new(1.0, -2.0), Complex::new(3e-23, 4.5)];
        let starts = [7, 9].map(|seconds| Gps { seconds, nanoseconds: 25 });
        let mut bytes = Vec::new();
        starts.iter().for_each(|&start| encode("V1", start, 1.5, 40, &bins, &mut bytes));
        let file = SftFile::from_bytes("own", bytes).unwrap();
        assert_eq!((file.detector(), file.duration(), file.starts()), ("V1", 1.5, &starts[..]));
        assert_eq!(file.read(40..42).unwrap(), bins.repeat(2));
    }
}
