//! Says when the follower loses the player, and when it finds them again.

use skel_remas::Position;

use crate::report;

/// Later ones are only counted, so that a wrong score does not fill the screen.
const MOST_REPORTS: usize = 10;

#[derive(Default)]
pub struct Losses {
    is_lost: bool,
    count: usize,
    /// Of the frames in which something is played.
    frames: u64,
    lost_frames: u64,
}

impl Losses {
    /// What there is to say about one more position.
    pub fn watch(&mut self, position: &Position) -> Option<String> {
        let Position { audio_seconds, score_seconds, is_lost, is_pause, .. } = *position;
        self.frames += u64::from(!is_pause);
        self.lost_frames += u64::from(is_lost && !is_pause);
        if is_lost == std::mem::replace(&mut self.is_lost, is_lost) {
            return None;
        }
        self.count += usize::from(is_lost);
        (self.count <= MOST_REPORTS).then(|| match is_lost {
            true => format!("lost at {audio_seconds:.1} s: the sound does not fit the score"),
            false => format!("found at {audio_seconds:.1} s, at {score_seconds:.1} s of the score"),
        })
    }

    /// Warns if it was lost for longer than a few jumps would explain.
    pub fn report(&self, suspects: &str) {
        let percent = 100 * self.lost_frames / self.frames.max(1);
        if percent >= 20 {
            report::warn(format_args!(
                "the follower was lost for {percent}% of the music, and those rows are likely \
                 wrong; check {suspects}"
            ));
        }
    }
}
