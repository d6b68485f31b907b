//! NVRTC, the compiler.
//!
//! It is bound here because cudarc takes the first NVRTC on the loader's path, which may be neither
//! the one that the user named nor one that suits the driver.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use libloading::Library;
use skel_core::{Result, bail, error};

use crate::locate;

/// The kernels rely on threads of a warp making progress independently, which came with Volta.
const OLDEST_ARCHITECTURE: c_int = 70;

/// NVRTC 13 compiles for nothing older.
const TURING: c_int = 75;
const HOPPER: c_int = 90;

/// Before 11.7 the kernels do not compile, and no driver that we take is older than this.
const OLDEST_NVRTC: c_int = 12;

const OPTIONS: [&CStr; 5] =
    [c"--std=c++17", c"--fmad=false", c"--prec-div=true", c"--prec-sqrt=true", c"--ftz=false"];

type Program = *mut c_void;
type Strings = *const *const c_char;
type Status = c_int;

/// The two calls that read one of a program's outputs.
struct Output {
    size: unsafe extern "C" fn(Program, *mut usize) -> Status,
    read: unsafe extern "C" fn(Program, *mut u8) -> Status,
}

/// A loaded NVRTC.
struct Nvrtc {
    major: c_int,
    minor: c_int,
    architectures: Vec<c_int>,
    create: unsafe extern "C" fn(
        *mut Program,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> Status,
    compile: unsafe extern "C" fn(Program, c_int, Strings) -> Status,
    destroy: unsafe extern "C" fn(*mut Program) -> Status,
    describe: unsafe extern "C" fn(Status) -> *const c_char,
    log: Output,
    cubin: Output,
    ptx: Output,
}

impl Nvrtc {
    /// What `suits` makes of the first installed NVRTC that it takes, or else why the first one found does not.
    fn find<R>(suits: impl Fn(Arc<Self>) -> Result<R>) -> Result<R> {
        let (files, places) = locate::nvrtc();
        let mut objection = None;
        for file in files {
            let verdict = match Self::load(&file).map(Arc::new) {
                Ok(nvrtc) if nvrtc.major < OLDEST_NVRTC => Err(error!(
                    Unavailable,
                    "{} is too old: it is NVRTC {}.{}, and Skel needs {OLDEST_NVRTC}.0 or later",
                    file.display(),
                    nvrtc.major,
                    nvrtc.minor
                )),
                Ok(nvrtc) => suits(nvrtc),
                // The loader knows no library of this name.
                Err(_) if file.parent() == Some(Path::new("")) => continue,
                Err(failure) => {
                    let cause = std::error::Error::source(&failure).unwrap_or(&failure);
                    Err(error!(Unavailable, "cannot load {} as NVRTC: {cause}", file.display()))
                }
            };
            match verdict {
                Ok(made) => return Ok(made),
                Err(reason) => objection = objection.or(Some(reason)),
            }
        }
        Err(objection.unwrap_or_else(|| error!(Unavailable, "NVRTC was not found {places}")))
    }

    fn load(file: &Path) -> Result<Self, libloading::Error> {
        type Query = unsafe extern "C" fn(*mut c_int) -> Status;
        type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status;

        // SAFETY: NVRTC's initialisers have no preconditions, each symbol gets the type that
        // nvrtc.h gives it, and the library is never unloaded once they are handed out.
        unsafe {
            let library = Library::new(file)?;
            let (mut major, mut minor, mut count) = (0, 0, 0);
            library.get::<Version>("nvrtcVersion")?(&mut major, &mut minor);
            library.get::<Query>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count as usize];
            library.get::<Query>("nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());
            let output = |name: &str| {
                let size = *library.get(format!("{name}Size"))?;
                Ok::<_, libloading::Error>(Output { size, read: *library.get(name)? })
            };
            let nvrtc = Self {
                major,
                minor,
                architectures,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                describe: *library.get("nvrtcGetErrorString")?,
                log: output("nvrtcGetProgramLog")?,
                cubin: output("nvrtcGetCUBIN")?,
                ptx: output("nvrtcGetPTX")?,
            };
            // NVRTC asks the loader for its built-ins by name, which fails in a folder that the
            // loader does not search unless they are loaded already.
            let builtins = Library::new(file.with_file_name(locate::builtins_name(major, minor)));
            std::mem::forget((library, builtins));
            Ok(nvrtc)
        }
    }

    fn check(&self, status: Status) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: NVRTC has a static string for every status, known or not.
        let name = unsafe { CStr::from_ptr((self.describe)(status)) };
        Err(error!(Device, "NVRTC failed with {}", name.to_string_lossy()))
    }

    /// # Safety
    /// `program` is alive.
    unsafe fn read(&self, program: Program, output: &Output) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the caller vouches for `program`.
        self.check(unsafe { (output.size)(program, &mut size) })?;
        let mut bytes = vec![0; size];
        // SAFETY: as above, and `bytes` has the size that NVRTC asked for.
        self.check(unsafe { (output.read)(program, bytes.as_mut_ptr()) })?;
        Ok(bytes)
    }
}

/// NVRTC, set up for one architecture.
#[derive(Clone)]
pub(crate) struct Compiler {
    nvrtc: Arc<Nvrtc>,
    /// False if the GPU is newer than NVRTC, so that the driver has to finish the job from PTX.
    makes_cubin: bool,
    target: String,
    /// Whether its kernels can wait for earlier ones, and so be started early.
    pub(crate) can_await: bool,
}

impl Compiler {
    /// A compiler for an `architecture` such as 90, which is compute capability 9.0, whose binaries a
    /// `driver` for that major version of CUDA takes. Its error says what to install.
    pub(crate) fn find(architecture: c_int, driver: c_int) -> Result<Self> {
        if architecture < OLDEST_ARCHITECTURE {
            bail!(
                Unavailable,
                "sm_{architecture} is too old: through CUDA, Skel needs sm_{OLDEST_ARCHITECTURE} or \
                 later. NVIDIA's OpenCL driver runs it on older GPUs"
            );
        }
        let suffix = if driver < 13 || architecture < TURING { "-cu12" } else { "" };
        Nvrtc::find(|nvrtc| Self::new(nvrtc, architecture, driver)).map_err(|why| {
            error!(
                Unavailable,
                "{why}. Run `pip install nvidia-cuda-nvrtc{suffix}`, or set SKEL_NVRTC to such a library"
            )
        })
    }

    fn new(nvrtc: Arc<Nvrtc>, architecture: c_int, driver: c_int) -> Result<Self> {
        let Nvrtc { major, minor, .. } = *nvrtc;
        if major > driver {
            bail!(
                Unavailable,
                "the NVIDIA driver supports CUDA {driver}, which is too old for NVRTC {major}.{minor}"
            );
        }
        let usable = |known: &&c_int| (OLDEST_ARCHITECTURE..=architecture).contains(known);
        let Some(&nearest) = nvrtc.architectures.iter().filter(usable).max() else {
            bail!(Unavailable, "NVRTC {major}.{minor} cannot compile for sm_{architecture}");
        };
        let makes_cubin = nearest == architecture;
        let kind = if makes_cubin { "sm" } else { "compute" };
        let target = format!("--gpu-architecture={kind}_{nearest}");
        Ok(Self { nvrtc, makes_cubin, target, can_await: nearest >= HOPPER })
    }

    /// Everything but the source that decides a binary.
    pub(crate) fn identity(&self) -> String {
        let options = OPTIONS.map(CStr::to_string_lossy).join(" ");
        format!("NVRTC {}.{} {} {options}", self.nvrtc.major, self.nvrtc.minor, self.target)
    }

    /// A binary for the driver, and the PTX that it was made from.
    pub(crate) fn compile(&self, source: &str) -> Result<(Vec<u8>, String)> {
        let nvrtc = &*self.nvrtc;
        let terminated = |text: &str| {
            CString::new(text).map_err(|cause| error!(InvalidArgument, "bad kernel text: {cause}"))
        };
        let (source, target) = (terminated(source)?, terminated(&self.target)?);
        let options: Vec<_> = OPTIONS.into_iter().chain([&*target]).map(CStr::as_ptr).collect();
        let output = if self.makes_cubin { &nvrtc.cubin } else { &nvrtc.ptx };
        let mut program = null_mut();
        let name = c"skel.cu".as_ptr();

        // SAFETY: the strings are terminated and outlive the program, which is destroyed last.
        unsafe {
            nvrtc.check((nvrtc.create)(&mut program, source.as_ptr(), name, 0, null(), null()))?;
            let status = (nvrtc.compile)(program, options.len() as c_int, options.as_ptr());
            let binary = match nvrtc.check(status) {
                Ok(()) => nvrtc.read(program, output).and_then(|binary| {
                    Ok((binary, String::from_utf8_lossy(&nvrtc.read(program, &nvrtc.ptx)?).into()))
                }),
                Err(failure) => {
                    let log = nvrtc.read(program, &nvrtc.log).unwrap_or_default();
                    let log = String::from_utf8_lossy(&log);
                    Err(error!(Device, "{failure}:\n{}", log.trim_end_matches(['\0', '\n'])))
                }
            };
            (nvrtc.destroy)(&mut program);
            binary
        }
    }
}

#[cfg(test)]
mod tests;
