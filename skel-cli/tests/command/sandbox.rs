//! A scratch folder in which to run the command.

use std::path::{self, PathBuf};
use std::process::Command;
use std::{env, fs};

use ndarray::{Array, ArrayD, Dimension, IntoDimension};
use ndarray_npy::{ReadableElement, WritableElement, read_npy, write_npy};
use serde_json::Value;
use support::seeded;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The same folder, with one more file.
    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn save<T: WritableElement, D: Dimension>(&self, name: &str, array: &Array<T, D>) {
        write_npy(self.path(name), array).unwrap();
    }

    pub fn load<T: ReadableElement>(&self, name: &str) -> ArrayD<T> {
        read_npy(self.path(name)).unwrap()
    }

    /// The command with `arguments`, which are split at spaces. It defaults to the CPU.
    pub fn command(&self, arguments: &str) -> Command {
        let program = env::var_os("SKEL_BIN").unwrap_or(env!("CARGO_BIN_EXE_skel").into());
        let mut command = Command::new(path::absolute(program).unwrap());
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("SKEL_BACKEND", "cpu");
        command
    }

    /// Expects success, and gives standard error.
    pub fn run(&self, arguments: &str) -> String {
        succeed(&mut self.command(arguments)).1
    }

    /// Expects success, and gives standard output.
    pub fn printed(&self, arguments: &str) -> String {
        succeed(&mut self.command(arguments)).0
    }

    /// Runs the command once a shell has run `setup`.
    #[cfg(unix)]
    pub fn run_after(&self, setup: &str, arguments: &str) -> std::process::ExitStatus {
        let skel = self.command(arguments);
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$@\""), "sh"]).current_dir(&self.0);
        shell.arg(skel.get_program()).args(skel.get_args()).status().unwrap()
    }

    /// Expects one line of error that holds every one of `causes`, and no change to any file.
    pub fn refuse(&self, arguments: &str, causes: &[&str]) {
        let before = self.contents();
        let output = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let context = format!("skel {arguments}: {stderr}");
        assert!(matches!(output.status.code(), Some(1 | 2)), "{context}");
        assert!(stderr.starts_with("error: ") && stderr.lines().count() == 1, "{context}");
        assert!(causes.iter().all(|cause| stderr.contains(cause)), "{context} lacks {causes:?}");
        assert!(self.contents() == before, "{context} changed the folder");
    }

    fn contents(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        let mut contents: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).ok())).collect();
        contents.sort();
        contents
    }
}

/// Expects success, and gives standard output and standard error.
pub fn succeed(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}: {out}{err}");
    (out, err)
}

/// Bytes without a pattern, the same on every run.
pub fn noise<S: IntoDimension>(shape: S) -> Array<u8, S::Dim> {
    let shape = shape.into_dimension();
    let bytes = seeded(1, shape.size(), |bits| bits as u8);
    Array::from_shape_vec(shape, bytes).unwrap()
}

/// A `.npy` file whose header says what it is told to.
pub fn npy(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    npy_with(&format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}}}\n"), data)
}

pub fn npy_with(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}
