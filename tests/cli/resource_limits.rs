//! Runs under `ulimit -v` and `ulimit -d`.

#![cfg(target_os = "linux")]

use std::os::unix::process::CommandExt;

use serde_json::{Value as Json, json};

use crate::harness::{TestCommand, create_command};

#[derive(Clone, Copy, Debug)]
enum Resource {
    AddressSpace,
    Data,
}

/// Runs `test_command` with `resource` limited to `mebibytes`. Returns the exit code and the JSON results.
fn run_with_limit(test_command: TestCommand, resource: Resource, mebibytes: libc::rlim_t) -> (Option<i32>, Vec<Json>) {
    let resource = match resource {
        Resource::AddressSpace => libc::RLIMIT_AS,
        Resource::Data => libc::RLIMIT_DATA,
    };
    let limit = libc::rlimit { rlim_cur: mebibytes << 20, rlim_max: mebibytes << 20 };
    let mut command = test_command.build_command();
    // SAFETY: the closure only makes a system call, with a pointer to its own `limit`.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(resource, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        });
    }
    let output = command.arg("--json").output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    (output.status.code(), stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
fn explore_prints_completed_layers_at_memory_limit() {
    for resource in [Resource::AddressSpace, Resource::Data] {
        for options in ["--threads 1", "--threads 64 --memory 8G"] {
            let (exit_code, results) =
                run_with_limit(create_command(&format!("explore rubiks-cube {options}")), resource, 150);
            assert_eq!(exit_code, Some(3), "{resource:?} {options}");
            assert_eq!(results[0]["layers"].as_array().unwrap()[..5], [1, 18, 243, 3240, 43239]);
            assert_eq!(results[0]["complete"], false);
        }
    }
}

#[test]
fn solve_prints_lower_bound_at_memory_limit() {
    let command = create_command("solve rubiks-cube --search bfs --scramble \"R U F D L B R U F D L B\"");
    let (exit_code, results) = run_with_limit(command, Resource::AddressSpace, 150);
    assert_eq!((exit_code, &results[0]["status"]), (Some(3), &json!("limit")));
    assert!((4..=12).contains(&results[0]["lower_bound"].as_u64().unwrap()), "{results:?}");
}

#[test]
fn many_threads_do_not_exhaust_address_space() {
    let (exit_code, results) =
        run_with_limit(create_command("explore pocket-cube --threads 64"), Resource::AddressSpace, 300);
    assert_eq!((exit_code, &results[0]["states"]), (Some(0), &json!(3_674_160)));
}

/// The rule builds a list of over 100 MiB once `x` is 3. No memory check precedes that allocation.
const ALLOCATING_PUZZLE: &str = "start = 'x=0'\ngoal = 'x=2'\nvars.x = '0..4'
moves.m = 'require x < 4; if x == 3 { require len([x] + (0..<3000000 * x)) > 0 }; x = x + 1'";

#[test]
fn failed_allocation_exits_with_code_3() {
    let command = create_command("apply p.toml m --start x=3").with_puzzle(ALLOCATING_PUZZLE);
    let (exit_code, results) = run_with_limit(command, Resource::AddressSpace, 120);
    assert_eq!((exit_code, &results[0]["status"]), (Some(3), &json!("limit")));
}

#[test]
fn failed_allocation_keeps_completed_layers() {
    let puzzle = "start = 'x=0'\nvars.x = '0..1001'
moves.m = 'require x < 1001; if x == 1000 { require len([x] + (0..<9000 * x)) > 0 }; x = x + 1'";
    let (exit_code, results) =
        run_with_limit(create_command("explore p.toml").with_puzzle(puzzle), Resource::AddressSpace, 150);
    assert_eq!(exit_code, Some(3));
    assert_eq!(results[0]["layers"], json!(vec![1; 1001]));
}
