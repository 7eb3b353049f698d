//! Random memory access time: a lower bound for any search that probes a table once per move.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crate::filter::RowFilter;
use crate::measurement::measure;
use crate::subject::create_self_command;
use crate::table::{Table, format_number};

pub const CHILD_FLAG: &str = "--memory-child";

const ACCESSES_PER_THREAD: usize = 1 << 25;
/// In accesses. The best distance depends on the processor, so all are tried and the minimum time is reported.
const PREFETCH_DISTANCES: [usize; 3] = [16, 64, 256];

pub fn run(filter: &RowFilter) {
    let core_count = std::thread::available_parallelism().map_or(1, usize::from);
    let mut table = Table::new(
        "Nanoseconds per prefetched random read-modify-write",
        &format!("table | one thread | all {core_count} threads"),
    );
    for mebibytes in [4, 32, 256] {
        let name = format!("{mebibytes} MiB");
        let measure_access_time = |thread_count| {
            let mut command = create_self_command(&format!("{CHILD_FLAG} {mebibytes} {thread_count}"));
            measure(&mut command).get_number("nanoseconds")
        };
        if filter.matches(&name) {
            table.print_row(&name, &[1, core_count].map(measure_access_time).map(format_number));
        }
    }
}

/// Prints the wall time per access when `thread_count` threads share one table. `mebibytes` must be a power of two.
pub fn run_child(mebibytes: usize, thread_count: usize) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    debug_assert!(mebibytes.is_power_of_two());
    let word_count = (mebibytes << 20) / 8;
    let mut allocation = Vec::<AtomicU64>::with_capacity(word_count + HUGE_PAGE_BYTES / 8);
    let offset = allocation.as_ptr().align_offset(HUGE_PAGE_BYTES);
    #[cfg(target_os = "linux")]
    // SAFETY: the range lies inside the allocation, and the advice changes no contents.
    unsafe {
        libc::madvise(allocation.as_mut_ptr().add(offset).cast(), word_count * 8, libc::MADV_HUGEPAGE)
    };
    // A nonzero value forces the pages to be mapped now, and not during the measurement.
    allocation.resize_with(offset + word_count, || AtomicU64::new(1));
    let table = &allocation[offset..];
    let measure_duration = |prefetch_distance| {
        let start_time = Instant::now();
        std::thread::scope(|scope| {
            for thread in 0..thread_count {
                scope.spawn(move || probe_table(table, thread * ACCESSES_PER_THREAD, prefetch_distance));
            }
        });
        start_time.elapsed()
    };
    let durations = PREFETCH_DISTANCES.repeat(2).into_iter().map(measure_duration);
    let min_duration = durations.min().expect("`PREFETCH_DISTANCES` is not empty");
    let access_count = thread_count * ACCESSES_PER_THREAD;
    println!("{{\"nanoseconds\": {}}}", min_duration.as_secs_f64() * 1e9 / access_count as f64);
}

fn probe_table(table: &[AtomicU64], first_access: usize, prefetch_distance: usize) {
    let shift = 64 - table.len().ilog2();
    // Two rounds of mixing, so that the hardware sees no stride.
    let get_word = |access: usize| {
        let mixed = (access as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        &table[((mixed ^ (mixed >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> shift) as usize]
    };
    for access in first_access..first_access + ACCESSES_PER_THREAD {
        prefetch(get_word(access + prefetch_distance));
        // A plain load and store: a locked instruction would measure the lock, not the memory.
        let word = get_word(access);
        word.store(word.load(Relaxed) ^ access as u64, Relaxed);
    }
}

fn prefetch(_word: &AtomicU64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_word.as_ptr().cast());
    }
}
