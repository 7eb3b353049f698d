//! `minsteps explore`: prints the size of each breadth-first layer, or the states or values that match a query.

use std::io;
use std::sync::Mutex;

use serde_json::{Value as Json, json};

use super::args::ExploreArgs;
use super::console::{self, Console, ForcedExitOutput, OutputFormat};
use super::load::{LoadedPuzzle, resolve_flag_expression};
use super::monitor::create_monitor;
use super::status::{CommandResult, ExitStatus, describe_limit};
use crate::base::limits::Limit;
use crate::base::text::{escape_control, format_thousands, pluralize};
use crate::lang::schema::StateSchema;
use crate::lang::value::Value;
use crate::solver::explore::{Exploration, ExploreMatches, ExploreOptions};
use crate::solver::session::Solver;

/// The size of each finished layer, for a forced exit. Stays empty with `--where` or `--show`.
static FINISHED_LAYER_SIZES: Mutex<Vec<u64>> = Mutex::new(Vec::new());

pub fn run(args: &ExploreArgs, console: &mut Console) -> CommandResult {
    let mut monitor = create_monitor(args.load.common.limits());
    if args.condition.is_none() && args.show.is_none() {
        monitor.on_layer = Some(record_layer);
    }
    let LoadedPuzzle { definition, overrides, instance, .. } = args.load.load_puzzle(&monitor)?;
    let resolve_flag = |flag, text| resolve_flag_expression(flag, text, &instance, &definition, &overrides, &monitor);
    let options = ExploreOptions {
        max_depth: args.max_depth,
        condition: resolve_flag("--where", args.condition.as_deref())?,
        projection: resolve_flag("--show", args.show.as_deref())?,
    };
    let exploration = Solver::default().explore(&instance, &options, &monitor)?;
    print_exploration(&exploration, &options, instance.schema(), console)?;
    let Some(limit) = exploration.limit else { return Ok(ExitStatus::Success) };
    console.write_stderr(describe_partial_result(limit, &exploration));
    Ok(ExitStatus::Limit)
}

fn record_layer(depth: usize, state_count: u64) {
    let mut layer_sizes = FINISHED_LAYER_SIZES.lock().expect("no thread panics");
    // A search that restarts after recompilation reports its first layers again.
    if depth == layer_sizes.len() {
        layer_sizes.push(state_count);
    }
}

/// Formats the finished layers for a forced exit. Returns `None` if no layer is finished.
pub fn format_partial_result(limit: Limit, format: OutputFormat) -> Option<ForcedExitOutput> {
    let layer_sizes = console::lock_with_timeout(&FINISHED_LAYER_SIZES)?.clone();
    if layer_sizes.is_empty() {
        return None;
    }
    let exploration = Exploration { layer_sizes, ..Exploration::default() };
    let mut console = Console::with_capture(format);
    // The schema only formats states, and `exploration` has none.
    print_exploration(&exploration, &ExploreOptions::default(), &StateSchema::default(), &mut console).ok()?;
    let stdout = String::from_utf8(console.into_captured_output()).ok()?;
    Some(ForcedExitOutput { stdout, stderr: describe_partial_result(limit, &exploration) })
}

fn describe_partial_result(limit: Limit, exploration: &Exploration) -> String {
    format!("{}; finished {}", describe_limit(limit), pluralize(exploration.layer_sizes.len(), "layer"))
}

fn print_exploration(
    exploration: &Exploration,
    options: &ExploreOptions,
    schema: &StateSchema,
    console: &mut Console,
) -> io::Result<()> {
    if console.is_json() {
        console.write_json(&build_json_result(exploration, options, schema))
    } else if options.collects_matches() {
        print_matches(&exploration.matches, schema, console)
    } else {
        print_layer_table(exploration, console)?;
        print_farthest_states(exploration, schema, console)
    }
}

fn build_json_result(exploration: &Exploration, options: &ExploreOptions, schema: &StateSchema) -> Json {
    let Exploration { layer_sizes, is_complete, farthest_states, matches, .. } = exploration;
    let farthest_states: Vec<_> = farthest_states.iter().map(|state| schema.format_state(state)).collect();
    let mut object = json!({
        "states": layer_sizes.iter().sum::<u64>(),
        "layers": layer_sizes,
        "complete": is_complete,
        "farthest": farthest_states,
    });
    if options.projection.is_some() {
        object["values"] = matches
            .values
            .iter()
            .map(|(value, depth)| json!({"value": convert_to_json(value, schema), "moves": depth}))
            .collect();
    } else if options.condition.is_some() {
        object["matches"] = matches
            .states
            .iter()
            .map(|(state, depth)| json!({"state": schema.format_state(state), "moves": depth}))
            .collect();
    }
    object
}

fn convert_to_json(value: &Value, schema: &StateSchema) -> Json {
    match value {
        Value::None => Json::Null,
        Value::Bool(boolean) => json!(boolean),
        Value::Int(integer) => json!(integer),
        Value::List(list) => list.items.iter().map(|item| convert_to_json(item, schema)).collect(),
        other => json!(schema.format_value(other)),
    }
}

/// Prints one line per state or value: its minimum depth, a tab, and its text.
fn print_matches(matches: &ExploreMatches, schema: &StateSchema, console: &mut Console) -> io::Result<()> {
    for (state, depth) in &matches.states {
        console.write_line(format!("{depth}\t{}", escape_control(&schema.format_state(state))))?;
    }
    for (value, depth) in &matches.values {
        let text =
            if value.is_list() { convert_to_json(value, schema).to_string() } else { schema.format_value(value) };
        console.write_line(format!("{depth}\t{}", escape_control(&text)))?;
    }
    Ok(())
}

/// Prints the size of each layer and their sum. A terminal also gets a bar chart and thousands separators.
fn print_layer_table(exploration: &Exploration, console: &mut Console) -> io::Result<()> {
    const DEPTH_HEADING: &str = "moves";
    const SIZE_HEADING: &str = "states";
    let layer_sizes = &exploration.layer_sizes;
    let max_size = layer_sizes.iter().copied().max().unwrap_or(1);
    let is_terminal = console.is_terminal();
    let format_count = |count: u64| if is_terminal { format_thousands(count) } else { count.to_string() };
    let depth_width = layer_sizes.len().to_string().len().max(DEPTH_HEADING.len());
    let size_width = format_count(max_size).len().max(SIZE_HEADING.len());

    console.write_line(format!("{DEPTH_HEADING:>depth_width$}  {SIZE_HEADING:>size_width$}"))?;
    for (depth, &size) in layer_sizes.iter().enumerate() {
        let bar = if is_terminal { format!("  {}", render_bar(size, max_size)) } else { String::new() };
        console.write_line(format!("{depth:>depth_width$}  {:>size_width$}{bar}", format_count(size)))?;
    }
    let state_count = layer_sizes.iter().sum();
    let noun = if state_count == 1 { "state" } else { "states" };
    let qualifier = if exploration.is_complete { "in all" } else { "so far" };
    console.write_line(format!("{} {noun} {qualifier}", format_count(state_count)))
}

fn print_farthest_states(exploration: &Exploration, schema: &StateSchema, console: &mut Console) -> io::Result<()> {
    let states = &exploration.farthest_states;
    if states.is_empty() {
        return Ok(());
    }
    let is_entire_layer = exploration.layer_sizes.last() == Some(&(states.len() as u64));
    console.write_line(if is_entire_layer { "the farthest:" } else { "some of the farthest:" })?;
    for state in states {
        console.write_line(escape_control(&schema.format_state(state)))?;
    }
    Ok(())
}

/// Returns a bar of length proportional to `size / max_size`, rounded up to an eighth of a column.
fn render_bar(size: u64, max_size: u64) -> String {
    const MAX_COLUMNS: u128 = 50;
    const PARTIAL_BLOCKS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (u128::from(size) * MAX_COLUMNS * 8).div_ceil(max_size.into()) as usize;
    "█".repeat(eighths / 8) + PARTIAL_BLOCKS[eighths % 8]
}
