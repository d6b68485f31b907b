//! `skel convolve`: filters an image or an array.

mod edge;
mod filter;
mod plan;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::builder::{OsStringValueParser, TypedValueParser};
use skel::{Choice, Edge};

use self::filter::Filter;
use self::plan::Plan;
use crate::npy::Floats;
use crate::output::{self, Output};
use crate::raster::{Format, Raster};
use crate::{report, table};

#[derive(clap::Args)]
pub struct Args {
    /// A PNG, JPEG or .npy file
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// Where to write the result: .png or .jpg (rounded and clamped), or .npy (floats)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// gaussian:SIGMA, box:N, sobel, or a file of weights (.npy or a text table)
    #[arg(long, value_parser = OsStringValueParser::new().try_map(Filter::parse))]
    filter: Filter,

    /// What lies beyond the border: clamp, wrap, reflect, mirror, constant[:V], or valid, which
    /// shrinks the result
    #[arg(long, value_name = "MODE", default_value = "clamp", value_parser = edge::parse)]
    edge: Edge<f64>,

    /// Tiling factor from 2 to 16, or 1 for none [default: chosen for the device]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=16))]
    tiling: Option<u8>,

    /// Do not flip the filter
    #[arg(long)]
    correlate: bool,

    #[command(flatten)]
    table: table::Options,
}

impl Args {
    pub fn run(self, choice: Choice) -> Result<()> {
        let unwritable = || output::failure(&self.output);
        if let Filter::File(filter) = &self.filter {
            output::check_results(
                &[(Some(&self.output), "the result")],
                [(&**filter, "the filter")],
            )?;
        }
        let output = Output::check(&self.output)?;
        let format = Format::of(&self.output).with_context(unwritable)?;
        let Raster { samples, storage } = {
            let input = Raster::read(&self.input)?;
            format.check(&input).with_context(unwritable)?;
            input
        };
        let is_double = matches!(samples, Floats::Double(_));
        let backend = &if is_double { choice.computing::<f64>() } else { choice }.open()?;
        let plan = Plan {
            passes: self.filter.passes(samples.shape().len() == 1, self.correlate, self.table)?,
            edge: self.edge,
            tiling: self.tiling.map(usize::from),
            keep_last_channel: storage.alpha,
            backend,
        };

        let start = Instant::now();
        let filtered = match samples {
            Floats::Single(array) => plan.apply(array).map(Floats::Single),
            Floats::Double(array) => plan.apply(array).map(Floats::Double),
        };
        let samples =
            filtered.with_context(|| format!("cannot filter {}", self.input.display()))?;
        let took = start.elapsed();

        let result = Raster { samples, storage };
        output.write(|file| format.encode(&result, file))?;
        report::note(format_args!(
            "wrote {} ({}), filtered on {backend} in {took:.1?}",
            self.output.display(),
            report::shape(result.samples.shape())
        ));
        Ok(())
    }
}
