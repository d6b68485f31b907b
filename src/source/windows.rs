//! The methods of `Source` that look at the items around each.

macro_rules! windows {
    () => {
        /// Applies `function` to the [`Window`] around each item. `edge` is one mode, or one for each
        /// axis.
        ///
        /// ```
        /// # use skel::prelude::*;
        /// # let backend = Backend::auto()?;
        /// let x = Vector::from(vec![1, 4, 9]);
        /// let slope = x.map_overlap([1], Edge::Clamp, f!(|w| w[1] - w[-1])).run(&backend)?;
        /// assert_eq!(slope.read()?, [3, 8, 5]);
        /// # Ok::<(), skel::Error>(())
        /// ```
        fn map_overlap<U: Element, F>(
            self,
            radius: [usize; N],
            edge: impl Into<[Edge<Self::Item>; N]>,
            function: F,
        ) -> MapOverlap<Self, Self::Item, Stencil<F, U, N>, N>
        where
            F: Func<(Window<'static, Self::Item, N>,), U>,
        {
            MapOverlap::new(self, Stencil::centred(radius, function), edge.into())
        }

        /// Applies `function` to each whole block of `size` items, whose offsets count from its first.
        /// A smaller [`stride`](MapOverlap::stride) makes the blocks overlap.
        ///
        /// ```
        /// # use skel::prelude::*;
        /// # let backend = Backend::auto()?;
        /// let x = Vector::from(vec![1, 4, 9, 2, 7]);
        /// assert_eq!(x.map_pool([2], f!(|w| w[0].max(w[1]))).run(&backend)?.read()?, [4, 9]);
        /// # Ok::<(), skel::Error>(())
        /// ```
        fn map_pool<U: Element, F>(
            self,
            size: [usize; N],
            function: F,
        ) -> MapOverlap<Self, Self::Item, Stencil<F, U, N>, N>
        where
            F: Func<(Window<'static, Self::Item, N>,), U>,
        {
            MapOverlap::new(self, Stencil::cornered(size, function), Edge::Valid.into())
                .stride(size)
        }

        /// Convolves with `filter`, of any shape, as SciPy's `ndimage.convolve` does. Every backend
        /// and tiling gives the same bits, except that a float filter of more than 33 x 33 weights may
        /// go through the Fourier transform: see [`direct`](MapOverlap::direct). A NaN spreads even
        /// under a zero weight, where SciPy skips it.
        ///
        /// ```
        /// # use skel::prelude::*;
        /// # let backend = Backend::auto()?;
        /// let (x, filter) = (Vector::from(vec![1, 2, 3, 4]), Vector::from(vec![1, 10]));
        /// assert_eq!(x.convolve(&filter, Edge::Constant(0)).run(&backend)?.read()?, [12, 23, 34, 40]);
        /// # Ok::<(), skel::Error>(())
        /// ```
        fn convolve<W>(
            self,
            filter: W,
            edge: impl Into<[Edge<Self::Item>; N]>,
        ) -> MapOverlap<Self, Self::Item, Weights<Alike<W, Self::Item, N>>, N>
        where
            Self::Item: Arithmetic + Weighed<W::Item>,
            W: IntoSource<N>,
        {
            let weights = Self::Item::weights(filter.into_source());
            MapOverlap::new(self, Weights { weights, flips: true }, edge.into())
        }

        /// As [`convolve`](Self::convolve), without flipping the filter.
        fn correlate<W>(
            self,
            filter: W,
            edge: impl Into<[Edge<Self::Item>; N]>,
        ) -> MapOverlap<Self, Self::Item, Weights<Alike<W, Self::Item, N>>, N>
        where
            Self::Item: Arithmetic + Weighed<W::Item>,
            W: IntoSource<N>,
        {
            let weights = Self::Item::weights(filter.into_source());
            MapOverlap::new(self, Weights { weights, flips: false }, edge.into())
        }

        /// Convolves along each axis in turn, with a filter for each, as SciPy's `convolve1d` does.
        ///
        /// ```
        /// # use skel::prelude::*;
        /// # let backend = Backend::auto()?;
        /// let m = Matrix::from([[1, 2, 3], [4, 5, 6]]);
        /// let ones = Vector::from([1, 1]);
        /// let sums = m.convolve_separable([&ones, &ones], Edge::Valid).run(&backend)?;
        /// assert_eq!(sums.read()?, [12, 16]);
        /// # Ok::<(), skel::Error>(())
        /// ```
        fn convolve_separable<W>(
            self,
            filters: [W; N],
            edge: impl Into<[Edge<Self::Item>; N]>,
        ) -> MapOverlap<Self, Self::Item, Separable<W, N>, N>
        where
            Self::Item: Arithmetic,
            W: Source<1, Item = Self::Item>,
        {
            MapOverlap::new(self, Separable(filters), edge.into())
        }

        /// The mean of the `size` items around each, as SciPy's `uniform_filter` gives it. If they
        /// are all equal, it is exactly that value.
        ///
        /// ```
        /// # use skel::prelude::*;
        /// # let backend = Backend::auto()?;
        /// let x = Vector::from(vec![3.0_f32, 6.0, 0.0]);
        /// assert_eq!(x.box_mean([3], Edge::Clamp).run(&backend)?.read()?, [4.0, 3.0, 2.0]);
        /// # Ok::<(), skel::Error>(())
        /// ```
        fn box_mean(
            self,
            size: [usize; N],
            edge: impl Into<[Edge<Self::Item>; N]>,
        ) -> MapOverlap<Self, Self::Item, BoxMean<N>, N>
        where
            Self::Item: Float,
        {
            MapOverlap::new(self, BoxMean(size), edge.into())
        }
    };
}
pub(super) use windows;
