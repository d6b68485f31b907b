//! Drivers that fail on demand: small C libraries, for a test's child process to load.

mod cache;
mod choice;
mod drivers;
mod exhaustion;
mod loans;
mod small;

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use libloading::Library;
use support::{child, devices};
use tempfile::TempDir;

const CUDA: &str = "libcuda.so";
const OPENCL: &str = "libOpenCL.so.1";
/// A library with none of the calls that Skel seeks.
const EMPTY: &str = "libempty.so";

/// A folder with a mock driver.
struct Mock {
    folder: TempDir,
    backend: String,
}

impl Mock {
    /// See `cuda.c`.
    fn cuda() -> Option<Self> {
        let mock = Self::new("cuda".into())?;
        mock.build(CUDA, include_str!("cuda.c"), &[]);
        Some(mock)
    }

    /// See `opencl.c`. There is none unless an OpenCL device is covered.
    fn opencl() -> Option<Self> {
        let mut names = devices().into_iter().map(|device| device.to_string());
        let mock = Self::new(names.find(|name| name.starts_with("opencl"))?)?;
        // It needs the real library under another name than its own.
        mock.build("libreal.so", "", &[]);
        mock.build(OPENCL, include_str!("opencl.c"), &["-Wl,--no-as-needed", "-L.", "-lreal"]);
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        let real = maps.split_whitespace().find(|word| word.contains("/libOpenCL.so")).unwrap();
        fs::remove_file(mock.path("libreal.so")).unwrap();
        symlink(real, mock.path("libreal.so")).unwrap();
        Some(mock)
    }

    fn new(backend: String) -> Option<Self> {
        // Tests may have been built on another machine.
        if Command::new("cc").arg("--version").output().is_err() {
            eprintln!("skipped: a mock driver takes a C compiler");
            return None;
        }
        let mock = Self { folder: tempfile::tempdir().unwrap(), backend };
        mock.build(EMPTY, "", &[]);
        Some(mock)
    }

    fn build(&self, library: &str, source: &str, options: &[&str]) {
        fs::write(self.path("source.c"), source).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "source.c", "-o", library]).args(options);
        assert!(cc.current_dir(&self.folder).status().unwrap().success());
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs the calling test again, with this driver as `SKEL_BACKEND` and a cache in `cache`.
    fn child(&self) -> Command {
        let others = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = [self.folder.path().into()].into_iter().chain(env::split_paths(&others));
        let mut command = child::command();
        command
            .env("LD_LIBRARY_PATH", env::join_paths(folders).unwrap())
            .envs(["SKEL_NVRTC", "SKEL_CUFFT"].map(|name| (name, self.path(CUDA))))
            .env("SKEL_CACHE_DIR", self.path("cache"))
            .env("SKEL_BACKEND", &self.backend);
        command
    }
}

/// Whether this is the child process. If not, it has seen one pass with the `mock`.
fn is_inside(mock: fn() -> Option<Mock>) -> bool {
    is_inside_with(mock, &[])
}

/// As [`is_inside`], with these `variables` set in the child.
fn is_inside_with(mock: fn() -> Option<Mock>, variables: &[(&str, &str)]) -> bool {
    if !child::is_child()
        && let Some(mock) = mock()
    {
        child::passed(mock.child().envs(variables.iter().copied()).spawn());
    }
    child::is_child()
}

/// A variable of a mock that this process has loaded.
#[derive(Clone, Copy)]
struct Dial(*mut usize);

impl Dial {
    fn of(library: &str, name: &str) -> Self {
        // SAFETY: Skel keeps the library loaded, and the symbol is the address of a `size_t`.
        Self(unsafe { *Library::new(library).unwrap().get(name).unwrap() })
    }

    fn get(self) -> usize {
        // SAFETY: a test calls its mock from one thread at a time.
        unsafe { self.0.read_volatile() }
    }

    fn set(self, value: usize) {
        // SAFETY: as above.
        unsafe { self.0.write_volatile(value) }
    }
}
