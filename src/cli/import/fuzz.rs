//! Fuzzes the importers. Each input must yield a valid puzzle file or an error that can be rendered, and never a panic.

use super::convert::to_puzzle_file;
use crate::base::fuzzing::{assert_renders_as_error, run_fuzzer};
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::{Definition, Overrides};
use crate::lang::instance::Instance;
use crate::lang::syntax::SourceText;

const TWS_SAMPLE: &str = "Name N\nSet C 3 2\nSet E 2 1\nSolved\nC\n1 1 2\n? ? 0\nEnd\nMove A\nC\n2 3 1\n1 0 1\nE\n2 1\nEnd\nMoveTransformation B\nC\n1 0 2\nEnd
        MoveSequence S A B' T\nMoveAlias T A2\nIllegal E 1 3\nScramble X\nC\n1 2 1\n? 1 ?\nEnd\nScrambleAlg Y\nA2' [S, B]\nEnd";

const KPUZZLE_SAMPLE: &str = r#"{"orbits":[{"orbitName":"C","numPieces":3,"numOrientations":4}],"defaultPattern":{"C":{"pieces":[0,1,2],"orientation":[0,1,0],
        "orientationMod":[0,2,1]}},"moves":{"A":{"C":{"permutation":[1,2,0],"orientationDelta":[1,0,3]}}},"derivedMoves":{"B":"[A: (C A')3]","C":"[A, A2]"}}"#;

#[test]
fn mutated_definitions_convert_or_report_errors() {
    run_fuzzer(&[TWS_SAMPLE.into(), KPUZZLE_SAMPLE.into()], |_, text| {
        let selected_names = if text.len().is_multiple_of(4) { vec!["A2'".into()] } else { Vec::new() };
        match to_puzzle_file(&SourceText::new("fuzz", text), &selected_names) {
            Ok(puzzle_text) => {
                let definition = Definition::parse("fuzz", &puzzle_text, None).unwrap();
                Instance::new(&definition, &Overrides::default(), ResourceMonitor::get_unlimited()).unwrap();
            }
            Err(error) => assert_renders_as_error(error),
        }
    });
}
