//! `skel spmv`: multiplies a sparse matrix by a vector.

mod matrix;
mod value;
mod vector;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use skel::algo;
use skel::prelude::*;

use self::value::Value;
use self::vector::Expected;
use crate::market::{Field, Reader};
use crate::output::{self, Output};
use crate::report::{self, unreadable};
use crate::table;

#[derive(clap::Args)]
pub struct Args {
    /// A Matrix Market file, plain or gzipped
    #[arg(value_name = "MATRIX.mtx")]
    matrix: PathBuf,

    /// The vector: a text file with one value a line, or a .npy or Matrix Market file
    #[arg(short, long, value_name = "X.txt")]
    x: PathBuf,

    /// Where to write the product, one value a line, or - for standard output
    #[arg(short, long, value_name = "Y.txt")]
    output: PathBuf,

    /// Take two columns of the vector as real and imaginary parts, even if the matrix is real
    #[arg(long)]
    complex: bool,

    #[command(flatten)]
    table: table::Options,
}

impl Args {
    pub fn run(self, backend: &Backend) -> Result<()> {
        output::check_results(
            &[(Some(&self.output), "the result")],
            [(&*self.matrix, "the matrix")],
        )?;
        let output = Output::check(&self.output)?;
        let reader =
            Reader::open(&self.matrix).with_context(|| unreadable(self.matrix.display()))?;
        let expected = Expected {
            matrix: &self.matrix,
            len: reader.header.columns as usize,
            matrix_is_complex: reader.header.field == Field::Complex,
            pairs: self.complex,
            options: self.table,
        };
        let x = expected.read(&self.x).with_context(|| unreadable(self.x.display()))?;
        if let Some(at) = x.values.iter().position(|value| !value.is_finite()) {
            report::warn(format_args!("{}: value {} is not finite", self.x.display(), at + 1));
        }
        if expected.matrix_is_complex || x.is_complex {
            self.multiply::<Complex<f64>>(reader, x.values, output, backend)
        } else {
            self.multiply::<f64>(reader, x.values, output, backend)
        }
    }

    fn multiply<T: Value>(
        &self,
        reader: Reader,
        x: Vec<Complex<f64>>,
        output: Output,
        backend: &Backend,
    ) -> Result<()> {
        let x: Vector<T> = x.into_iter().map(T::narrow).collect();
        let a = matrix::read::<T>(reader).with_context(|| unreadable(self.matrix.display()))?;

        let start = Instant::now();
        let y = algo::spmv(&a, &x).and_then(|product| product.run(backend)?.into_vec());
        let y = y.with_context(|| format!("cannot multiply by {}", self.matrix.display()))?;
        let took = start.elapsed();

        output.write(|file| Ok(y.iter().try_for_each(|value| value.write_line(file))?))?;
        report::note(format_args!(
            "wrote {} ({} {} values), multiplied on {backend} in {took:.1?}",
            output::name(&self.output, "output"),
            y.len(),
            T::KIND
        ));
        Ok(())
    }
}
