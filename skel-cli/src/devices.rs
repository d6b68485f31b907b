//! `skel devices`: what was found, and why anything was not.

use anyhow::Result;
use indicatif::HumanBytes;
use serde_json::json;
use skel::Backend;

use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

impl Args {
    /// Lists every device, and marks the one that other subcommands would use.
    pub fn run(self, named: Option<Backend>) -> Result<()> {
        // The list is most needed when SKEL_BACKEND names something absent.
        let default = named.or_else(|| Backend::auto().inspect_err(|why| report::warn(why)).ok());
        let default = default.map(|backend| backend.to_string());
        let format = if self.json { json } else { table };
        report::print(format(&Backend::survey(), default.as_deref()))
    }
}

/// Each device with its family, or why a family has none.
type Survey = [(&'static str, skel::Result<Backend>)];

fn table(survey: &Survey, default: Option<&str>) -> String {
    let lines = survey.iter().map(|(family, device)| match device {
        Ok(backend) => {
            let name = backend.to_string();
            let memory = backend.memory().map(|bytes| format!(", {}", HumanBytes(bytes)));
            let is_default = default.is_some_and(|members| members.split(',').any(|it| it == name));
            let mark = if is_default { " (default)" } else { "" };
            format!("{name:<9} {}{}{mark}", backend.description(), memory.unwrap_or_default())
        }
        Err(why) => format!("{family:<9} not available: {why}"),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn json(survey: &Survey, default: Option<&str>) -> String {
    let (mut devices, mut unavailable) = (Vec::new(), Vec::new());
    for (family, device) in survey {
        match device {
            Ok(backend) => devices.push(json!({
                "backend": backend.to_string(),
                "family": family,
                "description": backend.description(),
                "memory_bytes": backend.memory(),
            })),
            Err(why) => unavailable.push(json!({ "family": family, "reason": why.to_string() })),
        }
    }
    let all = json!({ "default": default, "devices": devices, "unavailable": unavailable });
    format!("{all:#}")
}
