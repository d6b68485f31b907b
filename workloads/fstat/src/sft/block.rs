//! One block of an SFT file: a header, a comment and the bins.

use std::fmt::Display;
use std::io::Read;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use crc::{Algorithm, CRC_64_GO_ISO, Crc, Table};
use skel::Complex;

use super::Gps;

/// Bytes in a bin.
pub const BIN: usize = 8;
const HEADER: usize = 48;
/// Where the header holds the block's checksum.
const CHECKSUM: Range<usize> = 32..40;
/// The most bytes in a block: 37 kHz of an hour's transform.
const LARGEST: i64 = 1 << 30;
const DETECTORS: [&str; 15] =
    ["A1", "B1", "E1", "G1", "H1", "H2", "K1", "L1", "N1", "O1", "P1", "T1", "V1", "V2", "X1"];

static CRC: Crc<u64, Table<16>> =
    Crc::<u64, Table<16>>::new(&Algorithm { xorout: 0, ..CRC_64_GO_ISO });

/// Each block has its own byte order.
#[derive(Clone, Copy)]
pub enum Order {
    Little,
    Big,
}

impl Order {
    /// The `N` bytes at `offset`, least significant first.
    fn field<const N: usize>(self, bytes: &[u8], offset: usize) -> [u8; N] {
        let mut field = *bytes[offset..].first_chunk().expect("the field lies inside");
        if let Self::Big = self {
            field.reverse();
        }
        field
    }

    pub fn bins(self, bytes: &[u8]) -> impl Iterator<Item = Complex<f32>> {
        let part = move |bin, offset| f32::from_le_bytes(self.field(bin, offset));
        bytes.chunks_exact(BIN).map(move |bin| Complex::new(part(bin, 0), part(bin, 4)))
    }
}

/// What a block says of itself.
#[derive(Clone)]
pub struct Header {
    pub order: Order,
    pub start: Gps,
    pub duration: f64,
    pub bins: Range<usize>,
    pub detector: String,
    /// From the block's first byte to its first bin.
    pub data_offset: usize,
    pub checksum: u64,
    version: f64,
    window: u16,
}

impl Header {
    /// Reads the next block into `block` and checks it, or finds that `stream` has ended.
    pub fn read(stream: &mut impl Read, block: &mut Vec<u8>) -> Result<Option<Self>> {
        // The buffer grows as bytes arrive, never on the header's word.
        let mut fill = |block: &mut Vec<u8>, len: usize| {
            stream.by_ref().take((len - block.len()) as u64).read_to_end(block)
        };
        block.clear();
        if fill(block, HEADER)? == 0 {
            return Ok(None);
        }
        let header = Self::parse(block)?;
        let len = header.data_offset + BIN * header.bins.len();
        fill(block, len)?;
        ensure!(block.len() == len, "it is cut short, at {} of its {len} bytes", block.len());
        header.check_contents(block)?;
        Ok(Some(header))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let version = |order: Order| f64::from_le_bytes(order.field(bytes, 0));
        let reads_as = |wanted: &[f64]| {
            let fits = |&order: &Order| bytes.len() >= 8 && wanted.contains(&version(order));
            [Order::Little, Order::Big].into_iter().find(fits)
        };
        let order = match reads_as(&[2.0, 3.0]) {
            Some(order) if bytes.len() == HEADER => order,
            None if reads_as(&[1.0]).is_some() => bail!("it is of version 1, not 2 or 3"),
            None if bytes.starts_with(b"\x1f\x8b") => bail!("it is gzipped; unpack it first"),
            None if bytes.len() >= 8 => bail!("it does not start as an SFT of version 2 or 3 does"),
            _ => bail!("it is cut short, at {} of its header's {HEADER} bytes", bytes.len()),
        };

        let integer = |offset| i32::from_le_bytes(order.field(bytes, offset));
        let [seconds, nanoseconds, first, count, comment] = [8, 12, 24, 28, 44].map(integer);
        let duration = f64::from_le_bytes(order.field(bytes, 16));
        let len = HEADER as i64 + i64::from(comment) + BIN as i64 * i64::from(count);
        ensure!(
            (0..1_000_000_000).contains(&nanoseconds),
            "its start has {nanoseconds} nanoseconds, outside 0 to 999999999"
        );
        let is_positive = duration > 0.0 && duration.is_finite();
        ensure!(is_positive, "its duration is {duration:?} s, which is not a positive number");
        ensure!(first >= 0, "its first bin is {first}, which is negative");
        ensure!(count >= 1, "its bin count is {count}, which is not positive");
        ensure!(
            comment >= 0 && comment % 8 == 0,
            "its comment has {comment} bytes, which is not 0 or a positive multiple of 8"
        );
        let limit = LARGEST >> 30;
        ensure!(len <= LARGEST, "its header claims {len} bytes, and the limit is {limit} GiB");
        Ok(Self {
            order,
            start: Gps { seconds, nanoseconds: nanoseconds as u32 },
            duration,
            bins: first as usize..first as usize + count as usize,
            detector: bytes[40..42].escape_ascii().to_string(),
            data_offset: HEADER + comment as usize,
            checksum: u64::from_le_bytes(order.field(bytes, CHECKSUM.start)),
            version: version(order),
            window: u16::from_le_bytes(order.field(bytes, 42)),
        })
    }

    fn check_contents(&self, block: &[u8]) -> Result<()> {
        // First, since damage explains whatever else is wrong.
        ensure!(checksum(block) == self.checksum, "its checksum is wrong, so it is damaged");
        let detector = self.detector.as_str();
        ensure!(DETECTORS.contains(&detector), "its detector, '{detector}', is unknown");
        let comment = &block[HEADER..self.data_offset];
        ensure!(comment.is_empty() || comment.contains(&0), "its comment does not end in a NUL");
        let mut padding = comment.iter().skip_while(|&&byte| byte != 0);
        ensure!(padding.all(|&byte| byte == 0), "its comment has text after a NUL");
        match self.order.bins(&block[self.data_offset..]).position(|bin| !bin.is_finite()) {
            Some(at) => bail!("bin {} is not finite", self.bins.start + at),
            None => Ok(()),
        }
    }

    /// Checks that this block may come next after `before` in one file.
    pub fn check_follows(&self, before: &Self) -> Result<()> {
        fn same<T: PartialEq + Display>(what: &str, now: T, before: T) -> Result<()> {
            ensure!(now == before, "its {what} is {now}, but that of the block before is {before}");
            Ok(())
        }
        same("version", self.version, before.version)?;
        same("duration", self.duration, before.duration)?;
        same("first bin", self.bins.start, before.bins.start)?;
        same("bin count", self.bins.len(), before.bins.len())?;
        same("detector", &self.detector, &before.detector)?;
        same("window", self.window, before.window)?;
        let [now, before] = [self.start, before.start];
        ensure!(now > before, "it starts at GPS {now}, not after the block before, at {before}");
        Ok(())
    }
}

/// The CRC of `block`, as if the place for it held zeros.
fn checksum(block: &[u8]) -> u64 {
    let mut digest = CRC.digest();
    for piece in [&block[..CHECKSUM.start], &[0; 8], &block[CHECKSUM.end..]] {
        digest.update(piece);
    }
    digest.finalize()
}

/// Appends a block of version 3. A `detector` that is not two bytes long is written as unknown.
pub(crate) fn encode(
    detector: &str,
    start: Gps,
    duration: f64,
    first_bin: usize,
    bins: &[Complex<f32>],
    out: &mut Vec<u8>,
) {
    const RECTANGULAR: u16 = 1;
    // What does not fit becomes what the reader refuses.
    let integer = |value: usize| i32::try_from(value).unwrap_or(-1).to_le_bytes();
    let at = out.len();
    out.extend(3.0_f64.to_le_bytes());
    out.extend(start.seconds.to_le_bytes());
    out.extend(start.nanoseconds.to_le_bytes());
    out.extend(duration.to_le_bytes());
    out.extend(integer(first_bin));
    out.extend(integer(bins.len()));
    out.extend([0; 8]);
    out.extend(detector.as_bytes().try_into().unwrap_or(*b"??"));
    out.extend(RECTANGULAR.to_le_bytes());
    out.extend(integer(0));
    out.extend(bins.iter().flat_map(|bin| [bin.re, bin.im]).flat_map(f32::to_le_bytes));
    let block = &mut out[at..];
    let checksum = checksum(block);
    block[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
}
