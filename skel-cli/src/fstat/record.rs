//! A record of a run, as JSON, from which it can be understood and repeated.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use skel::Backend;
use skel_fstat::Pulsar;

use super::label::{NAMES, SPIN};
use super::outcome::Loudest;
use super::{Problem, bank};
use crate::output::Output;

pub fn write(
    path: &Path,
    problem: &Problem,
    loudest: Option<&Loudest>,
    backend: &Backend,
) -> Result<()> {
    let Problem { data, band, grid, sinc_terms, bank, .. } = problem;
    let candidate = |&Loudest { two_f, pulsar, .. }: &Loudest| {
        let Pulsar { template, h0, cos_iota, psi, phi0 } = pulsar;
        let values = bank::values(&template);
        let place = bank.listed().into_iter().chain([SPIN.start]).map(|it| (NAMES[it], values[it]));
        let found =
            [("twoF", two_f.into()), ("h0", h0), ("cosi", cos_iota), ("psi", psi), ("phi0", phi0)];
        place
            .chain(found)
            .map(|(name, value)| (name.into(), value.into()))
            .collect::<Map<_, Value>>()
    };
    let span = data.span()?;
    let record = json!({
        "skel": env!("CARGO_PKG_VERSION"),
        "command": std::env::args_os().map(|it| it.to_string_lossy().into_owned()).collect::<Vec<_>>(),
        "backend": backend.description(),
        "ref_time": bank.ref_time,
        "span": [span.start, span.end],
        "band": [band.low, band.high],
        "dfreq": grid.step,
        "bins": grid.bins,
        "sinc_terms": sinc_terms,
        "templates": bank.len(),
        "loudest": loudest.map(candidate),
    });
    Output::check(path)?.write(|out| Ok(writeln!(out, "{record:#}")?))
}
