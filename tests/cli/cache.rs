//! Tests `minsteps cache`. Table storage has unit tests next to its implementation.

#![cfg(target_os = "linux")]

use crate::harness::create_command;

#[test]
fn reports_table_count_size_and_directory() {
    let result = create_command("cache").with_file("cache/minsteps/a.table", [0; 100]).run_json(0).remove(0);
    assert_eq!((&result["tables"], &result["bytes"]), (&1.into(), &100.into()));
    assert!(result["folder"].as_str().unwrap().ends_with("cache/minsteps"));
}

#[test]
fn clear_removes_only_table_files() {
    let command = create_command("cache clear")
        .with_file("cache/minsteps/a.table", "a")
        .with_file("cache/minsteps/notes.txt", "b");
    assert!(command.output().stdout.ends_with("removed 1 table, 1 MiB\n"));
    assert_eq!(
        ["a.table", "notes.txt"].map(|name| command.resolve_path("cache/minsteps").join(name).exists()),
        [false, true]
    );
}
