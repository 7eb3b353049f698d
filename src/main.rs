//! The `minsteps` command.

#[global_allocator]
static ALLOCATOR: minsteps::Allocator = minsteps::Allocator;

fn main() -> std::process::ExitCode {
    minsteps::run_command_line()
}
