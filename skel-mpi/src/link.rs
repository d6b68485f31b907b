//! Skel's messages, as MPI's. A failure of MPI itself ends the job, which is its default.

use std::ffi::c_int;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::{Duration, Instant};

use mpi::environment::Universe;
use mpi::point_to_point::Source;
use mpi::raw::AsRaw;
use mpi::topology::{Communicator, SimpleCommunicator};
use mpi::{Threading, ffi};
use skel_core::link::{Header, Link, Region};
use skel_core::{Result, bail, lock};

use crate::cuda::takes_device_memory;

const HEADER: c_int = 0;
const BODY: c_int = 1;
/// MPI counts in `i32`, so a longer body goes in pieces.
const PIECE_BYTES: usize = 1 << 30;

pub struct MpiLink {
    /// A communicator of its own keeps its messages apart from the program's. The last share in the universe ends MPI, and
    /// so it is dropped last.
    mpi: Option<(SimpleCommunicator, Option<Arc<Universe>>)>,
    rank: usize,
    ranks: usize,
    takes_cuda_memory: bool,
    sending: Vec<Sending>,
}

struct Sending {
    requests: Vec<ffi::MPI_Request>,
    _memory: (Box<Header>, Box<dyn Send>),
}

// SAFETY: MPI is started for calls from any thread, one at a time, and each has its `turn`.
unsafe impl Send for MpiLink {}

/// Held for each call of MPI, since a process may have several clusters on as many threads.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    lock(&TURN)
}

impl MpiLink {
    pub fn open() -> Result<Self> {
        let _turn = turn();
        if mpi::environment::is_finalized() {
            bail!(Unavailable, "MPI has ended, and a process can start it only once");
        }
        static STARTED: OnceLock<Weak<Universe>> = OnceLock::new();
        let started =
            mpi::initialize_with_threading(Threading::Serialized).map(|it| Arc::new(it.0));
        let share = || started.as_ref().map_or_else(Weak::new, Arc::downgrade);
        let universe = STARTED.get_or_init(share).upgrade();
        let world = SimpleCommunicator::world().duplicate();
        Ok(Self {
            rank: world.rank() as usize,
            ranks: world.size() as usize,
            mpi: Some((world, universe)),
            takes_cuda_memory: takes_device_memory(),
            sending: Vec::new(),
        })
    }

    /// Calls MPI, with its communicator.
    fn call<R>(&self, call: impl FnOnce(&SimpleCommunicator) -> R) -> R {
        let _turn = turn();
        call(&self.mpi.as_ref().expect("taken only on drop").0)
    }

    /// This process's number among those on its machine.
    pub fn local_rank(&self) -> usize {
        self.call(|world| world.split_shared(world.rank()).rank() as usize)
    }

    /// Lets go of what has left, and tells whether that is all.
    fn has_sent_all(&mut self) -> bool {
        let _turn = turn();
        self.sending.retain_mut(|Sending { requests, .. }| {
            let (first, count) = (requests.as_mut_ptr(), requests.len() as c_int);
            let mut is_done = 0;
            // SAFETY: they are this process's requests.
            unsafe { ffi::MPI_Testall(count, first, &mut is_done, ffi::RSMPI_STATUSES_IGNORE) };
            is_done == 0
        });
        self.sending.is_empty()
    }
}

impl Drop for MpiLink {
    fn drop(&mut self) {
        let _turn = turn();
        self.mpi = None;
    }
}

/// # Safety
/// The bytes stay as they are until the request is done.
unsafe fn start_sending(
    world: &SimpleCommunicator,
    to: usize,
    (tag, Region { first, bytes }): (c_int, Region),
) -> ffi::MPI_Request {
    // SAFETY: as promised.
    unsafe {
        let mut request = ffi::RSMPI_REQUEST_NULL;
        let world = world.as_raw();
        let (count, to) = (bytes as c_int, to as c_int);
        ffi::MPI_Isend(first.cast(), count, ffi::RSMPI_UINT8_T, to, tag, world, &mut request);
        request
    }
}

fn pieces(Region { first, bytes }: Region) -> impl Iterator<Item = Region> {
    let piece = move |at: usize| Region {
        first: first.wrapping_add(at),
        bytes: PIECE_BYTES.min(bytes - at),
    };
    (0..bytes).step_by(PIECE_BYTES).map(piece)
}

/// Asks until it is done, or `patience` has run out. Each of MPI's tests moves messages on.
fn poll(patience: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() > patience {
            return false;
        }
    }
    true
}

impl Link for MpiLink {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn takes_cuda_memory(&self) -> bool {
        self.takes_cuda_memory
    }

    unsafe fn send(&mut self, to: usize, header: Header, body: Region, owner: Box<dyn Send>) {
        let mut header = Box::new(header);
        let first =
            (HEADER, Region { first: header.as_mut_ptr().cast(), bytes: size_of::<Header>() });
        let parts = [first].into_iter().chain(pieces(body).map(|piece| (BODY, piece)));
        // All in one turn, since whoever has the header holds its own turn until the body comes.
        let requests = self.call(|world| {
            // SAFETY: both are kept until the requests are done.
            parts.map(|part| unsafe { start_sending(world, to, part) }).collect()
        });
        self.sending.push(Sending { requests, _memory: (header, owner) });
    }

    fn header(&mut self, from: usize, patience: Duration) -> Option<Header> {
        self.has_sent_all();
        let from = from as c_int;
        let mut bytes = [0_u8; size_of::<Header>()];
        let has_arrived = |world: &SimpleCommunicator| {
            world.process_at_rank(from).immediate_probe_with_tag(HEADER).is_some()
        };
        poll(patience, || self.call(has_arrived)).then(|| {
            self.call(|it| it.process_at_rank(from).receive_into_with_tag(&mut bytes[..], HEADER));
            std::array::from_fn(|n| u64::from_ne_bytes(bytes.as_chunks().0[n]))
        })
    }

    unsafe fn body(&mut self, from: usize, room: Region) {
        let from = from as c_int;
        for Region { first, bytes } in pieces(room) {
            let count = bytes as c_int;
            // SAFETY: as promised.
            self.call(|world| unsafe {
                let world = world.as_raw();
                let status = ffi::RSMPI_STATUS_IGNORE;
                ffi::MPI_Recv(first.cast(), count, ffi::RSMPI_UINT8_T, from, BODY, world, status);
            });
        }
    }

    fn flush(&mut self, patience: Duration) {
        poll(patience, || self.has_sent_all());
    }

    fn abort(&mut self) -> ! {
        // It takes no turn, which a thread that waits for this rank's peers could hold.
        SimpleCommunicator::world().abort(101)
    }
}
