//! What a frame moves.

use skel_remas::{Follower, HOP};

use crate::performance::{SCORE, SOUND};

#[test]
fn only_samples_go_in_and_positions_come_out() {
    // A test beside it could take the memory of its replay.
    if !support::child::is_alone() {
        return;
    }
    for backend in support::backends() {
        let mut follower = Follower::<f32>::new(&SCORE, 1.5, &backend).unwrap();
        // By then it has found the tuning.
        let start = backend.counters();
        follower.push(&SOUND[..250 * HOP]).unwrap();
        let before = backend.counters();
        assert_eq!((before - start).kernels_loaded, 0, "{backend}");
        let frames = follower.push(&SOUND[250 * HOP..290 * HOP]).unwrap().len() as u64;
        let spent = backend.counters() - before;
        let transfers = if backend.memory().is_some() { frames } else { 0 };
        assert_eq!((frames, spent.uploads, spent.downloads), (40, transfers, transfers));
        assert_eq!(spent.bytes_uploaded, transfers * size_of::<[f32; HOP]>() as u64);
        assert!(spent.bytes_downloaded <= transfers * 64, "{backend}");
        assert_eq!((spent.kernels_loaded, spent.allocations), (0, 0), "{backend}");
    }
}
