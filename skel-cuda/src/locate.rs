//! The places where NVRTC and cuFFT may be installed.

use std::env;
use std::path::{Path, PathBuf};

/// A library's file names, newest first.
type Names = &'static [&'static str];

/// Lazy, since the first is usually the one.
type Files = Box<dyn Iterator<Item = PathBuf>>;

const NVRTC: Names = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"]
};
const CUFFT: Names = if cfg!(windows) {
    &["cufft64_12.dll", "cufft64_11.dll"]
} else {
    &["libcufft.so.12", "libcufft.so.11", "libcufft.so"]
};

/// The files to try for NVRTC, and words for where they were sought.
pub(crate) fn nvrtc() -> (Files, String) {
    let place = variable("SKEL_NVRTC");
    let words = match &place {
        Some(place) => format!("at {}, which SKEL_NVRTC names", place.display()),
        None => "on the loader's path, in a CUDA toolkit or among Python's packages".into(),
    };
    (candidates(place, NVRTC), words)
}

/// The files to try for cuFFT.
pub(crate) fn cufft() -> Files {
    candidates(variable("SKEL_CUFFT"), CUFFT)
}

/// The files at `place`, or else all in order. A bare name is for the loader.
fn candidates(place: Option<PathBuf>, names: Names) -> Files {
    if let Some(place) = place {
        let place = std::path::absolute(&place).unwrap_or(place);
        let files = if place.is_file() { vec![place] } else { libraries_under(&place, names) };
        return Box::new(files.into_iter());
    }
    let toolkits = [variable("CUDA_HOME"), variable("CUDA_PATH"), Some("/usr/local/cuda".into())];
    let roots = toolkits.into_iter().flatten().chain(python_roots());
    let installed = roots.flat_map(move |root| libraries_under(&root, names));
    Box::new(names.iter().map(PathBuf::from).chain(installed))
}

/// The file name of the library that NVRTC itself loads on its first compilation.
pub(crate) fn builtins_name(major: i32, minor: i32) -> String {
    if cfg!(windows) {
        format!("nvrtc-builtins64_{major}{minor}.dll")
    } else {
        format!("libnvrtc-builtins.so.{major}.{minor}")
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn libraries_under(root: &Path, names: Names) -> Vec<PathBuf> {
    ["", "lib64", "lib", "bin", "bin/x64", "bin/x86_64"]
        .iter()
        .flat_map(|folder| names.iter().map(move |name| root.join(folder).join(name)))
        .filter(|file| file.is_file())
        .collect()
}

/// The active Python environment, and then every folder where `pip` may have unpacked NVIDIA's wheels.
fn python_roots() -> impl Iterator<Item = PathBuf> {
    let list = |name| variable(name).map_or(Vec::new(), |paths| env::split_paths(&paths).collect());
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(variable);
    let user = [variable("PYTHONUSERBASE"), env::home_dir().map(|home| home.join(".local"))];
    let windows_user = variable("APPDATA").into_iter().flat_map(|it| folders(&it.join("Python")));
    // An interpreter lies in its prefix on Windows, and elsewhere one folder down. pyenv's are stand-ins.
    let interpreters = list("PATH").into_iter().flat_map(|bin| {
        let prefix = bin.parent().unwrap_or(&bin).to_owned();
        folders(&prefix.join("versions")).into_iter().chain([prefix, bin])
    });
    let prefixes = active.clone().into_iter().chain(user).flatten().chain(windows_user);
    let prefixes = prefixes.chain(interpreters).chain(["/usr/local", "/usr"].map(PathBuf::from));
    let homes = prefixes.filter(|it| it.is_absolute()).flat_map(|prefix| {
        let mut homes = [folders(&prefix.join("lib")), folders(&prefix.join("lib64"))].concat();
        homes.retain(|it| {
            it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"))
        });
        homes.into_iter().chain([prefix.join("Lib"), prefix])
    });
    let sites =
        homes.flat_map(|home| ["site-packages", "dist-packages"].map(|site| home.join(site)));
    let sites = list("PYTHONPATH").into_iter().filter(|it| it.is_absolute()).chain(sites);
    active.into_iter().flatten().chain(sites.flat_map(|site| folders(&site.join("nvidia"))))
}

/// What `folder` holds, by name.
fn folders(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
