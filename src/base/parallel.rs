//! A fallible parallel loop with per-thread state, on a lazily created thread pool.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::address_space::{get_max_stack_count, has_address_space};

/// The stack size of a thread that loads or compiles rules, which may nest deeply.
pub const STACK_BYTES: usize = 64 << 20;
const WORKER_STACK_BYTES: usize = STACK_BYTES / 4;

thread_local! {
    /// Each calling thread has its own pool, so that concurrent runs in one process never queue behind each other.
    static POOL: RefCell<Option<Rc<ThreadPool>>> = const { RefCell::new(None) };
}

/// Calls `process` for each of `items` on up to `thread_count` threads, the calling one included.
///
/// Items are claimed in order. The calling thread works with `caller_state`, and each other thread with a state from
/// `create_state`. After an error no further item is claimed, and one of the errors is returned.
pub fn for_each_parallel<T, S, E: Send>(
    thread_count: usize,
    mut items: impl Iterator<Item = T> + Send,
    caller_state: &mut S,
    create_state: impl Fn() -> S + Sync,
    process: impl Fn(&mut S, T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let Some(pool) = get_pool(thread_count.saturating_sub(1)) else {
        return items.try_for_each(|item| process(caller_state, item));
    };
    // Holds the unclaimed items, until it is replaced by the first error.
    let queue = Mutex::new(Ok(items));
    let lock_queue = || queue.lock().expect("no worker panics");
    let claim_item = || lock_queue().as_mut().ok()?.next();
    let drain_queue = |state: &mut S| {
        while let Some(item) = claim_item() {
            if let Err(error) = process(state, item) {
                let mut queue = lock_queue();
                if queue.is_ok() {
                    *queue = Err(error);
                }
            }
        }
    };
    pool.in_place_scope(|scope| {
        for _ in 1..thread_count.min(pool.current_num_threads() + 1) {
            scope.spawn(|_| drain_queue(&mut create_state()));
        }
        drain_queue(caller_state);
    });
    queue.into_inner().expect("no worker panics").map(drop)
}

/// Returns a pool of at least `worker_count` threads, or the largest that the system allows. Returns `None` if
/// `worker_count` is 0 or no thread can start.
fn get_pool(worker_count: usize) -> Option<Rc<ThreadPool>> {
    if worker_count == 0 {
        return None;
    }
    let worker_count = worker_count.min(get_max_stack_count(WORKER_STACK_BYTES));
    POOL.with_borrow_mut(|pool| {
        let current_count = pool.as_ref().map_or(0, |pool| pool.current_num_threads());
        if current_count < worker_count
            && has_address_space(worker_count.saturating_mul(WORKER_STACK_BYTES))
            && let Ok(larger_pool) =
                ThreadPoolBuilder::new().num_threads(worker_count).stack_size(WORKER_STACK_BYTES).build()
        {
            *pool = Some(Rc::new(larger_pool));
        }
        pool.clone()
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use super::*;

    #[test]
    fn every_item_is_processed_once() {
        for thread_count in [1, 2, 5] {
            let sum = AtomicU64::new(0);
            let add = |(): &mut (), item| {
                sum.fetch_add(item, Relaxed);
                Ok::<(), ()>(())
            };
            assert_eq!(for_each_parallel(thread_count, 1..=1000, &mut (), || (), add), Ok(()));
            assert_eq!(sum.into_inner(), 500_500);
        }
    }

    #[test]
    fn an_error_ends_an_unbounded_loop() {
        for thread_count in [1, 3] {
            let fail_at_ten = |(): &mut (), item: u64| if item == 10 { Err(item) } else { Ok(()) };
            assert_eq!(for_each_parallel(thread_count, 0.., &mut (), || (), fail_at_ten), Err(10));
        }
    }
}
