//! Drivers and libraries that are missing, too old or peculiar.

use std::ffi::OsStr;
use std::{fs, thread};

use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::child::{is_child, passed};

use super::exhaustion::transform;
use super::{CUDA, Dial, EMPTY, Mock, OPENCL, is_inside, is_inside_with};
use crate::steps::{MEDIUM, SMALL, Step, check_steps, matrix};

/// In the child: prints why the backend that was demanded is refused, and does without it.
fn refuse(family: &str) -> Result<()> {
    let error = Backend::auto().expect_err("it was demanded");
    assert_eq!(error.kind(), ErrorKind::Unavailable, "{error}");
    println!("{error}");
    assert!(Backend::survey().iter().all(|(name, found)| *name != family || found.is_err()));
    check_steps(&[Step::Map], SMALL, &["adaptive".parse()?])
}

#[track_caller]
fn assert_says(mock: &Mock, variable: &str, value: impl AsRef<OsStr>, words: &str) {
    let output = passed(mock.child().env(variable, value).spawn());
    assert!(output.contains(words), "{variable}: {output}");
}

#[test]
fn a_cuda_that_cannot_work_is_refused_with_the_cause() -> Result<()> {
    if is_child() {
        return refuse("cuda");
    }
    let Some(mock) = Mock::cuda() else { return Ok(()) };
    for (variable, value, words) in [
        ("MOCK_START", "100", "reports no CUDA device"),
        ("MOCK_START", "34", "is a stub"),
        ("MOCK_START", "803", "error 803"),
        ("MOCK_DRIVER", "11080", "driver is too old: it supports CUDA 11.8"),
        ("MOCK_DRIVER", "12040", "too old for NVRTC 13.0"),
        ("MOCK_DRIVER", "12040", "pip install nvidia-cuda-nvrtc-cu12`"),
        ("MOCK_ARCHITECTURE", "61", "sm_61 is too old"),
        ("MOCK_ARCHITECTURE", "70", "for sm_70. Run `pip install nvidia-cuda-nvrtc-cu12`"),
        ("MOCK_NVRTC", "11040", "too old: it is NVRTC 11.4"),
    ] {
        assert_says(&mock, variable, value, words);
    }
    assert_says(&mock, "SKEL_NVRTC", mock.path(EMPTY), "nvrtcVersion");
    assert_says(&mock, "SKEL_NVRTC", mock.path("source.c"), "cannot load");
    assert_says(&mock, "SKEL_NVRTC", mock.path("nowhere"), "NVRTC was not found");
    Ok(())
}

#[test]
fn an_opencl_that_cannot_work_is_refused_with_the_cause() -> Result<()> {
    if is_child() {
        return refuse("opencl");
    }
    let Some(mock) = Mock::opencl() else { return Ok(()) };
    assert_says(&mock, "MOCK_VERSION", "OpenCL 1.1", "needs 1.2 or later");
    assert_says(&mock, "MOCK_PROFILE", "EMBEDDED_PROFILE", "no 64-bit integers");
    fs::rename(mock.path(EMPTY), mock.path(OPENCL)).unwrap();
    assert_says(&mock, "SKEL_BACKEND", "opencl", "failed to list its platforms");
    Ok(())
}

#[test]
fn kernels_shrink_to_the_blocks_that_their_registers_allow() -> Result<()> {
    if is_inside_with(Mock::opencl, &[("MOCK_THREADS", "24")]) {
        let backend = Backend::auto()?;
        // NVIDIA's driver gives a limit that is too low for every kernel, so Skel does not ask it.
        if !backend.description().contains("NVIDIA") {
            check_steps(&Step::ALL, MEDIUM, &[backend])?;
        }
    }
    Ok(())
}

#[test]
fn a_driver_may_refuse_its_own_binaries() -> Result<()> {
    if is_child() {
        let sum = Vector::from([1, 2]).map(f!(|v| 2 * v)).run(&Backend::auto()?)?;
        assert_eq!(sum.read()?, [2, 4]);
    } else if let Some(mock) = Mock::opencl() {
        // The second finds the first's binary in the cache.
        for _ in 0..2 {
            passed(mock.child().env("MOCK_REFUSES_BINARIES", "1").spawn());
        }
    }
    Ok(())
}

#[test]
fn skels_own_transform_stands_in_for_cufft() -> Result<()> {
    if is_child() {
        let backend = Backend::auto()?;
        let kernels = backend.kernels_of(|backend| transform(64, backend))?;
        let own = kernels.iter().filter(|it| it.starts_with("// Skel's fft kernel")).count();
        println!("{own} by Skel, {} by cuFFT", Dial::of(CUDA, "transforms").get());
    } else if let Some(mock) = Mock::cuda() {
        assert_says(&mock, "SKEL_CUFFT", mock.path(CUDA), "0 by Skel, 1 by cuFFT");
        assert_says(&mock, "SKEL_CUFFT", mock.path("nowhere"), "1 by Skel, 0 by cuFFT");
        assert_says(&mock, "SKEL_CUFFT", mock.path(EMPTY), "1 by Skel, 0 by cuFFT");
        assert_says(&mock, "MOCK_PLAN", "5", "1 by Skel, 0 by cuFFT");
    }
    Ok(())
}

#[test]
fn skels_own_transform_stands_in_when_cufft_cannot_plan_again() -> Result<()> {
    if is_inside(Mock::cuda) {
        let backend = Backend::auto()?;
        // The first is run often enough to be remembered, and the others push its plan out.
        let mut lens = [64; 3].into_iter().chain((66..=96).step_by(2));
        lens.try_for_each(|len| transform(len, &backend))?;
        Dial::of(CUDA, "plan_status").set(5);
        transform(64, &backend)?;
        assert_eq!(Dial::of(CUDA, "transforms").get(), 19);
    }
    Ok(())
}

/// The mock refuses a call without its context, and a copy whose source may not last.
#[test]
fn cuda_is_called_by_its_rules_on_any_thread() -> Result<()> {
    if is_child() {
        let backend = Backend::auto()?;
        let (from, items) = matrix(1, SMALL);
        let mut to = matrix(2, SMALL).0;
        for step in Step::ALL {
            thread::scope(|scope| scope.spawn(|| step.run(&from, &mut to, &backend)).join())
                .unwrap()?;
        }
        // No kernel runs, so this comes back as it went.
        let mut copy = Matrix::from_vec(SMALL, items.clone())?;
        Step::Sort.run(&from, &mut copy, &backend)?;
        assert_eq!(thread::spawn(|| copy.into_vec()).join().unwrap()?, items);
    } else if let Some(mock) = Mock::cuda() {
        for reads_pageable in ["0", "1"] {
            passed(mock.child().env("MOCK_READS_PAGEABLE", reads_pageable).spawn());
        }
    }
    Ok(())
}
