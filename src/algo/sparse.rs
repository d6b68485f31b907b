//! Sparse matrices times vectors.

use skel::prelude::*;
use skel::{Arithmetic, Error, ErrorKind, Result};

/// A matrix in compressed sparse rows, with indices from 0.
///
/// Row `r` holds the entries `offsets[r]..offsets[r + 1]`. Rows may be empty, and their columns
/// unsorted or repeated. Offsets that fall and columns out of range are faults of the product.
#[derive(Clone, Debug)]
pub struct Csr<T: Arithmetic, I: Integer = u32> {
    shape: [usize; 2],
    offsets: Vector<I>,
    columns: Vector<I>,
    values: Vector<T>,
}

impl<T: Arithmetic, I: Integer> Csr<T, I> {
    /// Takes the three arrays of a matrix of `[rows, columns]`, wherever they are.
    ///
    /// # Errors
    /// Unless there is one offset more than there are rows, and a column for each value.
    pub fn new(
        shape: [usize; 2],
        offsets: Vector<I>,
        columns: Vector<I>,
        values: Vector<T>,
    ) -> Result<Self> {
        let [rows, _] = shape;
        if offsets.len().checked_sub(1) != Some(rows) {
            return misfit(format_args!("{rows} rows take one offset more, not {}", offsets.len()));
        }
        if columns.len() != values.len() {
            return misfit(format_args!(
                "there are {} columns for {} values",
                columns.len(),
                values.len()
            ));
        }
        Ok(Self { shape, offsets, columns, values })
    }

    /// `[rows, columns]`
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }
}

/// The product `a x`.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// let (offsets, columns) = (vec![0_u32, 2, 2, 4].into(), vec![0, 2, 1, 2].into());
/// let a = algo::Csr::new([3, 3], offsets, columns, vec![1, 2, 3, 4].into())?;
/// assert_eq!(algo::spmv(&a, &[1, 2, 3])?.run(&backend)?.read()?, [7, 0, 18]);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// Unless `x` has an item for each column.
pub fn spmv<'a, T: Arithmetic, I: Integer>(
    a: &'a Csr<T, I>,
    x: impl Into<View<'a, T, 1>>,
) -> Result<impl Source<1, Item = T>> {
    let x = x.into();
    let [len] = x.shape()?;
    if len != a.shape[1] {
        return misfit(format_args!("a matrix of shape {:?} cannot multiply {len} items", a.shape));
    }
    let products = a.values.zip(&a.columns).map(f!(|(value, column)| value * x[usize::of(column)]));
    Ok(products.sum().segments(&a.offsets))
}

/// `y += a x`
///
/// # Errors
/// As [`spmv`] and [`Source::run_into`].
pub fn spmv_add<'a, T: Arithmetic, I: Integer>(
    a: &'a Csr<T, I>,
    x: impl Into<View<'a, T, 1>>,
    y: impl Target<1, Item = T>,
    backend: &Backend,
) -> Result<()> {
    y.update_with(spmv(a, x)?, f!(|y, product| y + product)).run(backend)
}

fn misfit<T>(message: std::fmt::Arguments) -> Result<T> {
    Err(Error::new(ErrorKind::Shape, message))
}
