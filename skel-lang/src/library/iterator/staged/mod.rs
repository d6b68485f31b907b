//! Staged, a chain of adaptors is a [`Stream`], which exists only while staging. Whatever consumes it records one
//! counted loop, with the adaptors' closures inlined.

mod adaptors;
mod consumers;
mod sources;
mod stream;
mod window;

use std::marker::PhantomData;

pub use adaptors::Adaptors;
pub use consumers::Consumers;
pub use sources::Sources;
use stream::{Cursor, Stream};

use crate::Value;
use crate::stage::{Effects, Handle, Sym, constant, unsupported};
use skel_core::ty::Type;

/// The staged twin of `IntoIterator`.
#[diagnostic::on_unimplemented(
    message = "a device cannot iterate over `{Self}`",
    note = "it can over a range, a fixed array, a window, a captured vector, or a row `m[i]`"
)]
pub trait Iterable: Value {
    type Item: Value;

    fn stream(this: Sym<Self>) -> Stream;
}

/// The staged twin of `Iterator`.
pub trait StagedIterator: Iterable {}

/// The staged type of every iterator over `T`, but a range.
#[derive(Clone, Copy)]
pub struct Iter<T>(PhantomData<T>);

impl<T: Value> Value for Iter<T> {
    const TYPE: Type = <()>::TYPE;

    fn placeholder() -> Self {
        Self(PhantomData)
    }

    fn __variable(value: Sym<Self>) -> Sym<Self> {
        match value.handle().object::<Stream>() {
            Some(stream) => Sym::at(Handle::of_object(Self::TYPE, Cursor::new((*stream).clone()))),
            None => value,
        }
    }
}

impl<T: Value> Iterable for Iter<T> {
    type Item = T;

    fn stream(this: Sym<Self>) -> Stream {
        let (stream, cursor) = (this.handle().object::<Stream>(), this.handle().object::<Cursor>());
        let stream = stream.map(|it| (*it).clone()).or_else(|| Some(cursor?.rest()));
        stream
            .unwrap_or_else(|| unsupported("on a device, an iterator takes its value in its `let`"))
    }
}

impl<T: Value> StagedIterator for Iter<T> {}

impl Stream {
    /// Its items must be of the type `T`.
    fn typed<T: Value>(self) -> Sym<Iter<T>> {
        Sym::at(Handle::of_object(Iter::<T>::TYPE, self))
    }
}

/// The staged `for`.
pub fn each<I: Iterable>(items: Sym<I>, body: impl Fn(Sym<I::Item>)) -> Sym<()> {
    I::stream(items).for_each(&|item| body(Sym::at(item)));
    constant(())
}

/// The staged `clone`. Copies of an iterator would share what it has counted.
pub struct cloned {}

impl cloned {
    pub fn staged<T: Value>((value,): (Sym<T>,)) -> Sym<T> {
        let counts = |stream: &Stream| stream.effects() == Effects::Writes;
        let handle = value.handle();
        if handle.object::<Cursor>().is_some() || handle.object().is_some_and(|it| counts(&it)) {
            unsupported("on a device, this iterator cannot be cloned; write it a second time");
        }
        value
    }
}
