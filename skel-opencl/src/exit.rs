//! Keeps a process from ending under a driver that works inside it.
//!
//! Such a driver compiles on threads of its own, and crashes if `exit` tears its compiler down
//! meanwhile. A thread's destructors run before all of that, which an `atexit` handler does not.

use std::cell::RefCell;

use crate::queue::Queue;

struct Finish(Queue);

impl Drop for Finish {
    fn drop(&mut self) {
        let _ = self.0.finish();
    }
}

thread_local!(static QUEUES: RefCell<Vec<Finish>> = const { RefCell::new(Vec::new()) });

/// When this thread ends, or ends the process, it first waits for the work in `queue`.
pub(crate) fn finish_first(queue: &Queue) {
    // Windows stops the driver's threads first, so there the wait would never end.
    if cfg!(windows) {
        return;
    }
    let noted = QUEUES.try_with(|queues| {
        if !queues.borrow().iter().any(|known| known.0.is(queue)) {
            queues.borrow_mut().push(Finish(queue.clone()));
        }
    });
    if noted.is_err() {
        // The thread is already ending.
        let _ = queue.finish();
    }
}
