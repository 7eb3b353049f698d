//! Tracks `RLIMIT_AS` and `RLIMIT_DATA` (`ulimit -v` and `ulimit -d`) on Linux.
//!
//! Both count mapped pages, not resident ones, so thread stacks and unused vector capacity count in full.

use std::sync::LazyLock;

/// A byte count for each of the two resources.
#[derive(Clone, Copy)]
struct MappedBytes {
    total: u64,
    data: u64,
}

/// The soft limits, or `None` if both are infinite.
static LIMITS: LazyLock<Option<MappedBytes>> = LazyLock::new(read_limits);

/// Returns the bytes that can still be mapped, or `None` if there is no limit.
///
/// The result excludes a margin for stack growth, for small allocations and for printing a partial result.
pub fn read_available_bytes() -> Option<u64> {
    const MIN_MARGIN_BYTES: u64 = 4 << 20;
    /// The margin also includes `1 / MARGIN_DIVISOR` of the limit.
    const MARGIN_DIVISOR: u64 = 32;
    let limits = (*LIMITS)?;
    let usage = read_usage()?;
    let unmapped_bytes = limits.total.saturating_sub(usage.total).min(limits.data.saturating_sub(usage.data));
    Some(unmapped_bytes.saturating_sub(MIN_MARGIN_BYTES + limits.total.min(limits.data) / MARGIN_DIVISOR))
}

/// Returns true if mapping `bytes` more would stay below the limits. Makes no system call if there is no limit.
pub fn has_address_space(bytes: usize) -> bool {
    read_available_bytes().is_none_or(|available_bytes| (bytes as u64) < available_bytes)
}

/// Returns how many stacks of `stack_bytes` fit in a quarter of the limit, which leaves the rest for the heap.
pub fn get_max_stack_count(stack_bytes: usize) -> usize {
    let Some(limits) = *LIMITS else { return usize::MAX };
    usize::try_from(limits.total.min(limits.data) / 4).unwrap_or(usize::MAX) / stack_bytes
}

/// Limits glibc to one malloc arena per GiB of `RLIMIT_AS`, because each additional arena maps 64 MiB.
///
/// Must be called before the process starts a thread.
pub fn limit_malloc_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(limits) = *LIMITS
        && let Ok(arena_count) = i32::try_from(limits.total >> 30)
    {
        // SAFETY: `mallopt` takes no pointers, and any positive arena count is valid.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arena_count.max(1)) };
    }
}

cfg_select! {
    target_os = "linux" => {
        fn read_limits() -> Option<MappedBytes> {
            let [total, data] = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
                let mut limit = libc::rlimit64 { rlim_cur: u64::MAX, rlim_max: u64::MAX };
                // SAFETY: `limit` is valid for writes. A failed call leaves it infinite.
                unsafe { libc::getrlimit64(resource, &mut limit) };
                limit.rlim_cur
            });
            (total.min(data) < u64::MAX).then_some(MappedBytes { total, data })
        }

        fn read_usage() -> Option<MappedBytes> {
            // SAFETY: `sysconf` has no preconditions.
            let page_bytes = u64::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?;
            let statm = std::fs::read_to_string("/proc/self/statm").ok()?;
            let parse_column = |index| Some(statm.split(' ').nth(index)?.parse::<u64>().ok()? * page_bytes);
            Some(MappedBytes { total: parse_column(0)?, data: parse_column(5)? })
        }
    }
    _ => {
        fn read_limits() -> Option<MappedBytes> {
            None
        }

        fn read_usage() -> Option<MappedBytes> {
            None
        }
    }
}
