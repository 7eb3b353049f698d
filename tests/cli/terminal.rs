//! Runs the program on a pseudoterminal.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::process::Child;
use std::ptr::{null, null_mut};

use crate::harness::{TestCommand, create_command};
use crate::signals::{send_signal, set_hangup_disposition};

const LEAVE_ALTERNATE_SCREEN: &str = "\x1b[?1049l";

struct TerminalSession {
    master: File,
    child: Child,
    output: Vec<u8>,
}

impl TerminalSession {
    fn spawn(test_command: &TestCommand) -> Self {
        let mut master = -1;
        let mut slave = -1;
        // SAFETY: both pointers are valid for writes, and the others may be null.
        assert_eq!(unsafe { libc::openpty(&mut master, &mut slave, null_mut(), null(), null()) }, 0);
        // SAFETY: `openpty` opened both descriptors, and nothing else owns them. The clones are close-on-exec.
        let [master, slave] = [master, slave].map(|fd| unsafe { File::from_raw_fd(fd) }.try_clone().unwrap());
        let mut command = test_command.build_command();
        set_hangup_disposition(&mut command, libc::SIG_DFL);
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
        Self { master, child: command.spawn().unwrap(), output: Vec::new() }
    }

    /// Appends available output. Returns false once the child has exited and all its output is read.
    fn read_output(&mut self) -> bool {
        loop {
            let has_exited = self.child.try_wait().unwrap().is_some();
            let mut descriptor = libc::pollfd { fd: self.master.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: `descriptor` is one valid `pollfd`.
            if unsafe { libc::poll(&mut descriptor, 1, 100) } > 0 {
                let mut buffer = [0; 4096];
                let byte_count = self.master.read(&mut buffer).unwrap_or(0);
                self.output.extend_from_slice(&buffer[..byte_count]);
                return byte_count > 0;
            }
            if has_exited {
                return false;
            }
        }
    }

    fn wait_for_output(&mut self, expected: &str) {
        while !String::from_utf8_lossy(&self.output).contains(expected) {
            assert!(self.read_output(), "expected {expected:?} in {:?}", String::from_utf8_lossy(&self.output));
        }
    }

    /// Returns the exit code and all output.
    fn wait_for_exit(&mut self) -> (Option<i32>, String) {
        while self.read_output() {}
        (self.child.wait().unwrap().code(), String::from_utf8_lossy(&self.output).into())
    }

    fn is_raw(&self) -> bool {
        // SAFETY: `termios` consists of integers.
        let mut attributes: libc::termios = unsafe { std::mem::zeroed() };
        // SAFETY: `attributes` is valid for writes.
        assert_eq!(unsafe { libc::tcgetattr(self.master.as_raw_fd(), &mut attributes) }, 0);
        attributes.c_lflag & (libc::ICANON | libc::ECHO) == 0
    }
}

#[test]
fn play_restores_the_terminal_on_a_signal() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
        let command = create_command("play magic-board").env("TERM", "xterm");
        let mut session = TerminalSession::spawn(&command);
        session.wait_for_output("Esc quit");
        assert!(session.is_raw());
        send_signal(&session.child, signal);
        let (exit_code, output) = session.wait_for_exit();
        assert_eq!(exit_code, Some(3));
        assert!(output.ends_with(&format!("{LEAVE_ALTERNATE_SCREEN}interrupted\r\n")), "{output:?}");
        assert!(!session.is_raw());
    }
}

#[test]
fn play_restores_the_terminal_when_a_rule_exceeds_the_memory_limit() {
    let puzzle = "start = 'x=0'\nvars.x = '0..2'
moves.m = 'if x == 1 { require len([i + x for i in 0..<9000000]) > 0 }; x = 1 - x'";
    let command = create_command("play p.toml --memory 40M").with_puzzle(puzzle).env("TERM", "xterm");
    let mut session = TerminalSession::spawn(&command);
    session.wait_for_output("Esc quit");
    session.master.write_all(b"m").unwrap();
    let (exit_code, output) = session.wait_for_exit();
    assert_eq!(exit_code, Some(3));
    assert!(output.contains(&format!("{LEAVE_ALTERNATE_SCREEN}out of memory")), "{output:?}");
    assert!(!session.is_raw());
}

#[test]
fn play_ignores_control_and_alt_keys() {
    let command = create_command("play magic-board").env("TERM", "xterm");
    let mut session = TerminalSession::spawn(&command);
    session.wait_for_output("Esc quit");
    // Ctrl-A, Ctrl-B, Alt-A, a plain A, and Ctrl-C to quit.
    session.master.write_all(b"\x01\x02\x1baA\x03").unwrap();
    let (exit_code, output) = session.wait_for_exit();
    assert_eq!(exit_code, Some(0));
    assert!(output.contains("1 move") && !output.contains("2 moves"), "{output:?}");
    assert!(output.ends_with(LEAVE_ALTERNATE_SCREEN) && !session.is_raw());
}

#[test]
fn dumb_terminal_receives_no_escape_codes() {
    for (arguments, expected) in [
        ("play magic-board", "legal moves: A, B, C"),
        ("solve pocket-cube --scramble R --steps", "1. R'"),
        ("explore rubiks-cube --timeout 1500ms", "out of time"),
        ("--help", "Usage:"),
    ] {
        let command = create_command(arguments).env("TERM", "dumb").env("CI", "true");
        let mut session = TerminalSession::spawn(&command);
        session.master.write_all(b"quit\n").unwrap();
        let (_, output) = session.wait_for_exit();
        assert!(output.contains(expected) && !output.contains('\x1b'), "{arguments}: {output:?}");
    }
}
