//! A clone is cheap, and a write to it or to its original never shows in the other.

use skel::Result;
use skel::prelude::*;

use crate::{assert_spoilt, backends, counting, devices, spoilt};

fn add_ten(target: ViewMut<u32, 1>, backend: &Backend) -> Result<()> {
    target.update(f!(|v| v + 10)).run(backend)
}

#[test]
fn a_write_to_either_never_shows_in_the_other() -> Result<()> {
    type Write = fn(&mut Vector<u32>, &Vector<u32>, &Backend) -> Result<()>;
    let writes: [(Write, [u32; 3]); 4] = [
        (|it, _, backend| add_ten(it.view_mut(), backend), [10, 11, 12]),
        (|it, _, backend| add_ten(it.view_mut().step(0, 2), backend), [10, 1, 12]),
        (|it, other, backend| other.reverse(0).run_into(it, backend), [2, 1, 0]),
        (|it, _, _| it.write().map(|items| items[1] = 7), [0, 7, 2]),
    ];
    for (maker, writer) in
        backends().iter().flat_map(|a| backends().into_iter().map(move |b| (a, b)))
    {
        for (write, expected) in writes {
            for writes_the_clone in [false, true] {
                let mut written = counting(3, maker)?;
                let mut other = written.clone();
                if writes_the_clone {
                    std::mem::swap(&mut written, &mut other);
                }
                write(&mut written, &other, &writer)?;
                assert_eq!(written.read()?, expected, "{maker}, {writer}");
                assert_eq!(other.read()?, [0, 1, 2], "{maker}, {writer}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_device_copies_once_and_only_for_a_write() -> Result<()> {
    for backend in devices() {
        let mut original = counting(1001, &backend)?;
        let before = backend.counters();
        let mut clone = original.clone();
        assert_eq!(backend.counters(), before);

        add_ten(clone.view_mut(), &backend)?;
        add_ten(clone.view_mut(), &backend)?;
        add_ten(original.view_mut(), &backend)?;
        let after = backend.counters();
        assert_eq!((after.launches - before.launches, after.uploads, after.downloads), (4, 0, 0));
        assert_eq!((clone, original), ((20..1021).collect(), (10..1011).collect()));
    }
    Ok(())
}

#[test]
fn a_fault_is_cloned_but_does_not_spread() -> Result<()> {
    for backend in backends() {
        let original = spoilt(&backend);
        let (mut changed, mut rewritten) = (original.clone(), original.clone());
        let change = changed.update(f!(|v| v + 1.0)).run(&backend);
        assert_spoilt(change.and_then(|()| changed.into_vec()));

        View::from(&[4.0; 3]).run_into(&mut rewritten, &backend)?;
        assert_eq!(rewritten.read()?, [4.0; 3]);
        assert_spoilt(original.read());

        let good = counting(3, &backend)?;
        let mut bad = good.clone();
        assert_spoilt(bad.update(f!(|v| 6 / v)).run(&backend).and_then(|()| bad.into_vec()));
        assert_eq!(good.read()?, [0, 1, 2]);
    }
    Ok(())
}
