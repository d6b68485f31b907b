//! The host's memory does not grow with the performance.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use skel_remas::{Follower, HOP};

use crate::performance::{SCORE, SOUND};

thread_local! {
    /// The bytes that this thread has allocated, less those that it has freed.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn the_heap_does_not_grow() {
    // With one thread, all the work is on this one.
    let mut follower = Follower::<f32>::new(&SCORE, 1.5, &"cpu:1".parse().unwrap()).unwrap();
    follower.push(&SOUND[..40 * HOP]).unwrap();
    let before = HELD.get();
    assert_eq!(follower.push(&SOUND[40 * HOP..120 * HOP + 9]).unwrap().len(), 80);
    assert_eq!(HELD.get(), before);
}
