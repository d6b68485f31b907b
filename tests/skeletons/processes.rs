//! What differs from one process to the next: the kernel cache, the drivers and the environment.

use std::fs;
use std::path::{Path, PathBuf};

use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::child::{command, command_on, is_child, passed};
use support::{assert_fails, check_on, devices};

/// The files under a cache's folder.
fn entries(cache: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_map = |entry: &PathBuf| entry.file_name().unwrap().to_string_lossy().starts_with("map-");
    list(cache).flat_map(|version| list(&version)).filter(is_map).collect()
}

#[test]
fn the_kernel_cache_survives_races_and_damage() -> std::io::Result<()> {
    if is_child() {
        let backend = &devices()[0];
        let x = Vector::from(vec![1, 2, 3]);
        check_on(backend, "first kernel", x.map(f!(|v| v + 1)), &[2, 3, 4]);
        check_on(backend, "second kernel", x.map(f!(|v| v * 2)), &[2, 4, 6]);
        println!("{backend:?} compiled {} kernels", backend.counters().kernels_compiled);
        return Ok(());
    }
    for backend in devices() {
        let cache = tempfile::tempdir()?;
        let start = || command_on(&backend, cache.path()).spawn();
        let assert_compiles = |count: usize, after: &str| {
            let output = passed(start());
            assert!(
                output.contains(&format!("{backend:?} compiled {count} ")),
                "{backend}, {after}: {output}"
            );
        };

        for child in [(); 8].map(|()| start()) {
            passed(child);
        }
        let [first, second] = entries(cache.path()).try_into().expect("an entry for each kernel");
        assert_compiles(0, "eight processes at once");

        let whole = fs::read(&first)?;
        fs::write(&first, &whole[..whole.len() / 2])?;
        assert_compiles(1, "an entry cut short");

        // What another compiler made is, like this, a whole entry for another key.
        fs::copy(&second, &first)?;
        assert_compiles(1, "a stale entry");
        assert_compiles(0, "the repair");
    }
    Ok(())
}

/// Runs `test` where no driver shows a device, with `SKEL_BACKEND` as given.
fn without_drivers(backend: &str) {
    let vendors = tempfile::tempdir().unwrap();
    let mut child = command();
    child.env("OCL_ICD_VENDORS", vendors.path()).env_remove("OCL_ICD_FILENAMES");
    passed(child.env("CUDA_VISIBLE_DEVICES", "").env("SKEL_BACKEND", backend).spawn());
}

#[test]
fn without_a_driver_the_cpu_is_chosen() -> Result<()> {
    if !is_child() {
        without_drivers("");
        return Ok(());
    }
    let backend = Backend::auto()?;
    assert_eq!(backend.to_string(), "cpu");
    assert_eq!(Backend::all().len(), 1);
    assert_eq!(Vector::from(vec![1, 2]).sum().run(&backend)?.get()?, 3);
    for name in ["cuda", "opencl"] {
        assert_fails(name, name.parse::<Backend>(), ErrorKind::Unavailable, &[name]);
    }
    Ok(())
}

#[test]
fn without_a_driver_a_demanded_gpu_is_an_error() {
    if is_child() {
        assert_fails("auto", Backend::auto(), ErrorKind::Unavailable, &["SKEL_BACKEND", "cuda"]);
    } else {
        without_drivers("cuda");
    }
}
