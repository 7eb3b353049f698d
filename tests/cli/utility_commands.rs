//! Tests `minsteps new`, `schema` and `completions`.

use serde_json::{Value as Json, json};

use crate::harness::{create_command, get_repository_path};

#[test]
fn new_template_is_valid_and_solvable() {
    let command = create_command("new mine.toml");
    assert_eq!(command.output().exit_code, Some(0));
    let result =
        create_command("check").args([command.resolve_path("mine.toml").to_str().unwrap()]).run_json(0).remove(0);
    assert_eq!((&result["examples"], &result["problems"]), (&json!(1), &json!([])));
}

#[test]
fn new_from_copies_built_in_puzzle() {
    let command = create_command("new mine.toml --from hanoi");
    assert_eq!(command.output().exit_code, Some(0));
    assert_eq!(
        std::fs::read(command.resolve_path("mine.toml")).unwrap(),
        std::fs::read(get_repository_path("puzzles/hanoi.toml")).unwrap()
    );
}

#[test]
fn new_never_overwrites_existing_file() {
    let command = create_command("new mine.toml").with_file("mine.toml", "my work");
    assert_eq!(command.output().exit_code, Some(2));
    assert_eq!(std::fs::read_to_string(command.resolve_path("mine.toml")).unwrap(), "my work");
    create_command("new nowhere/mine.toml").assert_input_error("cannot write `nowhere/mine.toml`");
}

#[test]
fn schema_prints_valid_json() {
    let schema: Json = serde_json::from_str(&create_command("schema").output().stdout).unwrap();
    assert_eq!(schema["required"], json!(["moves"]));
}

#[test]
fn completions_include_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(create_command(&format!("completions {shell}")).output().stdout.contains("max-cost"), "{shell}");
    }
}
