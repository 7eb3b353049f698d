//! Fuzzes the parsers. Each input must yield a result or an error that can be rendered, and never a panic.

use std::path::Path;

use crate::base::fuzzing::{assert_renders_as_error, run_fuzzer};
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::{
    Definition, Overrides, StateSpec, list_built_in_puzzles, parse_parameter_file, read_text,
};
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::pack::select_level;
use crate::lang::schema::StateKind;
use crate::lang::syntax::SourceText;

/// The maximum number of moves in a sample of the move list corpus.
const MAX_SAMPLE_MOVE_COUNT: usize = 4;

fn load_built_in_instances() -> Vec<Instance> {
    let mut instances = Vec::new();
    for (name, text) in list_built_in_puzzles() {
        let definition = Definition::parse(name, text, None).unwrap();
        instances.push(Instance::new(&definition, &Overrides::default(), ResourceMonitor::get_unlimited()).unwrap());
    }
    instances
}

#[test]
fn mutated_puzzle_files_load_or_report_errors() {
    let mut corpus = Vec::new();
    for (_, text) in list_built_in_puzzles() {
        // Without comments and descriptions, most mutations change text that is parsed.
        let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("# ") && !line.starts_with("about")).collect();
        corpus.push(lines.join("\n"));
    }
    run_fuzzer(&corpus, |_, text| {
        let result = Definition::parse_with_recovery("fuzz", text, None).and_then(|(definition, diagnostics)| {
            assert_eq!(diagnostics.to_string().is_empty(), diagnostics.0.is_empty());
            Instance::new(&definition, &Overrides::default(), ResourceMonitor::get_unlimited())
        });
        if let Err(errors) = result {
            assert_renders_as_error(errors);
        }
    });
}

#[test]
fn mutated_states_round_trip_or_report_errors() {
    let instances = load_built_in_instances();
    let mut corpus = Vec::new();
    let mut schemas = Vec::new();
    for instance in &instances {
        let schema = instance.schema();
        let start = instance.get_start_or_goal().unwrap();
        for sample in [schema.format_state(start), schema.render_state(start)] {
            corpus.push(sample);
            schemas.push(schema);
        }
    }
    run_fuzzer(&corpus, |sample_index, text| {
        let schema = schemas[sample_index];
        let parse_start = |text: &str| schema.parse_state(&SourceText::new("fuzz", text), StateKind::Start);
        match parse_start(text) {
            Ok(partial_state) => {
                let state: Vec<_> = partial_state.iter().map(|value_index| value_index.unwrap_or(0)).collect();
                let reparsed = parse_start(&schema.format_state(&state)).unwrap();
                assert_eq!(reparsed, state.into_iter().map(Some).collect::<Vec<_>>());
            }
            Err(error) => assert_renders_as_error(error),
        }
    });
}

#[test]
fn mutated_move_lists_apply_or_report_errors() {
    let monitor = ResourceMonitor::get_unlimited();
    let instances = load_built_in_instances();
    let mut corpus = Vec::new();
    for instance in &instances {
        let start = instance.get_start_or_goal().unwrap();
        let moves = Interpreter::new(instance, monitor).collect_moves(&instance.rules, start, |_, _| true).unwrap();
        let names: Vec<_> = moves.into_iter().take(MAX_SAMPLE_MOVE_COUNT).map(|legal_move| legal_move.name).collect();
        corpus.push(names.join(instance.rules.get_move_separator(&names)));
    }
    run_fuzzer(&corpus, |sample_index, text| {
        let instance = &instances[sample_index];
        let start = instance.get_start_or_goal().unwrap().clone();
        if let Err(error) = instance.apply_moves(start, &SourceText::new("fuzz", text), monitor) {
            assert_renders_as_error(error.into_diagnostic());
        }
    });
}

#[test]
fn mutated_parameter_files_parse_or_report_errors() {
    let corpus =
        ["# pets\nCat, dog # e\u{301}\r\nc# #..#", r#"["cat", [1, true]]"#, r#"{"a": 1, "words": ["\u0301"]}"#];
    run_fuzzer(&corpus.map(String::from), |sample_index, text| {
        let bytes: Vec<u8> = match sample_index {
            0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into(),
        };
        let path = Path::new("fuzz");
        match read_text(&bytes[..], path).and_then(|text| parse_parameter_file(path, &text)) {
            Ok(value) => assert_eq!(value.to_lowercase().depth(), value.depth()),
            Err(error) => assert_renders_as_error(error),
        }
    });
}

#[test]
fn mutated_pasted_starts_load_or_report_errors() {
    let samples = [
        ("sliding", "3 3\n04 01 03\n07 02 05\n00 08 06"),
        ("sliding", "12 14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15 45 546344"),
        ("sliding", "[1 2 3; 4 0 5]"),
        ("lights-out", "2x3\n110\n011"),
        ("pancake", "4:\t3 1 2"),
        ("loopover", "['BCA', 'DEF']"),
        ("rush-hour", "60 IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM 2332"),
        ("klotski", "张曹曹马/张曹曹马/黄关关赵/黄12赵/3..4"),
        ("water-sort", "[['red', 0, None], [0, 'red'], []]"),
        ("water-sort", "❄️👍🏽;👍🏽❄️;"),
        ("water-sort", "R,G\nG,R\n,,\n{\"a\": 1}"),
    ];
    let puzzles = list_built_in_puzzles();
    let mut corpus = Vec::new();
    let mut definitions = Vec::new();
    for (name, start) in samples {
        let (_, text) = puzzles.iter().find(|puzzle| puzzle.0 == name).unwrap();
        definitions.push(Definition::parse(name, text, None).unwrap());
        corpus.push(start.to_string());
    }
    run_fuzzer(&corpus, |sample_index, text| {
        let overrides =
            Overrides { start: Some(StateSpec::Text(SourceText::new("fuzz", text))), ..Overrides::default() };
        if let Err(errors) = Instance::new(&definitions[sample_index], &overrides, ResourceMonitor::get_unlimited()) {
            assert_renders_as_error(errors);
        }
    });
}

#[test]
fn mutated_notation_and_facelets_load_or_report_errors() {
    let monitor = ResourceMonitor::get_unlimited();
    let samples = [
        ("rubiks-cube", "x [R U2', (Fw M’)3] // note\n[r: D]2' RUR'U'"),
        ("rubiks-cube", "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB"),
        ("pocket-cube", "WGWG/RRRR/GYGY/YBYB/OOOO/WBWB"),
        ("pocket-cube", "WGWGRRRRGYGYYBYBOOOOWBWB"),
        ("pyraminx", "U L' (R B)2 u' b"),
        ("sokoban", "2(dU)d2rLuR"),
    ];
    let puzzles = list_built_in_puzzles();
    let mut loaded_puzzles = Vec::new();
    for (name, _) in samples {
        let (_, text) = puzzles.iter().find(|(other_name, _)| *other_name == name).unwrap();
        let definition = Definition::parse(name, text, None).unwrap();
        loaded_puzzles.push((Instance::new(&definition, &Overrides::default(), monitor).unwrap(), definition));
    }
    run_fuzzer(&samples.map(|(_, text)| text.to_string()), |sample_index, text| {
        let (instance, definition) = &loaded_puzzles[sample_index];
        let source = SourceText::new("fuzz", text);
        if let Err(error) = instance.apply_moves(instance.get_start_or_goal().unwrap().clone(), &source, monitor) {
            assert_renders_as_error(error.into_diagnostic());
        }
        let overrides = Overrides { start: Some(StateSpec::Text(source)), ..Overrides::default() };
        if let Err(errors) = Instance::load_with_previous(definition, &overrides, Some(instance), monitor) {
            assert_renders_as_error(errors);
        }
    });
}

#[test]
fn mutated_packs_select_a_level_or_report_errors() {
    let samples = [
        (
            "sokoban",
            ":: a\n\nOne\n#####\n#@$.#\n#####\nComment:\n#\nComment-End:\n\nR\n\n6#|#p-b.#|\n2(3#)\nTitle: Two",
        ),
        ("sokoban", "2(3(#-)#)|#@$.#\n5#|#@$.#"),
        ("eight-puzzle", "; a\n1 2 3\n4 5 6\n7 x 8\n\nLevel 2\n123456x78\n[[1,2,3],\n[4,5,6],\n[7,8,0]\n]"),
        ("sliding", "2\n\n1 2\n0 3\n3\n1 2 3 4 5 6 7 0 8\n-----\n1 2 / 3 0"),
        ("bloxorz", "Name: a\nS o o G\n. o o o\nhead=0\n\nAn easy one\n\nS o / o G"),
        ("pancake", "# a\n3\n2 1 3\n1 2"),
    ];
    let puzzles = list_built_in_puzzles();
    let mut corpus = Vec::new();
    let mut definitions = Vec::new();
    for (name, pack) in samples {
        let (_, text) = puzzles.iter().find(|puzzle| puzzle.0 == name).unwrap();
        definitions.push(Definition::parse(name, text, None).unwrap());
        corpus.push(pack.to_string());
    }
    let monitor = ResourceMonitor::get_unlimited();
    run_fuzzer(&corpus, |sample_index, text| {
        let definition = &definitions[sample_index];
        let start = Some(StateSpec::Text(SourceText::new("fuzz", text)));
        let level = [None, Some(1), Some(2)][text.len() % 3];
        match select_level(definition, &Overrides { start, level, ..Overrides::default() }, monitor) {
            Ok(selected) => {
                if let Err(errors) = Instance::new(definition, &selected.overrides, monitor) {
                    assert_renders_as_error(errors);
                }
            }
            Err(error) => assert_renders_as_error(error),
        }
    });
}
