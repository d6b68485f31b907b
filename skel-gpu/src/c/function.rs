//! A user function's IR as a C function.

use skel_core::Result;
use skel_core::ir::Recipe;
use skel_core::layout::Dims;
use skel_core::ty::Type;

use super::loops::most_unrolled_trips;
use super::min_chains::{Extremum, MinChains};
use super::ranges::{Findings, Variant};
use super::tables::Named;
use super::writer::Writer;
use super::{Hazards, Module, fast_math, jam};

/// A user function, as a kernel calls it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Callee {
    pub recipe: Recipe,
    pub variant: Option<Variant>,
    /// Several are [jammed](jam::jam) into one.
    pub calls: usize,
    /// The span of the window that is its last parameter.
    pub window: Option<Dims>,
    /// What the functions before it may have made of its arguments.
    pub arguments: Extremum,
}

/// A user function that has been written.
#[derive(Clone)]
pub(super) struct Defined {
    pub name: String,
    pub returns: String,
    pub hazards: Hazards,
    /// Whether it takes the buffer of [`Constants`].
    pub takes_tables: bool,
    pub extremum: Extremum,
}

impl Module {
    /// Stages and defines a user function, if it is new. It takes the [arguments](Named::arguments)
    /// of `operands`, whose shapes follow from their types.
    pub(super) fn function(
        &mut self,
        callee @ Callee { recipe, variant, calls, window, arguments }: Callee,
        operands: &[&Named],
    ) -> Result<Defined> {
        if let Some(defined) = self.defined.get(&callee) {
            return Ok(defined.clone());
        }
        let mut function = (recipe.stage)()?;
        let mut findings =
            variant.map_or_else(|| Findings::general(&function), |it| it.findings.clone());
        findings.apply(&mut function);
        if let Some(span) = window {
            Findings::of_window(&function, span).apply(&mut function);
        }
        if self.has_fast_math {
            fast_math::relax(&mut function);
        }
        let mut returns = *recipe.returns;
        if calls > 1 {
            returns = Type::Array(recipe.returns, calls);
            jam::jam(&mut function, &mut findings, returns, calls);
        }
        let MinChains { cuts, result: extremum } =
            MinChains::find(&function, arguments, most_unrolled_trips(window));
        let mut writer =
            Writer::new(&function, &findings, cuts, &mut self.types, &mut self.constants, window);
        let params = function.params.iter().zip(operands);
        let mut params: String = params.map(|(&id, it)| writer.parameters(id, it)).collect();
        if let Some((span, &param)) = window.zip(function.params.last()) {
            writer.state_span(param, span);
        }
        writer.block(&function.body, 1);
        let result = writer.whole(function.result);
        let Writer { text: body, hazards, takes_tables, .. } = writer;
        if takes_tables {
            params += "GLOBAL const u8* tables, ";
        }
        let name = format!("function{}", self.defined.len());
        let returns = self.types.name(returns);
        put!(self.functions, "DEVICE {returns} {name}({params}Fault* fault) {{");
        put!(self.functions, "{body}    return {result};\n}}\n");
        let defined = Defined { name, returns, hazards, takes_tables, extremum };
        self.defined.insert(callee, defined.clone());
        Ok(defined)
    }
}

#[cfg(test)]
mod tests {
    use skel_core::ErrorKind;
    use skel_core::ir::Function;
    use skel_device::{DeviceInfo, Dialect};
    use skel_lang::Value;
    use skel_lang::library::methods::*;
    use skel_lang::stage::{self, Sym, constant};

    use super::*;
    use crate::Chain;
    use crate::kernel::Kernel;
    use crate::template::template;

    /// The source of a kernel around a function to `f32`, for a device without `f64`.
    fn source(stage: fn() -> Result<Function>) -> Result<String> {
        let device = DeviceInfo {
            name: "Narrow".into(),
            compiler: String::new(),
            dialect: Dialect::OpenCl,
            is_gpu: true,
            has_gpu_shapes: true,
            warps: None,
            blocks_may_wait: false,
            has_long_atomics: false,
            is_nvidia: false,
            has_f64: false,
            memory: 1 << 30,
            max_allocation: 1 << 30,
            units: 1,
            max_block_threads: 256,
            max_block_shared: 1 << 15,
            unit_threads: 256,
            unit_shared: 1 << 15,
            unit_registers: None,
            thread_registers: 256,
            max_argument_bytes: 1024,
        };
        let mut chain = Chain::default();
        chain.call(Recipe::new::<()>(&f32::TYPE, stage), None, &[]);
        let kernel = Kernel::new(template!("map"), 1, 1).function("load", &chain);
        Ok(crate::c::source(&kernel, &device)?.text)
    }

    #[test]
    fn a_device_without_f64_takes_f64_constants_but_no_f64_arithmetic() {
        // `f32::of(0.5)`
        let half = source(|| stage::function(|| f32::__staged_of((constant(0.5_f64),))));
        assert!(half.unwrap().contains("= 0.5f;"));
        // `f32::of(0.5.sqrt())`
        fn root() -> Sym<f32> {
            f32::__staged_of((f64::__staged_sqrt((constant(0.5),)),))
        }
        let error = source(|| stage::function(root)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert_eq!(error.to_string(), "Narrow has no f64; use f32, or another backend");
    }
}
