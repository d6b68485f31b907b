//! Where results go. A file is written whole or not at all, and a stream as the result comes.

mod clash;
mod draft;

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::iter;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::clash::check_results;
pub use self::draft::discard_on_signals;

/// A place that could be written when it was checked.
pub struct Output {
    /// As the user spelled it.
    name: PathBuf,
    kind: OutputKind,
}

enum OutputKind {
    /// A regular file or none yet, with links followed, so that a link stays a link.
    File(PathBuf),
    StandardOutput,
    /// What the shell opened, as in `-o /dev/stdout >> log`. Opened anew, it would lose its place.
    Descriptor(File),
    /// A device or a named pipe.
    Special,
}

impl Output {
    /// Checks that `name` can be written, so that a mistake shows before the work. Leaves nothing.
    /// A dash stands for standard output.
    pub fn check(name: &Path) -> Result<Self> {
        let kind = OutputKind::of(name).with_context(|| failure(name))?;
        Ok(Self { name: name.to_owned(), kind })
    }

    pub fn is_stream(&self) -> bool {
        !matches!(self.kind, OutputKind::File(_))
    }

    /// Lets `fill` write the result. It takes a file's place only once it is complete.
    pub fn write(self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let buffered = |sink: &mut dyn Write| {
            let mut writer = BufWriter::new(sink);
            fill(&mut writer)?;
            Ok(writer.flush()?)
        };
        let written = match &self.kind {
            OutputKind::File(path) => draft::replace(path, buffered),
            _ => buffered(&mut self.open()?),
        };
        written.with_context(|| failure(&self.name))
    }

    /// Opens it for writing in place, which empties a file at once.
    pub fn open(&self) -> Result<Box<dyn Write>> {
        let file = match &self.kind {
            OutputKind::StandardOutput => return Ok(Box::new(io::stdout())),
            OutputKind::Descriptor(file) => file.try_clone(),
            OutputKind::File(_) | OutputKind::Special => File::create(&self.name),
        };
        Ok(Box::new(file.with_context(|| failure(&self.name))?))
    }
}

impl OutputKind {
    fn of(name: &Path) -> Result<Self> {
        if is_dash(name) {
            return Ok(Self::StandardOutput);
        }
        let found = match fs::metadata(name) {
            Ok(found) => Some(found),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => bail!(error),
        };
        // A loop of links has been refused by now.
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let links: Vec<_> = iter::successors(Some(path::absolute(name)?), follow).collect();
        if let Some(found) = found {
            ensure!(!found.is_dir(), "it is a folder");
            if let Some(file) = links.iter().find_map(|link| descriptor(link)) {
                return Ok(Self::Descriptor(file));
            } else if !found.is_file() {
                return Ok(Self::Special);
            }
            ensure!(!found.permissions().readonly(), "it is read-only");
        }
        ensure!(!name.to_string_lossy().ends_with(path::is_separator), "it names a folder");
        let path = &links[links.len() - 1];
        let (folder, file) = path.parent().zip(path.file_name()).context("it names a folder")?;
        ensure!(folder.is_dir(), "the folder {} does not exist", folder.display());
        let path = fs::canonicalize(folder)?.join(file);
        draft::beside(&path, |_| Ok(()))?;
        Ok(Self::File(path))
    }
}

/// A copy of this process's descriptor, if `path` is an entry of `/dev/fd` by any name.
#[cfg(unix)]
fn descriptor(path: &Path) -> Option<File> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    if fs::canonicalize(path.parent()?).ok()? != fs::canonicalize("/dev/fd").ok()? {
        return None;
    }
    // SAFETY: the descriptor is open, since its entry exists, and is borrowed only to be copied.
    let open = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
    open.try_clone_to_owned().ok().map(File::from)
}

#[cfg(not(unix))]
fn descriptor(_: &Path) -> Option<File> {
    None
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call `path`, where a dash stands for the standard `stream`.
pub fn name(path: &Path, stream: &str) -> String {
    if is_dash(path) { format!("standard {stream}") } else { path.display().to_string() }
}

pub fn failure(path: &Path) -> String {
    format!("cannot write {}", name(path, "output"))
}
