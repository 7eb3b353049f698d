//! Computes how much memory the Linux control groups of this process leave available.

use std::fs;
use std::path::Path;

/// The file names of one version of the memory controller.
struct Controller {
    limit_files: &'static [&'static str],
    usage_file: &'static str,
    /// The keys in `memory.stat` that count page cache, which the kernel reclaims under pressure.
    page_cache_keys: [&'static str; 2],
}

const V1: Controller = Controller {
    limit_files: &["memory.limit_in_bytes"],
    usage_file: "memory.usage_in_bytes",
    page_cache_keys: ["total_active_file", "total_inactive_file"],
};

const V2: Controller = Controller {
    limit_files: &["memory.max", "memory.high"],
    usage_file: "memory.current",
    page_cache_keys: ["active_file", "inactive_file"],
};

/// Returns `None` if no cgroup limits the memory of this process.
pub fn read_available_bytes() -> Option<u64> {
    let membership = fs::read_to_string("/proc/self/cgroup").ok()?;
    compute_available_bytes(Path::new("/sys/fs/cgroup"), &membership)
}

/// Returns the minimum headroom of the cgroups in `membership`, the text of `/proc/self/cgroup`, and their ancestors.
///
/// The usage of an ancestor includes all its descendants, which accounts for sibling cgroups.
fn compute_available_bytes(mount_point: &Path, membership: &str) -> Option<u64> {
    let mut headrooms = Vec::new();
    for line in membership.lines() {
        let fields: Vec<_> = line.splitn(3, ':').collect();
        let [_, controller_names, cgroup_path] = fields[..] else { continue };
        let (controller, root) = if controller_names.is_empty() {
            (&V2, mount_point.to_path_buf())
        } else if controller_names.split(',').any(|name| name == "memory") {
            (&V1, mount_point.join("memory"))
        } else {
            continue;
        };
        // A container may mount its own cgroup as the root, in which case the deeper directories do not exist.
        for ancestor in Path::new(cgroup_path.trim_start_matches('/')).ancestors() {
            headrooms.extend(read_headroom(&root.join(ancestor), controller));
        }
    }
    headrooms.into_iter().min()
}

/// Returns the limit of the cgroup at `directory` minus its unreclaimable usage, or `None` if it has no limit.
fn read_headroom(directory: &Path, controller: &Controller) -> Option<u64> {
    let read_number = |name: &str| fs::read_to_string(directory.join(name)).ok()?.trim().parse::<u64>().ok();
    let limit = controller.limit_files.iter().filter_map(|name| read_number(name)).min()?;
    let mut usage = read_number(controller.usage_file).unwrap_or(0);
    for line in fs::read_to_string(directory.join("memory.stat")).unwrap_or_default().lines() {
        if let Some((key, value)) = line.split_once(' ')
            && controller.page_cache_keys.contains(&key)
        {
            usage = usage.saturating_sub(value.parse().unwrap_or(0));
        }
    }
    Some(limit.saturating_sub(usage))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_with_files(membership: &str, files: &[(&str, &str)]) -> Option<u64> {
        let mount_point = tempfile::tempdir().unwrap();
        for (name, contents) in files {
            let path = mount_point.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{contents}\n")).unwrap();
        }
        compute_available_bytes(mount_point.path(), membership)
    }

    #[test]
    fn uses_the_lower_of_memory_max_and_memory_high() {
        for (max, high, expected) in
            [("max", "max", None), ("max", "500", Some(400)), ("900", "500", Some(400)), ("300", "max", Some(200))]
        {
            let files = [("job/memory.max", max), ("job/memory.high", high), ("job/memory.current", "100")];
            assert_eq!(compute_with_files("0::/job\n", &files), expected);
        }
    }

    #[test]
    fn subtracts_sibling_usage_from_an_ancestor_limit() {
        let files = [
            ("slice/memory.max", "1000"),
            ("slice/memory.current", "800"),
            ("slice/sibling/memory.max", "710"),
            ("slice/sibling/memory.current", "700"),
            ("slice/user/job/memory.max", "600"),
            ("slice/user/job/memory.current", "100"),
        ];
        assert_eq!(compute_with_files("0::/slice/user/job\n", &files), Some(200));
    }

    #[test]
    fn counts_page_cache_as_available() {
        let stat = "anon 100\nfile 800\nshmem 100\nactive_file 300\ninactive_file 400";
        let files = [("memory.max", "1000"), ("memory.current", "900"), ("memory.stat", stat)];
        assert_eq!(compute_with_files("0::/\n", &files), Some(800));
    }

    #[test]
    fn usage_above_memory_high_leaves_zero() {
        assert_eq!(compute_with_files("0::/\n", &[("memory.high", "100"), ("memory.current", "150")]), Some(0));
    }

    #[test]
    fn reads_a_v1_cgroup_that_a_container_mounts_as_the_root() {
        let files = [
            ("memory/memory.limit_in_bytes", "1000"),
            ("memory/memory.usage_in_bytes", "600"),
            ("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200"),
        ];
        assert_eq!(compute_with_files("5:cpu:/other\n4:memory:/docker/abc\n0::/\n", &files), Some(600));
    }
}
