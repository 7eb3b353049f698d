//! The high-level intermediate representation, which the interpreter and the compiler consume: rules with names
//! resolved, constants folded and shorthands desugared.
//!
//! Definitions cannot recurse, so every local has one statically allocated index and there are no call frames.

use std::sync::Arc;

use super::functions::Function;
pub use super::operators::PermutationKind;
use super::syntax::{BinaryOp, LogicalOp, TemplateSegment, UnaryOp};
use super::value::{Cell, Value};
use crate::base::diagnostic::Span;
use crate::base::permutation::Permutation;

/// The index of a local. Locals are numbered in declaration order.
pub type LocalId = usize;

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    Constant(Value),
    Local(LocalId),
    /// The variable at this index of the schema. An array evaluates to the list of its elements.
    Variable(usize),
    /// An element or a slice of the array variable at this index of the schema.
    Element(usize, Box<Expr>),
    /// `board[cells]`: the symbol in a cell, or the symbols in a list of cells.
    Board(Box<Expr>),
    /// `start[cells]`: like `Board`, but reads the start before `setup`.
    Start(Box<Expr>),
    /// `find(symbols)`: the first cell that holds one of the symbols.
    Find(Box<Expr>),
    /// The first operand, and the operations applied to it from left to right.
    OperatorChain(Box<Expr>, Vec<Operation>),
    BuiltInCall(Function, Vec<Expr>),
    Logical(LogicalOp, Vec<Expr>),
    /// The `(condition, value)` arms, and the value if no condition holds.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
    Comprehension(Reduction, Arc<Comprehension>),
    UserCall(Arc<FunctionDef<Expr>>, Vec<Expr>),
}

#[derive(Clone)]
pub enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp, Expr),
}

/// How the items of a comprehension are combined. All reductions but `List` short-circuit.
#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    List,
    Any,
    All,
    First,
}

pub struct Comprehension {
    pub clauses: Vec<Clause>,
    pub item: Expr,
    /// The outer locals that determine its value, in ascending order. `None` if it may read the state.
    pub free_locals: Option<Vec<LocalId>>,
}

/// `local in list if filter`
pub struct Clause {
    pub local: LocalId,
    pub list: Expr,
    pub filter: Option<Expr>,
}

/// An entry of `[define]`. `B` is [`Expr`] for a function and [`Block`] for a procedure.
pub struct FunctionDef<B> {
    pub parameters: Vec<LocalId>,
    pub body: B,
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum StatementKind {
    /// Occurs only at the top level of a rule. Its filter is desugared to a `Require` that follows it.
    Choose(LocalId, Expr),
    Require(Expr),
    Let(LocalId, Expr),
    /// The operator is that of a compound assignment such as `+=`.
    Assign(AssignTarget, Option<BinaryOp>, Expr),
    /// Permutes the list of cells to which the expression evaluates.
    PermuteDynamic(PermutationKind, Expr),
    /// A constant permutation, as `(target, source)` pairs of cells.
    PermuteStatic(Arc<[(Cell, Cell)]>),
    /// `slide(symbol, offset)`
    Slide(Expr, Expr),
    If(Vec<(Expr, Block)>, Block),
    For(LocalId, Expr, Block),
    While(Expr, Block),
    Cost(Expr),
    Call(Arc<FunctionDef<Block>>, Vec<Expr>),
}

#[derive(Clone)]
pub enum AssignTarget {
    Local(LocalId),
    /// A scalar variable or a whole array.
    Variable(usize),
    Element(usize, Expr),
    Board(Expr),
}

/// An entry of `[moves]`, or one power of it.
#[derive(Clone)]
pub struct Rule {
    /// The key in the puzzle file, followed by the suffix of the power if there is one.
    pub label: String,
    pub span: Span,
    pub name: Vec<TemplateSegment<Expr>>,
    pub body: Block,
    /// The locals that are assigned after their declaration. Backtracking to a `choose` must restore them.
    pub reassigned_locals: Vec<LocalId>,
}

impl Rule {
    /// Returns the name of the move, or `None` if the name contains an expression.
    pub fn get_constant_name(&self) -> Option<String> {
        let mut name = String::new();
        for segment in &self.name {
            let TemplateSegment::Literal(text) = segment else { return None };
            name.push_str(text);
        }
        Some(name)
    }

    /// Returns the effect of a rule that is declared with `perm` or `cycles`, and `None` for any other rule.
    pub fn get_permutation(&self, cell_count: usize) -> Option<Permutation> {
        let StatementKind::PermuteStatic(pairs) = &self.body.last()?.kind else { return None };
        let mut images: Vec<_> = (0..cell_count).collect();
        for &(target, source) in pairs.iter() {
            images[source as usize] = target as usize;
        }
        Some(Permutation::from_images(images))
    }
}

impl Expr {
    pub fn as_constant(&self) -> Option<&Value> {
        match &self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }
}

/// Returns `false` only if no execution of `block` writes a cell.
pub fn may_write_board(block: &[Statement]) -> bool {
    // The expanded call tree can be exponentially large. Past this many calls, a call is assumed to write.
    const MAX_INSPECTED_CALLS: usize = 100;
    let mut remaining_calls = MAX_INSPECTED_CALLS;
    may_write_board_bounded(block, &mut remaining_calls)
}

fn may_write_board_bounded(block: &[Statement], remaining_calls: &mut usize) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StatementKind::Assign(AssignTarget::Board(_), ..)
        | StatementKind::PermuteDynamic(..)
        | StatementKind::PermuteStatic(_)
        | StatementKind::Slide(..) => true,
        StatementKind::If(arms, otherwise) => {
            arms.iter().any(|(_, body)| may_write_board_bounded(body, remaining_calls))
                || may_write_board_bounded(otherwise, remaining_calls)
        }
        StatementKind::For(_, _, body) | StatementKind::While(_, body) => {
            may_write_board_bounded(body, remaining_calls)
        }
        StatementKind::Call(procedure, _) => {
            if *remaining_calls == 0 {
                return true;
            }
            *remaining_calls -= 1;
            may_write_board_bounded(&procedure.body, remaining_calls)
        }
        StatementKind::Choose(..)
        | StatementKind::Require(_)
        | StatementKind::Let(..)
        | StatementKind::Assign(..)
        | StatementKind::Cost(_) => false,
    })
}
