//! The methods of `Source` that take its Fourier transform.

macro_rules! transforms {
    () => {
        /// The discrete Fourier transform of each line, of any length, along the last axis or
        /// [another](Fft::along). It is unscaled: `X[k] = Σ x[j] exp(-2πi jk / n)`.
        ///
        /// ```
        /// # use skel::prelude::*;
        /// # let backend = Backend::auto()?;
        /// let x = Vector::from(vec![Complex::new(1.0_f32, 0.0), Complex::new(2.0, 0.0)]);
        /// assert_eq!(x.fft().map(f!(|z| z.re)).run(&backend)?.read()?, [3.0, -1.0]);
        /// # Ok::<(), skel::Error>(())
        /// ```
        fn fft<T: Float>(self) -> Fft<Self, T, N>
        where
            Self: Source<N, Item = Complex<T>>,
        {
            Fft::new(self, Direction::Forward)
        }

        /// The inverse of [`fft`](Self::fft), which divides by the length.
        fn ifft<T: Float>(self) -> Fft<Self, T, N>
        where
            Self: Source<N, Item = Complex<T>>,
        {
            Fft::new(self, Direction::Inverse)
        }

        /// The first `n / 2 + 1` results of [`fft`](Self::fft), for lines of `n` reals.
        fn rfft(self) -> Fft<Self, Self::Item, N>
        where
            Self::Item: Float,
        {
            Fft::new(self, Direction::Real)
        }

        /// The inverse of [`rfft`](Self::rfft): lines of `len` reals, from their `len / 2 + 1` bins. As in NumPy, it
        /// ignores the imaginary parts that no reals could give.
        fn irfft<T: Float>(self, len: usize) -> InverseRealFft<Self, T, N>
        where
            Self: Source<N, Item = Complex<T>>,
        {
            InverseRealFft::new(self, len)
        }
    };
}
pub(super) use transforms;
