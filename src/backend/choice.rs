//! Which backend a program gets.

use std::io::Write;
use std::sync::Once;

use skel_core::ty::Prim;
use skel_core::{Error, Result, error};
use skel_device::DeviceInfo;
use skel_gpu::KernelSet;
use skel_lang::Element;

use super::Backend;
use super::devices::Family;
use super::name::{DeviceName, Name, ProcessorName};
use crate::Cluster;

/// What [`Backend::auto`] does, with options.
///
/// ```
/// // On a GPU without `f64`, such as Apple's, this is the CPU.
/// let backend = skel::Backend::choose().computing::<f64>().open()?;
/// # Ok::<(), skel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Choice<'a> {
    name: Option<&'a str>,
    local_rank: usize,
    needs_f64: bool,
    kernels: KernelSet,
}

impl<'a> Choice<'a> {
    /// Takes the backend of this [name](Backend), whatever `SKEL_BACKEND` says.
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// For the `n`th of several processes on one machine. Unless the name has a device's number,
    /// they take the GPUs in turn, and share them only if there are too few.
    pub fn local_rank(self, n: usize) -> Self {
        Self { local_rank: n, ..self }
    }

    /// Passes over GPUs that cannot compute with `T`.
    pub fn computing<T: Element>(self) -> Self {
        Self { needs_f64: self.needs_f64 || T::TYPE.holds(Prim::F64), ..self }
    }

    /// The backend that is named, or else the first of a CUDA device, an OpenCL GPU and the CPU.
    ///
    /// If it passes over a GPU, it says why on standard error, once in a process.
    ///
    /// # Errors
    /// If the backend that is named is unknown or absent.
    pub fn open(self) -> Result<Backend> {
        let blame = |why: Error| Error::new(why.kind(), format_args!("SKEL_BACKEND: {why}"));
        match (self.name, std::env::var_os("SKEL_BACKEND").filter(|name| !name.is_empty())) {
            (Some(name), _) => self.open_named(name),
            (None, Some(name)) => self.open_named(&name.to_string_lossy()).map_err(blame),
            (None, None) => self.any_gpu().map_or_else(|| Backend::cpu(None), Ok),
        }
    }

    fn open_named(mut self, name: &str) -> Result<Backend> {
        if name.contains(',') {
            let members = name.split(',').map(|name| self.open_named(name));
            return Ok((*Cluster::new(members.collect::<Result<Vec<_>>>()?)?).clone());
        }
        let Name { processor, has_fast_math, kernels } = name.parse()?;
        self.kernels = kernels;
        let backend = match processor {
            ProcessorName::Cpu { threads } => Backend::cpu(threads),
            ProcessorName::Device(device) => self.device(device),
            ProcessorName::Gpus => self.every_gpu(),
            ProcessorName::Adaptive(Some(device)) => Backend::adaptive(Some(self.device(device)?)),
            ProcessorName::Adaptive(None) => Backend::adaptive(self.any_gpu()),
        }?;
        Ok(if has_fast_math { backend.with_fast_math() } else { backend })
    }

    fn device(self, DeviceName { family, ordinal }: DeviceName) -> Result<Backend> {
        if let Some(ordinal) = ordinal {
            return Backend::device(family, ordinal, self.kernels);
        }
        let mut reasons = Vec::new();
        match self.gpu_of(family, &mut reasons) {
            Some(backend) => Ok(backend).inspect(|backend| explain(&reasons, &backend.name)),
            // OpenCL's may be no GPU. Otherwise this fails, now or at its first `f64`, and says why.
            None => Backend::device(family, 0, self.kernels),
        }
    }

    /// A cluster of the GPUs of the first family that has any. Another family would list them again.
    fn every_gpu(self) -> Result<Backend> {
        let mut reasons = Vec::new();
        let members = Family::ALL.into_iter().find_map(|family| {
            reasons.extend(family.unlisted());
            let gpus = family.probe().ok()?.into_iter().filter(|it| it.is_gpu).enumerate();
            let opened = gpus.filter_map(|(n, info)| self.gpu((family, n), &info, &mut reasons));
            Some(opened.collect::<Vec<_>>()).filter(|members| !members.is_empty())
        });
        let backend =
            members.map_or_else(|| Backend::cpu(None), |it| Ok((*Cluster::new(it)?).clone()))?;
        explain(&reasons, &backend.to_string());
        Ok(backend)
    }

    fn any_gpu(self) -> Option<Backend> {
        let mut reasons = Vec::new();
        let found = Family::ALL.into_iter().find_map(|family| self.gpu_of(family, &mut reasons));
        explain(&reasons, found.as_ref().map_or("the CPU", |backend| &backend.name));
        found
    }

    /// The first GPU that will do, from this rank's own on. `reasons` gets why others did not.
    fn gpu_of(self, family: Family, reasons: &mut Vec<Error>) -> Option<Backend> {
        reasons.extend(family.unlisted());
        // GPUs are numbered first.
        let gpus: Vec<_> = family.probe().ok()?.into_iter().filter(|it| it.is_gpu).collect();
        let mut ordinals = (0..gpus.len()).map(|n| (self.local_rank % gpus.len() + n) % gpus.len());
        ordinals.find_map(|ordinal| self.gpu((family, ordinal), &gpus[ordinal], reasons))
    }

    fn gpu(
        self,
        (family, ordinal): (Family, usize),
        DeviceInfo { name, has_f64, .. }: &DeviceInfo,
        reasons: &mut Vec<Error>,
    ) -> Option<Backend> {
        let opened = match self.needs_f64 && !has_f64 {
            true => Err(error!(Unsupported, "it has no f64")),
            false => Backend::device(family, ordinal, self.kernels),
        };
        opened.map_err(|why| reasons.push(error!(Unavailable, "{name}: {why}"))).ok()
    }
}

/// A program that runs on the CPU beside an idle GPU must say so, whether or not it has a logger.
fn explain(reasons: &[Error], chosen: &str) {
    static SAID: Once = Once::new();
    if !reasons.is_empty() {
        let reasons = reasons.iter().map(Error::to_string).collect::<Vec<_>>().join("; ");
        let line = format!("warning: Skel uses {chosen}, and passed over a GPU. {reasons}\n");
        SAID.call_once(|| drop(std::io::stderr().write_all(line.as_bytes())));
    }
}
