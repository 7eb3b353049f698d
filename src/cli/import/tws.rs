//! Parses a `.tws` file, the format of twsearch. It calls an orbit a set, and an orientation a twist.

use std::iter::Peekable;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::twisty_puzzle::{Exclusion, Move, Orbit, Piece, TwistyPuzzle};
use crate::base::diagnostic::{Result, Span};
use crate::base::permutation::Permutation;
use crate::lang::syntax::SourceText;
use crate::lang::syntax::sequence::{SequenceParser, SequenceSyntax};

const KEYWORD_HELP: &str = "a definition has `Name`, `Set NAME PIECES TWISTS`, `Solved`, `StartState`, `Move NAME`, \
                            `MoveTransformation NAME`, `MoveSequence`, `MoveAlias`, `Illegal`, \
                            `Scramble NAME`, `ScrambleState NAME` and `ScrambleAlg NAME`";

/// A line that is neither blank nor a comment, so `words` is not empty.
struct Line<'a> {
    words: Vec<&'a str>,
    span: Span,
}

/// The conventions of a block.
#[derive(Clone, Copy, PartialEq)]
enum Notation {
    /// `Solved`, `Scramble` and `Move`: labels count from 1, and a move's twists are indexed by the source position.
    Classic,
    /// `StartState`, `ScrambleState` and `MoveTransformation`: labels count from 0, and twists are indexed by the
    /// destination.
    Transformation,
}

/// The rows that a block has for one orbit.
struct OrbitRows {
    orbit_index: usize,
    /// Zero-based in either notation.
    labels: Vec<usize>,
    label_span: Span,
    /// `None` stands for `?`. All zero if the row is omitted.
    orientations: Vec<Option<usize>>,
    /// Equals `label_span` if the row is omitted.
    orientation_span: Span,
}

/// A `MoveSequence` or a `MoveAlias`.
struct Algorithm {
    text: String,
    /// An alias is accepted as input, but is not searched by default.
    is_alias: bool,
    span: Span,
}

/// The contents of a scramble block.
enum ScrambleBody {
    State(Vec<OrbitRows>),
    /// A move sequence.
    Algorithm(String),
}

struct ScrambleBlock {
    name: String,
    body: ScrambleBody,
    span: Span,
}

struct Parser<'a, Lines: Iterator<Item = Line<'a>>> {
    lines: Peekable<Lines>,
    puzzle: TwistyPuzzle,
    algorithms: IndexMap<&'a str, Algorithm>,
    scrambles: Vec<ScrambleBlock>,
}

/// Returns true if `name` denotes a rotation of the whole puzzle: `x`, `y2`, `z'`, or capitals followed by `v`.
pub fn is_rotation(name: &str) -> bool {
    let is_axis = |axis: &str| !axis.is_empty() && axis.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    matches!(name.trim_end_matches(['2', '\'']), "x" | "y" | "z") || name.strip_suffix('v').is_some_and(is_axis)
}

pub fn parse_definition(source: &SourceText) -> Result<TwistyPuzzle> {
    let lines = split_lines(source).peekable();
    let mut parser =
        Parser { lines, puzzle: TwistyPuzzle::default(), algorithms: IndexMap::new(), scrambles: Vec::new() };
    while let Some(line) = parser.lines.next() {
        parser.parse_statement(line)?;
    }

    // Algorithms and scrambles are evaluated last, because they may refer to later moves.
    let Parser { mut puzzle, algorithms, scrambles, .. } = parser;
    let mut evaluator = puzzle.create_evaluator();
    for (name, algorithm) in &algorithms {
        evaluator.add_sequence(name, SourceText::new(name, &algorithm.text));
    }
    for (name, Algorithm { is_alias, span, .. }) in algorithms {
        let permutation = evaluator.evaluate_move(name).map_err(|error| span.create_error(error.message()))?;
        puzzle.add_move(Move { name: name.into(), permutation, is_default: !is_alias && !is_rotation(name) }, &span)?;
    }
    for ScrambleBlock { name, body, span } in scrambles {
        let permutation = match body {
            ScrambleBody::State(block) => convert_scramble_state(&block, &puzzle)?,
            ScrambleBody::Algorithm(text) => {
                let source = SourceText::new(&name, &text);
                SequenceParser::new(&source, SequenceSyntax::default())
                    .parse_all()
                    .and_then(|terms| evaluator.evaluate_terms(&source, &terms))
                    .map_err(|error| span.create_error(error.message()))?
            }
        };
        puzzle.add_scramble(&name, &permutation, &span)?;
    }
    Ok(puzzle)
}

/// Returns a permutation that takes the solved state to the state in `block`. An omitted orbit is solved.
fn convert_scramble_state(block: &[OrbitRows], puzzle: &TwistyPuzzle) -> Result<Permutation> {
    let mut images: Vec<usize> = (0..puzzle.cell_count()).collect();
    for rows in block {
        let orbit = &puzzle.orbits[rows.orbit_index];
        let mut positions_by_label: HashMap<usize, Vec<usize>> = HashMap::default();
        for (position, piece) in orbit.solved_pieces.iter().enumerate() {
            positions_by_label.entry(piece.label).or_default().push(position);
        }
        let mut sources = Vec::new();
        let mut deltas = Vec::new();
        for (label, orientation) in rows.labels.iter().zip(&rows.orientations) {
            let Some(source) = positions_by_label.get_mut(label).and_then(Vec::pop) else {
                let message = format!("these are not the pieces that `{}` has in the solved state", orbit.name);
                return Err(rows.label_span.create_error(message));
            };
            let piece = orbit.solved_pieces[source];
            if orientation.is_none() && piece.orientation_modulus > 1 {
                let message = "a twist can be `?` only if that of the piece is `?` in the solved state";
                return Err(rows.orientation_span.create_error(message));
            }
            sources.push(source);
            deltas.push(
                (orientation.unwrap_or(0) + orbit.orientation_count - piece.orientation) % orbit.orientation_count,
            );
        }
        orbit.write_images(&sources, &deltas, &mut images).map_err(|message| rows.label_span.create_error(message))?;
    }
    Ok(Permutation::from_images(images))
}

fn split_lines(source: &SourceText) -> impl Iterator<Item = Line<'_>> {
    source.text.split(['\n', '\r']).map(str::trim).filter(|text| !text.is_empty() && !text.starts_with('#')).map(
        |text| {
            let offset = text.as_ptr().addr() - source.text.as_ptr().addr();
            Line { words: text.split_whitespace().collect(), span: source.get_span(offset..offset + text.len()) }
        },
    )
}

impl<'a, Lines: Iterator<Item = Line<'a>>> Parser<'a, Lines> {
    /// Parses `line`, and the block that it opens, if any.
    fn parse_statement(&mut self, line: Line<'a>) -> Result<()> {
        let Line { words, span } = line;
        match words[..] {
            ["Name", ref name @ ..] => {
                self.puzzle.name = Some(name.join(" "));
                Ok(())
            }
            ["Set", ..] if !self.puzzle.moves.is_empty() => {
                Err(span.create_error("every `Set` must come before the first move"))
            }
            ["Set", name, piece_count, orientation_count] => {
                let piece_count = parse_number(piece_count, 0, &span)?;
                let orientation_count = parse_number(orientation_count, 0, &span)?;
                self.puzzle.add_orbit(name, piece_count, orientation_count, &span)
            }
            ["Solved"] => self.parse_solved_state(Notation::Classic, &span),
            ["StartState"] => self.parse_solved_state(Notation::Transformation, &span),
            ["Move", name] => self.parse_move(name, Notation::Classic, &span),
            ["MoveTransformation", name] => self.parse_move(name, Notation::Transformation, &span),
            [keyword @ ("MoveSequence" | "MoveAlias"), name, ref moves @ ..] if !moves.is_empty() => {
                if self.algorithms.contains_key(name) {
                    return Err(span.create_error(format!("`{name}` is defined twice")));
                }
                let text = moves.join(" ");
                self.algorithms.insert(name, Algorithm { text, is_alias: keyword == "MoveAlias", span });
                Ok(())
            }
            ["Illegal", orbit_name, position, ref labels @ ..] => {
                self.parse_exclusion(orbit_name, position, labels, &span)
            }
            [keyword @ ("Scramble" | "ScrambleState" | "StartState" | "ScrambleAlg"), ref name @ ..] => {
                let body = match keyword {
                    "ScrambleAlg" => ScrambleBody::Algorithm(self.read_block_text(&span)?),
                    "Scramble" => ScrambleBody::State(self.parse_block(Notation::Classic, &span)?),
                    _ => ScrambleBody::State(self.parse_block(Notation::Transformation, &span)?),
                };
                self.scrambles.push(ScrambleBlock { name: name.join(" "), body, span });
                Ok(())
            }
            _ => Err(span.create_error(format!("cannot import this `{}` line", words[0])).with_help(KEYWORD_HELP)),
        }
    }

    fn parse_solved_state(&mut self, notation: Notation, header_span: &Span) -> Result<()> {
        for rows in self.parse_block(notation, header_span)? {
            let orbit = &mut self.puzzle.orbits[rows.orbit_index];
            let create_piece = |(label, orientation)| match orientation {
                Some(orientation) => Piece { label, orientation, orientation_modulus: orbit.orientation_count },
                None => Piece { label, orientation: 0, orientation_modulus: 1 },
            };
            orbit.solved_pieces = rows.labels.into_iter().zip(rows.orientations).map(create_piece).collect();
        }
        Ok(())
    }

    fn parse_move(&mut self, name: &str, notation: Notation, header_span: &Span) -> Result<()> {
        let mut images: Vec<usize> = (0..self.puzzle.cell_count()).collect();
        for rows in self.parse_block(notation, header_span)? {
            let Some(mut deltas) = rows.orientations.into_iter().collect::<Option<Vec<usize>>>() else {
                return Err(rows.orientation_span.create_error("a move cannot have a twist of `?`"));
            };
            if notation == Notation::Classic {
                // `write_images` rejects a source that is out of range.
                deltas = rows.labels.iter().map(|&source| deltas.get(source).copied().unwrap_or(0)).collect();
            }
            self.puzzle.orbits[rows.orbit_index]
                .write_images(&rows.labels, &deltas, &mut images)
                .map_err(|message| rows.label_span.create_error(message))?;
        }
        let permutation = Permutation::from_images(images);
        self.puzzle.add_move(Move { name: name.into(), permutation, is_default: !is_rotation(name) }, header_span)
    }

    /// Parses the arguments of `Illegal`. The position and the labels count from 1.
    fn parse_exclusion(&mut self, orbit_name: &str, position: &str, labels: &[&str], span: &Span) -> Result<()> {
        let orbit_index = self.resolve_orbit(orbit_name, span)?;
        let position = parse_number(position, 1, span)?;
        let piece_count = self.puzzle.orbits[orbit_index].piece_count();
        if position >= piece_count {
            return Err(span.create_error(format!(
                "position {} is outside `{orbit_name}`, which has positions 1 to {piece_count}",
                position + 1
            )));
        }
        let labels = labels.iter().map(|label| parse_number(label, 1, span)).collect::<Result<_>>()?;
        self.puzzle.exclusions.push(Exclusion { orbit_index, position, labels });
        Ok(())
    }

    /// Returns the lines before `End`, and consumes that line too. `header_span` is the line that opened the block.
    fn read_block_text(&mut self, header_span: &Span) -> Result<String> {
        let mut text = String::new();
        loop {
            let line = self.read_block_line(header_span)?;
            if line.words == ["End"] {
                return Ok(text);
            }
            text += &line.words.join(" ");
            text.push('\n');
        }
    }

    fn read_block_line(&mut self, header_span: &Span) -> Result<Line<'a>> {
        self.lines.next().ok_or_else(|| header_span.create_error("this block has no `End`"))
    }

    /// Parses up to and including `End`. `header_span` is the line that opened the block.
    fn parse_block(&mut self, notation: Notation, header_span: &Span) -> Result<Vec<OrbitRows>> {
        let first_label = if notation == Notation::Classic { 1 } else { 0 };
        let mut block: Vec<OrbitRows> = Vec::new();
        loop {
            let heading = self.read_block_line(header_span)?;
            let orbit_index = match heading.words[..] {
                ["End"] => return Ok(block),
                [name] => self.resolve_orbit(name, &heading.span)?,
                _ => return Err(heading.span.create_error("expected the name of a set, or `End`")),
            };
            let label_row = self.read_block_line(header_span)?;
            let orbit = &self.puzzle.orbits[orbit_index];
            if block.iter().any(|rows| rows.orbit_index == orbit_index) {
                return Err(heading.span.create_error(format!("this block has `{}` twice", orbit.name)));
            }

            check_row_length(&label_row, orbit)?;
            let Line { words, span: label_span } = label_row;
            let labels =
                words.iter().map(|word| parse_number(word, first_label, &label_span)).collect::<Result<_>>()?;
            let (orientations, orientation_span) = match self.lines.next_if(is_orientation_row) {
                Some(row) => (parse_orientations(&row, orbit)?, row.span),
                None => (vec![Some(0); orbit.piece_count()], label_span.clone()),
            };
            block.push(OrbitRows { orbit_index, labels, label_span, orientations, orientation_span });
        }
    }

    /// Returns the index of the orbit called `name`.
    fn resolve_orbit(&self, name: &str, span: &Span) -> Result<usize> {
        self.puzzle.find_orbit(name).ok_or_else(|| {
            let orbit_names = self.puzzle.orbits.iter().map(|orbit| &orbit.name);
            span.create_error(format!("there is no set `{name}`")).with_suggestion(name, orbit_names)
        })
    }
}

fn is_orientation_row(line: &Line) -> bool {
    line.words[0] == "?" || line.words[0].parse::<usize>().is_ok()
}

/// Returns `None` for each `?`.
fn parse_orientations(row: &Line, orbit: &Orbit) -> Result<Vec<Option<usize>>> {
    check_row_length(row, orbit)?;
    let parse_orientation = |&word| {
        if word == "?" {
            return Ok(None);
        }
        let orientation = parse_number(word, 0, &row.span)?;
        if orientation >= orbit.orientation_count {
            return Err(row.span.create_error(format!(
                "a twist of `{}` must be below {}, found {orientation}",
                orbit.name, orbit.orientation_count
            )));
        }
        Ok(Some(orientation))
    };
    row.words.iter().map(parse_orientation).collect()
}

fn check_row_length(row: &Line, orbit: &Orbit) -> Result<()> {
    let expected = orbit.piece_count();
    let actual = row.words.len();
    if actual != expected {
        return Err(row
            .span
            .create_error(format!("`{}` has {expected} pieces, but this row has {actual}", orbit.name)));
    }
    Ok(())
}

/// Parses `word` as an integer of at least `origin`, and returns it minus `origin`.
fn parse_number(word: &str, origin: usize, span: &Span) -> Result<usize> {
    let number = word.parse::<u32>().ok().and_then(|number| (number as usize).checked_sub(origin));
    number.ok_or_else(|| span.create_error(format!("expected a number from {origin}, found `{word}`")))
}
