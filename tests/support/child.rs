//! Runs one test again in a process of its own, for what depends on the whole process.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, thread};

use skel::Backend;

const MARK: &str = "SKEL_TEST_IS_CHILD";

/// Whether this process was started by [`command`].
pub fn is_child() -> bool {
    env::var_os(MARK).is_some()
}

/// Whether the calling test has a process to itself. If not, it has seen one pass.
#[track_caller]
pub fn is_alone() -> bool {
    if !is_child() {
        passed(command().spawn());
    }
    is_child()
}

/// A command that runs only the calling test.
pub fn command() -> Command {
    let caller = thread::current();
    let test = caller.name().expect("a test's thread has its name");
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture"]).env(MARK, "1");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// As [`command`], with only `backend` to cover, and with its own `cache` on disk.
pub fn command_on(backend: &Backend, cache: &Path) -> Command {
    let mut command = command();
    command.env("SKEL_TEST_BACKENDS", backend.to_string()).env_remove("SKEL_REQUIRE");
    command.env("SKEL_CACHE_DIR", cache);
    command
}

/// Waits for the test to pass, and gives what it printed.
#[track_caller]
pub fn passed(child: std::io::Result<Child>) -> String {
    let output = child.and_then(Child::wait_with_output).unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success() && out.contains(" 1 passed"), "{}{out}{err}", output.status);
    out.into_owned()
}
