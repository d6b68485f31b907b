//! The file that a result is written to until it is complete. No failure or signal leaves it behind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use tempfile::NamedTempFile;

pub use self::signals::discard_on_signals;

/// Lets `fill` write a draft, which then takes the place and the permissions of `path`.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    beside(path, |mut draft| {
        if let Ok(old) = fs::metadata(path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        fill(draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map_err(io::Error::from)?;
        Ok(())
    })
}

/// Gives `work` a draft in the folder of `path`, since a rename is atomic only within one file system.
pub fn beside(path: &Path, work: impl FnOnce(NamedTempFile) -> Result<()>) -> Result<()> {
    // A signal removes only the latest draft, so threads take turns.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    // Opened here to get the permissions of any new file; tempfile's own are private.
    let create = |draft: &Path| signals::watch(draft).and_then(|()| File::create_new(draft));
    work(tempfile::Builder::new().prefix(".skel-").make_in(path.parent().unwrap_or(path), create)?)
}

#[cfg(unix)]
mod signals {
    use std::ffi::{CString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;
    use std::sync::atomic::{AtomicPtr, Ordering};
    use std::{io, ptr};

    use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

    /// The path of the latest draft. It is never freed, as a handler may be reading it.
    static DRAFT: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());

    pub fn watch(draft: &Path) -> io::Result<()> {
        DRAFT.store(CString::new(draft.as_os_str().as_bytes())?.into_raw(), Ordering::SeqCst);
        Ok(())
    }

    /// Has the signals that end the command remove its draft first. Call it before a driver
    /// loads, since one may add handlers of its own on top.
    pub fn discard_on_signals() {
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ] {
            // SAFETY: `discard` calls only what a handler may. What `nohup` ignores stays ignored.
            unsafe {
                if libc::signal(signal, discard as *const () as usize) == SIG_IGN {
                    libc::signal(signal, SIG_IGN);
                }
            }
        }
    }

    extern "C" fn discard(signal: c_int) {
        let draft = DRAFT.load(Ordering::SeqCst);
        // SAFETY: these three are async-signal-safe, and `draft` is a C string unless it is null.
        unsafe {
            if !draft.is_null() {
                libc::unlink(draft);
            }
            libc::signal(signal, SIG_DFL);
            libc::raise(signal);
        }
    }
}

#[cfg(not(unix))]
mod signals {
    pub fn watch(_: &std::path::Path) -> std::io::Result<()> {
        Ok(())
    }

    pub fn discard_on_signals() {}
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn threads_have_one_draft_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let save = || {
            beside(&folder.path().join("checkpoint"), |_draft| {
                thread::sleep(Duration::from_millis(20));
                assert_eq!(fs::read_dir(&folder)?.count(), 1);
                Ok(())
            })
        };
        thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(save)).map(|it| it.join().unwrap().unwrap())
        });
    }
}
