//! Writing a result destroys nothing else, and leaves nothing behind.

#![cfg(unix)]

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::thread;

use crate::remas::tune;
use crate::sandbox::{Sandbox, succeed};

const SPMV: &str = "spmv a.mtx --x x.txt -o";

fn sandbox() -> Sandbox {
    let matrix = "%%MatrixMarket matrix array real general\n2 1\n3\n5\n";
    Sandbox::new().with("a.mtx", matrix).with("x.txt", "0.5\n")
}

#[test]
fn a_stream_is_written_where_it_stands() {
    let sandbox = sandbox();
    symlink("/dev/stdout", sandbox.path("link")).unwrap();
    for name in ["-", "/dev/stdout", "/dev/fd/1", "link"] {
        let mut log = File::create(sandbox.path("log")).unwrap();
        writeln!(log, "earlier").unwrap();
        let arguments = format!("{SPMV} {name}");
        succeed(sandbox.command(&arguments).stdout(log.try_clone().unwrap()));
        writeln!(log, "later").unwrap();
        assert_eq!(sandbox.read("log"), b"earlier\n1.5\n2.5\nlater\n", "{name}");
        assert_eq!(sandbox.printed(&arguments), "1.5\n2.5\n", "{name}");
    }
    assert!(!sandbox.path("-").exists());
}

#[test]
fn a_named_pipe_and_a_link_to_nothing_stay_what_they_are() {
    let sandbox = sandbox();
    let pipe = sandbox.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = thread::spawn(|| fs::read(pipe).unwrap());
    sandbox.run(&format!("{SPMV} pipe"));
    assert_eq!(reader.join().unwrap(), b"1.5\n2.5\n");

    symlink("y.txt", sandbox.path("link")).unwrap();
    sandbox.run(&format!("{SPMV} link"));
    assert_eq!(sandbox.read("y.txt"), b"1.5\n2.5\n");
}

#[test]
fn a_result_replaces_only_the_input_that_it_is_made_from() {
    let sandbox = sandbox();
    sandbox.refuse(&format!("{SPMV} ./a.mtx"), &["also the matrix"]);
    sandbox.save("k.npy", &ndarray::array![1.0]);
    sandbox.refuse("convolve in.npy --filter k.npy -o k.npy", &["also the filter"]);
    sandbox.run(&format!("{SPMV} x.txt"));
    assert_eq!(sandbox.read("x.txt"), b"1.5\n2.5\n");
}

#[test]
fn an_input_is_known_under_any_name() {
    let sandbox = tune::sandbox();
    let samples = &sandbox.read("tune.wav")[44..];
    sandbox.write("take.pcm", samples);
    fs::hard_link(sandbox.path("take.pcm"), sandbox.path("twin.pcm")).unwrap();
    let take = || File::options().read(true).append(true).open(sandbox.path("take.pcm")).unwrap();
    for arguments in ["- -o take.pcm", "- -o twin.pcm", "- -o -", "twin.pcm -o /dev/stdout"] {
        let mut command = sandbox.command(&format!("remas score.mid {arguments}"));
        let stderr = command.stdin(take()).stdout(take()).output().unwrap().stderr;
        assert!(String::from_utf8(stderr).unwrap().contains("also the audio"), "{arguments}");
        assert!(sandbox.read("take.pcm") == samples, "{arguments}");
    }
}

/// A limit on the size of files raises its signal in the middle of the draft, every time.
#[test]
fn a_signal_leaves_no_draft() {
    let sandbox = sandbox();
    sandbox.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n9000 1 0\n");
    sandbox.write("y.txt", "an earlier result");
    let status =
        sandbox.run_after("ulimit -c 0; ulimit -f 8", &format!("{SPMV} y.txt --backend cpu"));
    assert_eq!(status.signal(), Some(libc::SIGXFSZ));
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 3);
    assert_eq!(sandbox.read("y.txt"), b"an earlier result");
}
