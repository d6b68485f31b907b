//! Writes a kernel's source, in the C that CUDA and OpenCL share.

/// Appends one formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($line:tt)*) => {{
        let line = format!($($line)*);
        $text.push_str(&line);
        $text.push('\n');
    }};
}

mod expr;
mod fast_math;
mod function;
mod jam;
mod liveness;
mod loops;
mod min_chains;
mod opaque;
mod port;
pub(crate) mod ranges;
mod shift_chains;
mod steps;
mod tables;
mod types;
mod writer;

use std::collections::HashMap;
use std::fmt::Arguments;

use skel_core::ty::Type;
use skel_core::{Result, bail};
use skel_device::{DeviceInfo, Dialect, Warps};

use crate::binding::{Fields, field_align};
use crate::chain::Step;
use crate::kernel::{Kernel, Parameter};
use crate::template::Name;
use crate::tuning::max_local_bytes;
use function::{Callee, Defined};
use tables::Constants;
use types::Types;

macro_rules! prelude {
    ($name:literal) => {
        include_str!(concat!("../../kernels/prelude/", $name, ".h"))
    };
}

pub(crate) struct Source {
    pub text: String,
    pub can_fault: bool,
    /// Whether `Uniforms` is too large for an argument, and comes in a buffer.
    pub spills: bool,
    /// The large constants. If there are any, the kernel's last pointer is to them.
    pub tables: Vec<u8>,
}

/// The generated parts of a source, which grow as ports are written.
#[derive(Default)]
struct Module {
    types: Types,
    constants: Constants,
    functions: String,
    defined: HashMap<Callee, Defined>,
    has_fast_math: bool,
}

/// What can go wrong in some user code.
#[derive(Clone, Copy, Default)]
struct Hazards {
    can_fault: bool,
    /// Whether values decide how long it runs.
    loops: bool,
    /// The bytes of its largest variable.
    largest_local: usize,
}

impl Hazards {
    fn with(self, other: Self) -> Self {
        Self {
            can_fault: self.can_fault | other.can_fault,
            loops: self.loops | other.loops,
            largest_local: self.largest_local.max(other.largest_local),
        }
    }
}

pub(crate) fn source(kernel: &Kernel, device: &DeviceInfo) -> Result<Source> {
    let mut module = Module { has_fast_math: kernel.has_fast_math, ..Module::default() };
    let (ports, hazards): (String, Vec<_>) =
        kernel.ports.iter().map(|port| module.port(port)).collect::<Result<_>>()?;
    let mut interface = String::new();
    for (alias, ty) in &kernel.aliases {
        put!(interface, "typedef {} {alias};", module.types.name(**ty));
    }
    interface += &environment(kernel, &mut module);
    if module.types.uses_f64 && !device.has_f64 {
        bail!(Unsupported, "{} has no f64; use f32, or another backend", device.name);
    }
    let all = hazards.iter().copied().fold(Hazards::default(), Hazards::with);
    let local = all.largest_local;
    let limit = max_local_bytes(device);
    if local > limit {
        bail!(
            Unsupported,
            "a user function has a local array of {local} bytes, and the limit on {} is {limit}",
            device.name
        );
    }

    let argument_bytes = kernel.pack().len() + 8 * (kernel.pointers().count() + 3);
    let spills = argument_bytes > device.max_argument_bytes;
    let can_fault = kernel.can_fault || all.can_fault;
    let settings = [
        ("THREADS", kernel.threads.into()),
        ("WIDE_INDICES", kernel.needs_wide_indices().into()),
        ("WARP", device.warps.map_or(1, Warps::width).into()),
        ("IS_GPU", device.is_gpu.into()),
        ("GPU_SHAPES", device.has_gpu_shapes.into()),
        ("HAS_LONG_ATOMICS", device.has_long_atomics.into()),
        ("IS_NVIDIA", device.is_nvidia.into()),
        ("CAN_FAULT", can_fault.into()),
        ("POLLS", may_loop_on_a_dummy(kernel, &hazards).into()),
        ("SPILLS", spills.into()),
    ];
    let mut text = format!("// Skel's {} kernel\n", kernel.template.name);
    let settings = settings.map(|(text, parameter)| (Name { text, stage: None }, parameter));
    for (name, parameter) in settings.iter().chain(&kernel.defines) {
        match parameter {
            Parameter::One(value) => put!(text, "#define {name} {value}"),
            Parameter::PerAxis([a, b, c, d]) => {
                put!(text, "#define {name}(axis) PER_AXIS(axis, {a}, {b}, {c}, {d})")
            }
        }
    }
    let dialect = match device.dialect {
        Dialect::Cuda => prelude!("cuda"),
        Dialect::OpenCl => prelude!("opencl"),
    };
    let warps = match (device.warps, device.dialect) {
        (None, _) => prelude!("warps_none"),
        (Some(Warps::Nvidia), Dialect::Cuda) => prelude!("warps_cuda"),
        (Some(Warps::Nvidia), Dialect::OpenCl) => prelude!("warps_ptx"),
        (Some(Warps::SubGroups(width)), _) => {
            put!(text, "#define SUB_GROUP {width}");
            prelude!("warps_sub_groups")
        }
    };
    let preludes =
        [dialect, warps].into_iter().chain(kernel.has_fast_math.then_some(prelude!("fast_math")));
    let generated =
        [prelude!("common"), &module.types.definitions, &module.functions, &interface, &ports];
    for part in preludes.chain(generated).chain([&*kernel.text(), prelude!("entry")]) {
        put!(text, "\n{}", part.trim());
    }
    Ok(Source { text, can_fault, spills, tables: module.constants.bytes })
}

/// Whether a port that loops may be handed a value that another thread made up after a fault.
fn may_loop_on_a_dummy(kernel: &Kernel, hazards: &[Hazards]) -> bool {
    kernel.ports.iter().enumerate().filter(|&(n, _)| hazards[n].loops).any(|(n, port)| {
        let steps = port.chain.steps.iter();
        steps.filter(|(step, _)| matches!(step, Step::Argument(_))).any(|(_, ty)| {
            let may_feed_it = |other: usize| other != n || *ty == port.chain.result();
            kernel.can_fault
                || (0..hazards.len()).any(|it| hazards[it].can_fault && may_feed_it(it))
        })
    })
}

/// `Uniforms`, and the lists of the kernel's pointer parameters.
fn environment(kernel: &Kernel, Module { types, constants, .. }: &mut Module) -> String {
    let mut pointers = Vec::new();
    for (name, item, _) in &kernel.buffers {
        pointers.push((format!("GLOBAL {item}*"), "", name.to_string()));
    }
    for port in &kernel.ports {
        for (n, array) in port.chain.arrays.iter().enumerate() {
            // A target may be read and written through two parameters.
            let (constness, restrict) =
                if array.is_target { ("", "") } else { ("const ", " RESTRICT") };
            let ty = format!("GLOBAL {constness}{}*", types.name(*array.item));
            pointers.push((ty, restrict, format!("{}_{n}", port.name)));
        }
    }
    if !constants.bytes.is_empty() {
        pointers.push(("GLOBAL const u8*".into(), " RESTRICT", "tables".into()));
    }
    let mut text = String::from("typedef struct {\n");
    kernel.fields(&mut Declarations { text: &mut text, types });
    put!(text, "}} Uniforms;");
    let list =
        |each: fn(&(String, &str, String)) -> String| pointers.iter().map(each).collect::<String>();
    let restricted = list(|(ty, restrict, name)| format!("{ty}{restrict} {name}, "));
    put!(text, "#define KERNEL_POINTERS {restricted}");
    put!(text, "#define POINTERS {}", list(|(ty, _, name)| format!("{ty} {name}, ")));
    put!(text, "#define POINTER_NAMES {}", list(|(.., name)| format!("{name}, ")));
    text
}

struct Declarations<'a> {
    text: &'a mut String,
    types: &'a mut Types,
}

impl Fields for Declarations<'_> {
    fn words(&mut self, name: Arguments, words: &[u64]) {
        match words.len() {
            1 => put!(self.text, "    u64 {name};"),
            len => put!(self.text, "    u64 {name}[{len}];"),
        }
    }

    fn value(&mut self, name: Arguments, ty: Type, _: &[u8]) {
        put!(self.text, "    ALIGN({}) {} {name};", field_align(ty), self.types.name(ty));
    }
}
