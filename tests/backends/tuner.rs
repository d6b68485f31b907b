//! The tuner. Winners belong to a process and its cache folder, so each step is a process.

use std::path::Path;
use std::{env, fs};

use skel::Result;
use skel::prelude::*;
use support::child::{command_on, is_child, passed};
use support::floats;

use crate::{cpu, devices};

/// Large enough to be tuned on any device, and no multiple of a tile.
const SHAPE: [usize; 2] = [1201, 1204];
const CASES: [&str; 3] = [
    "map of 2 arrays, 4-byte items",
    "convolve 3 x 2, 4-byte items",
    "stencil 3 x 1, 4-byte items",
];

/// Gives a hash of its result. The map is in place, where a trial could do harm.
fn work(backend: &Backend) -> Result<u64> {
    let mut x = Matrix::from_vec(SHAPE, floats(1, SHAPE[0]).repeat(SHAPE[1]))?;
    let filter = Matrix::from_vec([3, 2], floats(2, 6))?;
    for _ in 0..2 {
        x.update(f!(|v| v * 1.7 + 0.1)).run(backend)?;
    }
    let x = x.convolve(&filter, Edge::Mirror).run(backend)?;
    let x = x.map_overlap([1, 0], Edge::Wrap, f!(|w| w[[-1, 0]] - w[[1, 0]])).run(backend)?;
    Ok(x.read()?
        .iter()
        .fold(0, |hash, v| (hash ^ u64::from(v.to_bits())).wrapping_mul(0x1_0000_01b3)))
}

/// Does the work, after tuning it if asked to, and prints its hash and the shapes of its kernels.
fn step(backend: &Backend) -> Result<()> {
    let mut hashes = Vec::new();
    if env::var_os("TUNES").is_some() {
        let findings = backend.tune(|backend| work(backend).map(|hash| hashes.push(hash)))?;
        assert_eq!(findings.iter().map(|it| &it.case).collect::<Vec<_>>(), CASES);
        for it in findings {
            assert!(it.is_saved && it.trials.len() >= 4 && it.trials.contains(&it.model));
            assert_eq!(it.trials.iter().map(|trial| trial.time).min(), Some(it.best.time));
            println!("best: {} {} {}", it.best.threads, it.best.factor, it.case);
        }
    }
    for kernel in backend.kernels_of(|backend| work(backend).map(|hash| hashes.push(hash)))? {
        let define = |name| kernel.lines().find_map(|line| line.strip_prefix(name));
        let factor = define("#define PACKETS ").or(define("#define ROWS "));
        println!("shape: {} {}", define("#define THREADS ").unwrap(), factor.unwrap());
    }
    hashes.iter().for_each(|hash| println!("hash: {hash}"));
    Ok(())
}

fn lines<'a>(output: &'a str, label: &str) -> Vec<&'a str> {
    output.lines().filter_map(|line| Some(line.split_once(label)?.1)).collect()
}

/// Writes the cases that were `saved` to `file`, with other `shapes`.
fn plant(file: &Path, saved: &str, shapes: [&str; 3]) {
    let line = |(line, shape): (&str, _)| format!("{} {shape} a case\n", &line[..16]);
    fs::write(file, saved.lines().zip(shapes).map(line).collect::<String>()).unwrap();
}

#[test]
fn winners_reach_later_processes_and_change_no_bit() -> Result<()> {
    if is_child() {
        return step(&devices()[0]);
    }
    let hash = work(&cpu())?.to_string();
    for backend in devices() {
        let cache = tempfile::tempdir().unwrap();
        let run = |variables: &[(&str, &str)]| {
            let mut child = command_on(&backend, cache.path());
            let output = passed(child.envs(variables.iter().copied()).spawn());
            let hashes = lines(&output, "hash: ");
            assert!(
                !hashes.is_empty() && hashes.iter().all(|it| *it == hash),
                "{backend}: {output}"
            );
            output
        };
        let shapes = || lines(&run(&[]), "shape: ").join(", ");

        let model = shapes();
        let tuned = run(&[("TUNES", "1")]);
        let mut files = fs::read_dir(cache.path().join("tuning-v1")).unwrap();
        let file = files.next().unwrap().unwrap().path();
        let saved = fs::read_to_string(&file).unwrap();
        assert!(lines(&tuned, "best: ").iter().all(|best| saved.contains(best)), "{saved}{tuned}");
        assert_eq!(shapes(), lines(&tuned, "shape: ").join(", "), "{backend}");

        for shape in ["64 4", "256 1"] {
            plant(&file, &saved, [shape; 3]);
            assert_eq!(shapes(), [shape; 3].join(", "), "{backend}");
        }
        for wrong in [["48 1", "4096 1", "0 1"], ["64 0", "64 17", "64 many"]] {
            plant(&file, &saved, wrong);
            assert_eq!(shapes(), model, "{backend}, {wrong:?}");
        }
        fs::write(&file, [0xff, 0, b'\n', 7]).unwrap();
        assert_eq!(shapes(), model, "{backend}, noise");
    }
    Ok(())
}

#[test]
fn small_work_a_chosen_tiling_and_the_cpu_are_left_alone() -> Result<()> {
    let small = Vector::from(vec![1, 2]);
    let large = Matrix::full(SHAPE, 1_u8)?;
    for backend in devices() {
        let findings = backend.tune(|backend| {
            assert_eq!(small.map(f!(|v| v + 1)).run(backend)?.read()?, [2, 3]);
            large.map_pool([1, 1], f!(|w| w[[0, 0]])).tiling(2).run(backend)
        })?;
        assert!(findings.is_empty(), "{backend}: {findings:?}");
    }
    assert!(cpu().tune(|backend| large.run(backend))?.is_empty());
    Ok(())
}
