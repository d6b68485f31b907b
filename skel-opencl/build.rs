//! `ocl` asks the linker for `OpenCL`. An empty library satisfies it; `loader.rs` has the symbols.

use std::process::{Command, Stdio};
use std::{env, error::Error};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(loader)");
    let target = |fact| env::var(format!("CARGO_CFG_TARGET_{fact}"));
    // 32-bit Windows decorates its symbols, and macOS always has OpenCL.
    let is_windows = target("OS")? == "windows" && target("POINTER_WIDTH")? == "64";
    if env::var_os("CARGO_FEATURE_LOADER").is_none() || !(is_windows || target("OS")? == "linux") {
        return Ok(());
    }
    let out = env::var("OUT_DIR")?;
    let name = if target("ENV")? == "msvc" { "OpenCL.lib" } else { "libOpenCL.a" };
    // An rlib is an archive in the form that the target's linker takes.
    let status = Command::new(env::var("RUSTC")?)
        .args([
            "-",
            "--crate-type=rlib",
            "--crate-name=no_opencl",
            "--target",
            &env::var("TARGET")?,
        ])
        .args(["-o", &format!("{out}/{name}")])
        .stdin(Stdio::null())
        .status()?;
    if !status.success() {
        return Err(format!("rustc could not make an empty {name}").into());
    }
    println!("cargo::rustc-link-search=native={out}");
    println!("cargo::rustc-cfg=loader");
    Ok(())
}
