//! What carries messages among the processes of a cluster.

use std::time::Duration;

/// Bytes on the host, or on a CUDA device if the link [takes those](Link::takes_cuda_memory).
#[derive(Clone, Copy)]
pub struct Region {
    /// The first of them.
    pub first: *mut u8,
    /// Their number.
    pub bytes: usize,
}

/// A message is a header, and then a body of the length that the header implies. Those from one rank to another arrive
/// in order. Only one thread calls it at a time.
pub trait Link: Send {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// How many processes there are.
    fn ranks(&self) -> usize;

    /// Whether a body may lie on a CUDA device.
    fn takes_cuda_memory(&self) -> bool;

    /// Starts to send a message, and does not wait.
    ///
    /// # Safety
    /// The body stays as it is for as long as `owner` lives.
    unsafe fn send(&mut self, to: usize, header: Header, body: Region, owner: Box<dyn Send>);

    /// The next header from a rank, unless none comes within `patience`.
    fn header(&mut self, from: usize, patience: Duration) -> Option<Header>;

    /// Receives the body that follows that header.
    ///
    /// # Safety
    /// The region has its length, and may be written.
    unsafe fn body(&mut self, from: usize, room: Region);

    /// Helps what it has sent on its way, until that has left or `patience` has run out.
    fn flush(&mut self, patience: Duration);

    /// Ends every process.
    fn abort(&mut self) -> !;
}

/// What comes before a body.
pub type Header = [u64; 4];
