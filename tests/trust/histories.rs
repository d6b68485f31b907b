//! Random chains of skeletons, views, host reads and writes, faults and changes of backend.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::Config;
use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::{backends, cases, devices};

use crate::steps::{Half, SMALL, Step, matrix};

#[derive(Clone, Copy, Debug)]
enum Event {
    /// On this backend, from the next array or the one after it.
    Run(Step, Index, bool),
    Write(Index),
    Read,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Health {
    Good,
    /// It comes of the target of a run that returned a fault, perhaps before it wrote anything.
    Doubtful,
    Spoilt,
}

/// An array, and what it must hold.
struct Tracked {
    array: Matrix<u32>,
    items: Vec<u32>,
    health: Health,
}

impl Tracked {
    fn run(&mut self, step: Step, source: &Self, backend: &Backend) {
        let is_fault = step == Step::Divide(0);
        let health = [
            (is_fault, Health::Spoilt),
            (step.reads_source(), source.health),
            (step.keeps_target(), self.health),
        ]
        .into_iter()
        .fold(Health::Good, |worst, (counts, it)| if counts && it > worst { it } else { worst });

        if faulted(step.run(&source.array, &mut self.array, backend)) {
            assert_ne!(health, Health::Good, "{step:?} on {backend} has no cause to fault");
            if self.health == Health::Good {
                self.health = Health::Doubtful;
            }
        } else {
            self.health = health;
            if !is_fault {
                step.model(&source.items, &mut self.items, SMALL);
            }
        }
    }

    /// Checks that an access to the items failed only if it may, and did if it must.
    fn settle(&mut self, has_faulted: bool) {
        let found = if has_faulted { Health::Spoilt } else { Health::Good };
        assert!([found, Health::Doubtful].contains(&self.health), "it is {found:?}");
        self.health = found;
    }

    fn read(&mut self) {
        let outcome = self.array.read().map(|items| assert_eq!(items, self.items));
        self.settle(faulted(outcome));
    }

    fn write(&mut self, place: usize) {
        let outcome = self.array.write().map(|items| items[place] = 7);
        self.items[place] = 7;
        self.settle(faulted(outcome));
    }
}

fn faulted(outcome: Result<()>) -> bool {
    outcome.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Fault, "{error}")).is_err()
}

fn event() -> impl Strategy<Value = Event> {
    let half = || select(&[Half::Top, Half::Bottom, Half::Even, Half::OddUpwards][..]);
    let step = prop_oneof![
        20 => select(&Step::ALL[..]),
        4 => (half(), half()).prop_map(|(from, to)| Step::Copy(from, to)),
        4 => prop::option::of(half()).prop_map(Step::Paste),
        1 => Just(Step::Divide(0)),
    ];
    prop_oneof![
        6 => (step, any::<Index>(), any::<bool>()).prop_map(|(a, b, c)| Event::Run(a, b, c)),
        1 => any::<Index>().prop_map(Event::Write),
        2 => Just(Event::Read),
    ]
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 1000, ..cases(300) })]

    #[test]
    fn no_copy_is_ever_stale(history in prop::collection::vec((0..3_usize, event()), 1..40)) {
        let adaptive = devices().into_iter().map(|it| format!("adaptive:{it}").parse().unwrap());
        let backends: Vec<Backend> = backends().into_iter().chain(adaptive).collect();
        let mut arrays = [1, 2, 3]
            .map(|seed| matrix(seed, SMALL))
            .map(|(array, items)| Tracked { array, items, health: Health::Good });

        for (n, event) in history {
            match event {
                Event::Run(step, backend, skips) => {
                    let pair = [n, (n + 1 + usize::from(skips)) % 3];
                    let [target, source] = arrays.get_disjoint_mut(pair).unwrap();
                    target.run(step, source, backend.get(&backends));
                }
                Event::Write(place) => arrays[n].write(place.index(SMALL[0] * SMALL[1])),
                Event::Read => arrays[n].read(),
            }
        }
        arrays.iter_mut().for_each(Tracked::read);
    }
}
