//! What a radix sort moves.

use skel::Result;
use skel::prelude::*;

use super::Key;

/// Keys, and whatever follows them. A partition that fails loses none, and parts none from its value.
pub trait Records<K: Key> {
    /// The size of one.
    const BYTES: usize;

    fn keys(&self) -> &Vector<K>;

    /// Into new memory, which then takes the place of the old. Several passes take a spare too.
    fn partition(
        &mut self,
        buckets: usize,
        bucket: impl Func<(K,), usize>,
        backend: &Backend,
    ) -> Result<()>;

    fn partition_in_place(
        &mut self,
        buckets: usize,
        bucket: impl Func<(K,), usize>,
        backend: &Backend,
    ) -> Result<()>;
}

impl<K: Key> Records<K> for &mut Vector<K> {
    const BYTES: usize = size_of::<K>();

    fn keys(&self) -> &Vector<K> {
        self
    }

    fn partition(
        &mut self,
        buckets: usize,
        bucket: impl Func<(K,), usize>,
        backend: &Backend,
    ) -> Result<()> {
        **self = self.keys().partition(buckets, bucket).run(backend)?;
        Ok(())
    }

    fn partition_in_place(
        &mut self,
        buckets: usize,
        bucket: impl Func<(K,), usize>,
        backend: &Backend,
    ) -> Result<()> {
        self.view_mut().partition_in_place(buckets, bucket).run(backend)
    }
}

pub struct KeysAndValues<'a, K, V> {
    keys: &'a mut Vector<K>,
    values: &'a mut Vector<V>,
}

impl<'a, K: Key, V: Element> KeysAndValues<'a, K, V> {
    /// Fails if the lengths differ.
    pub fn new(keys: &'a mut Vector<K>, values: &'a mut Vector<V>) -> Result<Self> {
        keys.zip(&*values).shape()?;
        Ok(Self { keys, values })
    }
}

impl<K: Key, V: Element> Records<K> for KeysAndValues<'_, K, V> {
    const BYTES: usize = size_of::<K>() + size_of::<V>();

    fn keys(&self) -> &Vector<K> {
        self.keys
    }

    fn partition(
        &mut self,
        buckets: usize,
        bucket: impl Func<(K,), usize>,
        backend: &Backend,
    ) -> Result<()> {
        let pairs = self.keys.zip(&*self.values);
        let moved = pairs.partition(buckets, f!(|(key, _)| bucket.call((key,))));
        (*self.keys, *self.values) = moved.unzip(backend)?;
        Ok(())
    }

    fn partition_in_place(
        &mut self,
        buckets: usize,
        bucket: impl Func<(K,), usize>,
        backend: &Backend,
    ) -> Result<()> {
        let pairs = (&mut *self.keys, &mut *self.values);
        pairs.partition_in_place(buckets, f!(|(key, _)| bucket.call((key,)))).run(backend)
    }
}
