//! Routes the signals that request termination to one handler.

/// Runs `handler` on a dedicated thread on SIGINT, SIGTERM and SIGHUP, or on a Windows console control event.
///
/// SIGHUP stays ignored if the parent process ignored it, as `nohup` does.
pub fn set_termination_handler(handler: impl FnMut() + Send + 'static) {
    #[cfg(unix)]
    let hangup_action = get_action(libc::SIGHUP);
    // A command still works without the handler.
    let _ = ctrlc::set_handler(handler);
    #[cfg(unix)]
    if hangup_action.sa_sigaction == libc::SIG_IGN {
        set_action(libc::SIGHUP, &hangup_action);
    }
}

/// Treats SIGQUIT as SIGTERM, so that it cannot leave the terminal in raw mode.
pub fn handle_quit_signal() {
    #[cfg(unix)]
    set_action(libc::SIGQUIT, &get_action(libc::SIGTERM));
}

#[cfg(unix)]
fn get_action(signal: libc::c_int) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, namely the default action.
    let mut action = unsafe { std::mem::zeroed() };
    // SAFETY: `action` is valid for writes, and a null new action changes nothing.
    unsafe { libc::sigaction(signal, std::ptr::null(), &mut action) };
    action
}

#[cfg(unix)]
fn set_action(signal: libc::c_int, action: &libc::sigaction) {
    // SAFETY: `action` comes from `get_action`, and the handler of `ctrlc` does not depend on the signal number.
    unsafe { libc::sigaction(signal, action, std::ptr::null_mut()) };
}
