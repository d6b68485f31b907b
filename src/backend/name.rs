//! A backend prints as the text that parses to it.

use std::fmt;
use std::str::FromStr;

use skel_core::{Error, Result, bail, error};
use skel_gpu::KernelSet;

use super::Backend;
use super::devices::Family;

/// More threads than this are a slip of the finger.
const MAX_THREADS: usize = 4096;
const FAST_MATH: &str = "+fast-math";
pub(super) const PORTABLE: &str = "+portable";

/// What a backend's name says.
pub(super) struct Name {
    pub processor: ProcessorName,
    pub has_fast_math: bool,
    pub kernels: KernelSet,
}

pub(super) enum ProcessorName {
    Cpu { threads: Option<usize> },
    Device(DeviceName),
    Gpus,
    Adaptive(Option<DeviceName>),
}

pub(super) struct DeviceName {
    pub family: Family,
    pub ordinal: Option<usize>,
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::choose().named(text).open()
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        let (plain, options) = name.split_at(name.find('+').unwrap_or(name.len()));
        if !options.replacen(FAST_MATH, "", 1).replacen(PORTABLE, "", 1).is_empty() {
            return Err(unknown(text));
        }
        let processor = match (plain.strip_prefix("adaptive:"), numbered(plain)) {
            (Some(name), _) => device(name).map(|device| ProcessorName::Adaptive(Some(device))),
            (_, Some(("gpus", None))) => Some(ProcessorName::Gpus),
            (_, Some(("adaptive", None))) => Some(ProcessorName::Adaptive(None)),
            (_, Some(("cpu", threads @ (None | Some(1..=MAX_THREADS))))) => {
                Some(ProcessorName::Cpu { threads })
            }
            (_, Some(("cpu", _))) => {
                bail!(InvalidArgument, "{text:?}: the CPU takes 1 to {MAX_THREADS} threads");
            }
            _ => device(plain).map(ProcessorName::Device),
        };
        Ok(Self {
            processor: processor.ok_or_else(|| unknown(text))?,
            has_fast_math: options.contains(FAST_MATH),
            kernels: if options.contains(PORTABLE) {
                KernelSet::Portable
            } else {
                KernelSet::Tuned
            },
        })
    }
}

fn device(name: &str) -> Option<DeviceName> {
    let (word, ordinal) = numbered(name)?;
    Some(DeviceName { family: Family::ALL.into_iter().find(|it| it.name() == word)?, ordinal })
}

/// The parts of `WORD` or `WORD:NUMBER`.
fn numbered(name: &str) -> Option<(&str, Option<usize>)> {
    match name.split_once(':') {
        Some((word, number)) => Some((word, Some(number.parse().ok()?))),
        None => Some((name, None)),
    }
}

fn unknown(text: &str) -> Error {
    let known =
        "cpu, cpu:THREADS, cuda, cuda:N, opencl, opencl:N, gpus, adaptive or adaptive:DEVICE";
    error!(
        InvalidArgument,
        "unknown backend {text:?}: expected {known}, and then perhaps {FAST_MATH} or {PORTABLE}"
    )
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(team) = &self.team {
            let members: Vec<_> = team.members_of(self).iter().map(Self::to_string).collect();
            return f.pad(&members.join(","));
        }
        let suffix = if self.options.has_fast_math { FAST_MATH } else { "" };
        f.pad(&format!("{}{suffix}", self.name))
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({})", self.description())
    }
}
