//! A chain as the C functions that a template calls.

use skel_core::Result;

use super::steps::Form;
use super::{Hazards, Module};
use crate::chain::Step;
use crate::kernel::Port;

impl Module {
    /// The functions of a port, and what can go wrong in them.
    pub(super) fn port(&mut self, port: &Port) -> Result<(String, Hazards)> {
        let Port { name, chain, .. } = *port;
        let mut text = String::new();
        let mut params = String::from("ENV_PARAMS");
        if chain.shape.is_some() {
            params += ", Position position";
            put!(text, "POSITIONS({name}, {})", port.first_axis());
        }
        let mut arguments = Vec::new();
        for (step, ty) in &chain.steps {
            if let Step::Argument(n) = step {
                arguments.push((n, self.types.name(**ty)));
            }
        }
        arguments.sort_unstable();
        let stores = matches!(chain.steps.last(), Some((Step::Store(..), _)));
        let result = self.types.name(*chain.result());
        let last = format!("s{}", chain.steps.len() - 1);

        let list: String = arguments.iter().map(|(n, ty)| format!(", {ty} argument{n}")).collect();
        put!(text, "DEVICE {} {name}({params}{list}) {{", if stores { "void" } else { &result });
        let (steps, hazards) = self.steps(port, Form::Alone)?;
        text += &steps;
        put!(text, "{}}}\n", if stores { String::new() } else { format!("    return {last};\n") });
        put!(text, "#define {name}_LOOPS {}", u8::from(hazards.loops));

        if let Some(len) = port.cell {
            let params = format!("ENV_PARAMS, const Position* positions, {result}* results");
            put!(text, "DEVICE void {name}_cell({params}) {{");
            put!(text, "{}}}\n", self.steps(port, Form::Cell(len))?.0);
        }
        let Some(packet) = port.packet else { return Ok((text, hazards)) };
        let (mut before, mut after) = (String::new(), String::new());
        for (n, array) in chain.streams().filter(|(_, it)| port.addressing(&it.layout).is_wide) {
            put!(before, "    {} packet{n}[{packet}];", self.types.name(*array.item));
            let transfer = self.transfer(port, n, packet, "first", &format!("packet{n}"));
            let is_load = matches!(chain.steps[n].0, Step::Load(_));
            put!(if is_load { &mut before } else { &mut after }, "    {transfer}");
        }
        let each = |(n, ty): &(&usize, String)| match n {
            0 => format!(", const {ty}* items"),
            _ => format!(", {ty} argument{n}"),
        };
        let results = (!stores).then(|| format!(", {result}* results"));
        let list: String = arguments.iter().map(each).chain(results).collect();
        put!(text, "#define {name}_PACKET {packet}");
        put!(text, "DEVICE void {name}_packet(ENV_PARAMS, Position first{list}) {{");
        put!(text, "{before}    UNROLL for (int k = 0; k < {packet}; ++k) {{");
        if port.packets_stay_in_rows() {
            put!(text, "        Position position = along_row(first, k);");
        } else {
            put!(text, "        Position position = {name}_position(ENV, first.flat + k);");
        }
        text += &self.steps(port, Form::Packet)?.0;
        if !stores {
            put!(text, "        results[k] = {last};");
        }
        put!(text, "    }}\n{after}}}\n");
        Ok((text, hazards))
    }
}
