//! Runs minsteps and its baselines interleaved, as whole processes, and prints Markdown tables.
//!
//! `cargo bench` runs every group, and `cargo bench -- textbook memory` runs the named groups. Any other argument
//! selects the rows whose name contains it: `cargo bench -- specialized pancake`.
//!
//! `MINSTEPS_BINARY` replaces the binary under test. `MINSTEPS_PREVIOUS` selects regression mode; see `regression.rs`.
//!
//! A child process inherits the peak memory of its parent, so anything that needs much memory runs in a child.

mod commands;
mod filter;
mod growth;
mod held_out;
mod informed;
mod inputs;
mod measurement;
mod memory;
mod methods;
mod pathfinding_crate;
mod regression;
mod specialized;
mod standalone;
mod subject;
mod table;
mod textbook;

use std::process::ExitCode;

use filter::RowFilter;
use regression::Regression;

struct Group {
    name: &'static str,
    run: fn(&RowFilter),
    /// `None` if no row of the group runs the minsteps binary.
    run_regression: Option<fn(&RowFilter, &mut Regression)>,
}

const GROUPS: [Group; 10] = [
    Group { name: "textbook", run: textbook::run, run_regression: Some(textbook::run_regression) },
    Group { name: "pathfinding", run: pathfinding_crate::run, run_regression: Some(pathfinding_crate::run_regression) },
    Group { name: "specialized", run: specialized::run, run_regression: Some(specialized::run_regression) },
    Group { name: "memory", run: memory::run, run_regression: None },
    Group { name: "standalone", run: standalone::run, run_regression: Some(standalone::run_regression) },
    Group { name: "held_out", run: held_out::run, run_regression: Some(held_out::run_regression) },
    Group { name: "informed", run: informed::run, run_regression: Some(informed::run_regression) },
    Group { name: "methods", run: methods::run, run_regression: Some(methods::run_regression) },
    Group { name: "growth", run: growth::run, run_regression: Some(growth::run_regression) },
    Group { name: "commands", run: commands::run, run_regression: Some(commands::run_regression) },
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        [commands::CHILD_FLAG, instance_count] => commands::run_child(parse_count(instance_count)),
        [pathfinding_crate::CHILD_FLAG, puzzle] => pathfinding_crate::run_child(puzzle),
        [memory::CHILD_FLAG, mebibytes, thread_count] => {
            memory::run_child(parse_count(mebibytes), parse_count(thread_count));
        }
        _ if arguments.contains(&"--bench") => return run_benchmarks(&arguments),
        // `cargo test --all-targets` also runs this program, but without `--bench`.
        _ => {}
    }
    ExitCode::SUCCESS
}

fn run_benchmarks(arguments: &[&str]) -> ExitCode {
    let selectors = arguments.iter().copied().filter(|argument| !argument.starts_with('-'));
    let (group_names, row_substrings): (Vec<_>, Vec<_>) =
        selectors.partition(|&selector| GROUPS.iter().any(|group| group.name == selector));
    let filter = RowFilter::new(&row_substrings);
    let groups = GROUPS.iter().filter(|group| group_names.is_empty() || group_names.contains(&group.name));

    let Some(mut regression) = Regression::from_environment() else {
        for group in groups {
            (group.run)(&filter);
        }
        return ExitCode::SUCCESS;
    };
    for group in groups {
        if let Some(run_regression) = group.run_regression {
            regression.begin_group(group.name);
            run_regression(&filter, &mut regression);
        }
    }
    regression.print_summary()
}

fn parse_count(text: &str) -> usize {
    text.parse().unwrap_or_else(|_| panic!("expected a non-negative integer, found `{text}`"))
}
