//! The host's memory does not grow with the performance.

use peak_alloc::PeakAlloc;
use skel_remas::{Follower, HOP};

use crate::performance::{SCORE, SOUND};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[test]
fn the_heap_does_not_grow() {
    if !support::child::is_alone() {
        return;
    }
    // The queues of several threads would free their memory lazily.
    let mut follower = Follower::<f32>::new(&SCORE, 1.5, &"cpu:1".parse().unwrap()).unwrap();
    follower.push(&SOUND[..40 * HOP]).unwrap();
    let before = HEAP.current_usage();
    assert_eq!(follower.push(&SOUND[40 * HOP..120 * HOP + 9]).unwrap().len(), 80);
    assert_eq!(HEAP.current_usage(), before);
}
