//! Measures the physical memory that this process uses and can still use.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{address_space, cgroup};

/// Returns the resident set size in bytes, or 0 if it is unknown.
pub fn get_memory_usage() -> u64 {
    read_resident_bytes().unwrap_or(0)
}

/// Returns the bytes that this process can still allocate within system memory, its cgroups and its resource limits.
pub fn get_available_memory() -> u64 {
    let bounds = [read_system_available_bytes(), cgroup::read_available_bytes(), address_space::read_available_bytes()];
    bounds.into_iter().flatten().min().unwrap_or(u64::MAX)
}

fn read_resident_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    let pid = sysinfo::get_current_pid().ok()?;
    let refresh_kind = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, refresh_kind);
    Some(system.process(pid)?.memory())
}

fn read_system_available_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}
