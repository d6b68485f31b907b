//! One member's machine and post, for the length of a run.
//!
//! Its first failure sticks. From then on it computes nothing, but keeps to every exchange, so nobody waits for it in vain.
//! A method that gives a `Result` fails on all members at once, or on none.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use skel_core::layout::Dims;
use skel_core::ty::Type;
use skel_core::{Error, ErrorKind, Result, error};

use super::local::{Local, Place};
use crate::array::{Memory, Parcel, bytes_of};
use crate::cluster::{Letter, Post};
use crate::engine::Engine;

pub struct Worker<'a> {
    pub engine: &'a Engine<'a>,
    pub member: usize,
    pub members: usize,
    pub failure: Option<Error>,
    post: &'a mut dyn Post,
    /// Whether any member in this process has written to a target.
    has_written: &'a AtomicBool,
    /// What is put off, so that the machine can work while parcels travel.
    chores: VecDeque<Chore<'a>>,
    chores_done: usize,
    /// What its device has finished, and can hand the host while it does more.
    outbox: Vec<(usize, Parcel)>,
}

enum Chore<'a> {
    Copy(Local<'a>, Place),
    Receive { from: usize, room: Option<Parcel>, place: Place },
}

impl<'a> Worker<'a> {
    pub fn new(
        engine: &'a Engine<'a>,
        post: &'a mut dyn Post,
        has_written: &'a AtomicBool,
    ) -> Self {
        Self {
            engine,
            member: post.member(),
            members: post.members(),
            failure: None,
            post,
            has_written,
            chores: VecDeque::new(),
            chores_done: 0,
            outbox: Vec::new(),
        }
    }

    /// What `work` gives, unless that fails or something has.
    pub fn attempt<R>(&mut self, work: impl FnOnce(&'a Engine<'a>) -> Result<R>) -> Option<R> {
        if self.failure.is_some() {
            return None;
        }
        work(self.engine).map_err(|why| self.failure = Some(self.post.blame(why))).ok()
    }

    /// The same, with the default in the place of what has failed.
    pub fn or_default<R: Default>(&mut self, work: impl FnOnce(&'a Engine<'a>) -> Result<R>) -> R {
        self.attempt(work).unwrap_or_default()
    }

    pub fn breakdown(&self) -> Option<Error> {
        self.post.breakdown()
    }

    pub fn allocate(&mut self, shape: Dims, item: &'static Type) -> Place {
        let len = shape.iter().product();
        Place::dense(self.or_default(|engine| Parcel::new(len, item.size(), engine)), shape, item)
    }

    /// `items` from the host, on its machine.
    pub fn upload(&mut self, items: &Parcel, shape: Dims, item: &'static Type) -> Place {
        Place::dense(self.or_default(|engine| items.to_machine(engine)), shape, item)
    }

    /// Computes `items` into `places`, and its `total` if it has one.
    pub fn launch(&mut self, items: &Local, places: &[Place], total: Option<&Place>) {
        if self.failure.is_none() {
            let outcome = self.launch_on(self.engine, items, places, total);
            self.or_default(|_| outcome);
        }
    }

    /// The same on any `engine` of its machine. A failure does not stick.
    pub fn launch_on(
        &self,
        engine: &Engine,
        items: &Local,
        places: &[Place],
        total: Option<&Place>,
    ) -> Result<()> {
        let outcome = items.launch(engine, places, total).map(drop);
        // Only a fault comes halfway through.
        if outcome.as_ref().err().is_none_or(|why| why.kind() == ErrorKind::Fault) {
            self.has_written.fetch_or(places.iter().any(|place| place.parcel.is_target), Relaxed);
        }
        outcome
    }

    pub fn store(&mut self, local: &Local) -> Place {
        self.catch_up();
        let stored = self.or_default(|engine| Ok(local.store(engine)?.parcel));
        Place::dense(stored, local.shape, local.item)
    }

    pub fn download(&mut self, local: &Local) -> Parcel {
        self.catch_up();
        self.or_default(|engine| local.download(engine))
    }

    /// Sends the items of `local`, which waits for no chore.
    pub fn send_items(&mut self, to: usize, local: &Local) {
        let packed = self.or_default(|engine| Ok(local.store(engine)?.parcel));
        self.send(to, packed);
    }

    /// Nobody writes `parcel` again.
    pub fn send(&mut self, to: usize, parcel: Parcel) {
        let direct = parcel.gpu.filter(|gpu| self.post.carries_from(gpu, to));
        let aside = parcel.gpu.filter(|gpu| direct.is_none() && gpu.copies_aside());
        let parcel = self.or_default(|engine| match direct.or(aside) {
            Some(gpu) => engine.wait_for_faults().and_then(|()| gpu.finish()).map(|()| parcel),
            None => parcel.to_host(engine),
        });
        if aside.is_some() {
            return self.outbox.push((to, parcel));
        }
        self.empty_outbox();
        let letter = self.letter(parcel);
        self.post.send(to, letter);
    }

    fn empty_outbox(&mut self) {
        for (to, parcel) in std::mem::take(&mut self.outbox) {
            let parcel = self.or_default(|engine| parcel.to_host_aside(engine));
            let letter = self.letter(parcel);
            self.post.send(to, letter);
        }
    }

    /// The next parcel from a member, which that has on the host.
    pub fn receive(&mut self, from: usize) -> Parcel {
        self.catch_up_to(self.chores());
        self.open(from, None)
    }

    /// Has the next parcel from a member go to `place`, as a chore.
    pub fn expect(&mut self, from: usize, place: Place) {
        let room = match self.engine.gpu().filter(|gpu| gpu.copies_aside()) {
            None => place.stretch(),
            // Work that is queued may still use memory that the pool hands out.
            Some(gpu) => {
                let room = self.allocate(place.layout.shape, place.item).parcel;
                self.attempt(|_| gpu.finish()).map(|()| room)
            }
        };
        self.chores.push_back(Chore::Receive { from, room, place });
    }

    /// Has `local` computed into `place`, as a chore.
    pub fn copy_later(&mut self, local: Local<'a>, place: Place) {
        self.chores.push_back(Chore::Copy(local, place));
    }

    /// How many chores there have been so far.
    pub fn chores(&self) -> usize {
        self.chores_done + self.chores.len()
    }

    /// Does all chores, and sees off what it has sent.
    pub fn catch_up(&mut self) {
        self.empty_outbox();
        self.catch_up_to(self.chores());
        self.post.flush();
    }

    /// Does the first so many of all chores.
    pub fn catch_up_to(&mut self, chores: usize) {
        while self.chores_done < chores {
            self.chores_done += 1;
            let (items, place) = match self.chores.pop_front().expect("it was counted") {
                Chore::Copy(items, place) => (items, place),
                Chore::Receive { from, room, place } => {
                    let parcel = self.arrival(from, room, place.layout.items() * place.item.size());
                    if place.stretch().is_some_and(|stretch| stretch.is(&parcel)) {
                        continue;
                    }
                    (Place::dense(parcel, place.layout.shape, place.item).local(), place)
                }
            };
            self.launch(&items, &[place], None);
        }
    }

    /// The next parcel from a member, of so many `bytes`, on this one's machine. That may be `room`.
    fn arrival(&mut self, from: usize, room: Option<Parcel>, bytes: usize) -> Parcel {
        let offered =
            room.as_ref().filter(|it| it.gpu.is_none_or(|gpu| self.post.delivers_to(gpu)));
        let parcel = self.open(from, offered);
        self.or_default(|engine| match room {
            _ if parcel.bytes != bytes => {
                Err(error!(Cluster, "rank {from} has sent {} bytes, not {bytes}", parcel.bytes))
            }
            Some(room @ Parcel { gpu: Some(gpu), .. }) if parcel.gpu.is_none() => gpu
                .upload_aside(&room.device(engine)?, parcel.contents(), engine.tally)
                .map(|()| room),
            _ => parcel.to_machine(engine),
        })
    }

    /// Joins every member's parcel on the host, in order, but for those that are empty.
    pub fn fold(
        &mut self,
        own: Parcel,
        join: &dyn Fn(&Parcel, &Parcel) -> Letter,
    ) -> Result<Parcel> {
        self.catch_up();
        let letter = self.letter(own);
        self.post.fold(letter, &|a, b| match (a.bytes, b.bytes) {
            (0, _) => Ok(b.clone()),
            (_, 0) => Ok(a.clone()),
            _ => join(a, b),
        })
    }

    /// Every member's parcel on the host, one after another.
    pub fn concatenate(&mut self, own: Parcel) -> Result<Parcel> {
        self.catch_up();
        let letter = self.letter(own);
        self.post.concatenate(letter)
    }

    /// Every member's numbers, one after another.
    pub fn share_numbers(&mut self, own: &[usize]) -> Result<Vec<usize>> {
        let own = self.or_default(|_| Parcel::joining(&[bytes_of(own)]));
        let all = self.concatenate(own)?;
        // SAFETY: every member has given such.
        Ok(unsafe { all.items() }.to_vec())
    }

    /// Fails on all members if any has.
    pub fn agree(&mut self) -> Result<()> {
        self.catch_up();
        self.or_default(Engine::wait_for_faults);
        self.concatenate(Parcel::EMPTY).map(drop)
    }

    fn letter(&self, parcel: Parcel) -> Letter {
        self.failure.clone().map_or(Ok(parcel), Err)
    }

    fn open(&mut self, from: usize, room: Option<&Parcel>) -> Parcel {
        self.empty_outbox();
        let letter = self.post.receive(from, room);
        self.or_default(|_| letter)
    }
}
