//! The parsed form of a puzzle file, before name resolution and evaluation.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use regex_lite::Regex;

use super::pack_syntax::PackSyntax;
use crate::base::diagnostic::{Result, Span};
use crate::lang::syntax::sequence::CountPosition;
use crate::lang::syntax::{Block, Body, Expr, Name, SourceText, TemplateSegment};
use crate::lang::value::Value;

/// A parsed puzzle file.
#[derive(Debug)]
pub struct Definition {
    pub name: Option<String>,
    pub about: Option<String>,
    pub(crate) start: Option<StateSpec>,
    pub(crate) goals: Vec<GoalSpec>,
    pub(crate) setup: Block,
    pub(crate) legal: Option<Expr>,
    pub(crate) params: IndexMap<String, (Name, Value)>,
    /// `None` if the state consists only of variables.
    pub(crate) board: Option<BoardSpec>,
    pub(crate) vars: IndexMap<String, VariableSpec>,
    pub(crate) defines: IndexMap<String, DefineSpec>,
    pub(crate) moves: Vec<MoveSpec>,
    pub(crate) input: Arc<InputSpec>,
    pub(crate) notation: Vec<NotationSpec>,
    pub(crate) colors: Vec<(Name, Color)>,
    pub(crate) examples: Vec<Example>,
    /// The entries of `[vars]`, `[define]` and `[moves]` that have the name of a top-level or `[board]` key.
    pub(super) misplaced_keys: Vec<MisplacedKey>,
    /// The names that `[define]` declares but that are absent from `defines`, because their entries failed to parse.
    pub(super) unparsed_define_names: Vec<String>,
}

impl Definition {
    /// Decodes the run lengths and the row separators of the state `source`, if `[input]` declares any.
    pub(crate) fn decode_rows(&self, source: SourceText) -> Result<SourceText> {
        self.input.pack_syntax.decode_rows(source, self.vars.keys())
    }
}

/// A table entry that may be a key of the file format, written below the wrong table header.
#[derive(Debug)]
pub(super) struct MisplacedKey {
    pub key: String,
    /// Covers the key and its value.
    pub span: Span,
    /// The phrase that says where the key belongs.
    pub expected_location: &'static str,
}

/// The red, green and blue components.
pub type Color = [u8; 3];

#[derive(Clone, Debug)]
pub enum StateSpec {
    /// State text, which is parsed once the schema is known.
    Text(SourceText),
    /// An expression that evaluates to a list of symbols, or to a list of rows.
    Cells(Expr),
}

impl StateSpec {
    pub fn span(&self) -> &Span {
        match self {
            Self::Text(text) => &text.span,
            Self::Cells(list) => &list.span,
        }
    }
}

#[derive(Clone, Debug)]
pub enum GoalSpec {
    State(StateSpec),
    When(Expr),
}

#[derive(Debug, Default)]
pub struct BoardSpec {
    pub size: BoardSize,
    pub wrap: bool,
    pub symbols: Option<Expr>,
    /// The blank symbol followed by its aliases. Empty if there is no blank.
    pub blank: Vec<Value>,
    pub alike: Option<Expr>,
}

#[derive(Debug, Default)]
pub enum BoardSize {
    /// The dimensions are inferred from the start state.
    #[default]
    FromStart,
    Grid {
        rows: Option<Expr>,
        cols: Expr,
    },
    Shape(SourceText),
}

#[derive(Debug)]
pub struct VariableSpec {
    pub name: Name,
    /// The array length, or `None` for a scalar variable.
    pub len: Option<Expr>,
    /// Evaluates to the domain.
    pub values: Expr,
}

#[derive(Debug)]
pub struct DefineSpec {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Body,
}

#[derive(Debug)]
pub struct MoveSpec {
    /// The TOML key, which is the unparsed form of `name`.
    pub key: Name,
    pub name: Vec<TemplateSegment<Expr>>,
    pub when: Option<Expr>,
    pub cost: Option<Expr>,
    pub effect: Effect,
    /// Whether every power of the permutation is also a move.
    pub powers: bool,
}

impl MoveSpec {
    /// Returns true if the effect lists cell indices, so that its validity depends on the board size.
    pub fn has_cell_indices(&self) -> bool {
        !matches!(self.effect, Effect::Rule(_))
    }
}

/// An entry of `[notation]`.
#[derive(Debug)]
pub enum NotationSpec {
    Sequence(Name, SourceText),
    /// Its effect is [`Effect::Perm`] or [`Effect::Cycles`], and it has no guard.
    Permutation(Box<MoveSpec>),
}

impl NotationSpec {
    pub fn get_name(&self) -> &Name {
        match self {
            Self::Sequence(name, _) => name,
            Self::Permutation(spec) => &spec.key,
        }
    }

    pub fn as_permutation(&self) -> Option<&MoveSpec> {
        match self {
            Self::Sequence(..) => None,
            Self::Permutation(spec) => Some(spec),
        }
    }
}

#[derive(Debug)]
pub enum Effect {
    Perm(Expr),
    Cycles(Expr),
    Swap(Expr, Expr),
    Rule(Block),
}

/// Replacements for parts of a [`Definition`] in one run. They come from the command line, a batch or an example.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub start: Option<StateSpec>,
    /// The level to select if `start` is a pack, counted from 1.
    pub level: Option<usize>,
    /// If empty, the goals of the definition apply.
    pub goals: Vec<GoalSpec>,
    pub parameters: Vec<ParameterOverride>,
}

impl Overrides {
    pub fn sets_parameter(&self, name: &Name) -> bool {
        self.parameters.iter().any(|parameter| parameter.name.text == name.text)
    }
}

/// A replacement value for an entry of `[params]`.
#[derive(Clone, Debug)]
pub struct ParameterOverride {
    pub name: Name,
    pub value: Value,
}

/// An entry of `[[examples]]`: an instance and its expected results.
#[derive(Debug)]
pub struct Example {
    pub span: Span,
    pub overrides: Overrides,
    pub cost: Option<u64>,
    pub moves: Option<ExpectedMoves>,
    pub solvable: Option<bool>,
    pub states: Option<u64>,
}

/// The expected solution of an example, or its length.
#[derive(Debug)]
pub enum ExpectedMoves {
    Text(String),
    Names(Vec<String>),
    Count(u64),
}

/// The `[input]` table.
#[derive(Debug, Default)]
pub struct InputSpec {
    pub aliases: Vec<Alias>,
    /// The parameters whose text is converted to lowercase.
    pub lowercase_parameters: Vec<Name>,
    /// Spellings of the blank that are symbols of their own in a start that has the blank.
    pub blank_fallbacks: Vec<Value>,
    /// Matches the whole name of each symbol that a start may add to the alphabet.
    pub extra_symbols: Option<Regex>,
    /// Its first group captures the part of a text that holds the state.
    pub(super) extract: Option<Regex>,
    /// The value of `index_column`.
    pub has_index_column: bool,
    /// The value of `pad`.
    pub pads_rows: bool,
    pub size: SizeParameters,
    /// The entries of `require`, in the order in which they are checked.
    pub conditions: Vec<StartCondition<Expr>>,
    pub pack_syntax: PackSyntax,
    /// The value of `move_counts`.
    pub count_position: CountPosition,
    pub pieces: Option<PiecesSpec>,
}

impl InputSpec {
    /// Returns the byte range that `extract` captures in `text`, or `None` if there is no such key or no match.
    pub fn find_state_range(&self, text: &str) -> Option<Range<usize>> {
        Some(self.extract.as_ref()?.captures(text)?.get(1)?.range())
    }
}

/// Compares by identity. Only the schemas of one definition are compared, and they share one `InputSpec`.
impl PartialEq for InputSpec {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// Another spelling of a symbol.
#[derive(Debug)]
pub struct Alias {
    pub symbol: Name,
    pub spelling: Value,
}

/// The parameters that receive the dimensions of the start, unless they are overridden.
#[derive(Debug, Default)]
pub struct SizeParameters {
    pub rows: Option<Name>,
    pub cols: Option<Name>,
}

impl SizeParameters {
    pub fn iter_names(&self) -> impl Iterator<Item = &Name> {
        self.rows.iter().chain(&self.cols)
    }

    /// Returns true if `overrides` leave one of the parameters to be inferred.
    pub fn has_unset(&self, overrides: &Overrides) -> bool {
        self.iter_names().any(|name| !overrides.sets_parameter(name))
    }

    /// Returns true if `expression` names one of the parameters.
    pub fn is_read_by(&self, expression: &Expr) -> bool {
        let mut is_read = false;
        expression.visit_names(&mut |used: &Name| is_read |= self.iter_names().any(|name| name.text == used.text));
        is_read
    }
}

/// An entry of `input.require`. `E` is the expression type, before or after name resolution.
#[derive(Debug)]
pub struct StartCondition<E> {
    pub when: E,
    /// The error message for a start in which `when` is false.
    pub message: Vec<TemplateSegment<E>>,
    /// Whether the condition is skipped if the goal is overridden.
    pub is_for_default_goal: bool,
}

/// `input.pieces`, and the keys that depend on it.
#[derive(Debug)]
pub struct PiecesSpec {
    pub span: Span,
    pub cells_by_name: Vec<(Name, Vec<usize>)>,
    /// The entries of `[notation]` that generate the rotations of the whole puzzle.
    pub rotations: Vec<Name>,
    pub order: Option<CellOrder>,
}

/// `input.order`
#[derive(Debug)]
pub struct CellOrder {
    pub span: Span,
    /// Concatenated, they are a permutation of the cell indices.
    pub faces: Vec<Vec<usize>>,
}
