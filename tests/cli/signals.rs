//! SIGTERM and SIGHUP have the effect of Ctrl-C.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::harness::create_command;

pub fn send_signal(child: &Child, signal: libc::c_int) {
    // SAFETY: `kill` takes no pointers, and the child has not been reaped, so its process ID is still valid.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// Overrides the SIGHUP disposition that the child would inherit from the test runner.
pub fn set_hangup_disposition(command: &mut Command, disposition: libc::sighandler_t) {
    // SAFETY: `signal` is async-signal-safe, and `disposition` is `SIG_DFL` or `SIG_IGN`.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGHUP, disposition);
            Ok(())
        });
    }
}

fn spawn_piped(mut command: Command, hangup_disposition: libc::sighandler_t) -> Child {
    set_hangup_disposition(&mut command, hangup_disposition);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn read_status_field(child: &Child, name: &str) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    status.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim().into()
}

#[test]
fn batch_keeps_completed_results_on_signal() {
    let sorted: Vec<_> = (1..=30).map(|size| size.to_string()).collect();
    let shuffled: Vec<_> = (1..=30).map(|size| (size * 7 % 31).to_string()).collect();
    for signal in [libc::SIGTERM, libc::SIGHUP] {
        let command = create_command("solve pancake --set n=30 --search bfs --starts starts.txt")
            .with_file("starts.txt", format!("{}\n{}\n", sorted.join(" "), shuffled.join(" ")));
        let mut child = spawn_piped(command.build_command(), libc::SIG_DFL);
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "0");
        send_signal(&child, signal);
        assert!(lines.all(|line| line == "limit"));
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert!(output.stderr.starts_with(b"interrupted"));
    }
}

#[test]
fn explore_keeps_completed_layers_on_signal() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let command = create_command("explore rubiks-cube --json");
        let child = spawn_piped(command.build_command(), libc::SIG_DFL);
        // The resident set only exceeds 48 MiB long after layer 3.
        while read_status_field(&child, "VmRSS:").trim_end_matches(" kB").parse::<u64>().unwrap() < 48 << 10 {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        send_signal(&child, signal);
        let output = child.wait_with_output().unwrap();
        let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert_eq!(result["layers"].as_array().unwrap()[..4], [1, 18, 243, 3240]);
    }
}

#[test]
fn sighup_stays_ignored_under_nohup() {
    let command = create_command("solve eight-puzzle --starts -");
    let mut child = spawn_piped(command.build_command(), libc::SIG_IGN);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    writeln!(child.stdin.as_ref().unwrap(), "123456x78").unwrap();
    assert_eq!(lines.next().unwrap(), "2 rr");
    let ignored_signals = u64::from_str_radix(&read_status_field(&child, "SigIgn:"), 16).unwrap();
    assert_ne!(ignored_signals & 1 << (libc::SIGHUP - 1), 0);
    assert_eq!(child.wait().unwrap().code(), Some(0));
}
