//! Turns a failed allocation into an error or a call to a handler, where Rust would abort the process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::{Mutex, OnceLock};

use super::address_space::has_address_space;

static FAILURE_HANDLER: OnceLock<fn() -> !> = OnceLock::new();
/// Freed just before the handler runs, so that the handler can allocate.
static EMERGENCY_RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

thread_local! {
    /// True while the caller of the allocator handles a failure itself.
    static IS_FALLIBLE: Cell<bool> = const { Cell::new(false) };
}

/// The system allocator, with a handler for failed allocations.
pub struct Allocator;

// SAFETY: every method forwards its arguments to `System` and returns its result. The handler does not unwind.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        check_allocation(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        check_allocation(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller upholds the same contract, and `pointer` came from `System`.
        check_allocation(unsafe { System.realloc(pointer, layout, new_size) })
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the same contract, and `pointer` came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[inline]
fn check_allocation(pointer: *mut u8) -> *mut u8 {
    if pointer.is_null() {
        handle_failure();
    }
    pointer
}

/// Is `extern "C"` so that a panic in the handler aborts and cannot unwind out of the allocator.
#[cold]
extern "C" fn handle_failure() {
    if !IS_FALLIBLE.get()
        && let Some(handler) = FAILURE_HANDLER.get()
    {
        if let Ok(mut reserve) = EMERGENCY_RESERVE.lock() {
            *reserve = Vec::new();
        }
        handler();
    }
}

/// Registers the function that ends the process when [`Allocator`] fails outside [`try_reserve`].
///
/// `handler` runs on the failing thread, which may hold locks. It is reentered if one of its own allocations fails.
pub fn set_allocation_failure_handler(handler: fn() -> !) {
    const RESERVE_BYTES: usize = 2 << 20;
    FAILURE_HANDLER.get_or_init(|| handler);
    let reserve = Vec::with_capacity(RESERVE_BYTES);
    *EMERGENCY_RESERVE.lock().expect("no thread panics") = reserve;
}

/// Reserves capacity for `additional` more items, and returns false if that is impossible.
///
/// Close to an address space limit, the capacity grows by an eighth instead of doubling.
pub fn try_reserve<T>(items: &mut Vec<T>, additional: usize) -> bool {
    const MIN_CHECKED_BYTES: usize = 1 << 20;
    const MIN_GROWTH_ITEMS: usize = 8;
    for growth in [items.len(), items.len() / 8] {
        let item_count = growth.max(additional).max(MIN_GROWTH_ITEMS);
        let bytes = item_count.saturating_mul(size_of::<T>());
        if bytes < MIN_CHECKED_BYTES || has_address_space(bytes) {
            IS_FALLIBLE.set(true);
            let result = items.try_reserve_exact(item_count);
            IS_FALLIBLE.set(false);
            if result.is_ok() {
                return true;
            }
        }
    }
    false
}
