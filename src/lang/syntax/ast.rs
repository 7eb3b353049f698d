//! The abstract syntax tree. Operator chains are flat, so the bracket nesting limit also bounds the tree depth.

use crate::base::diagnostic::Span;
use crate::lang::value::Value;

/// An identifier or a TOML key.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: AstExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum AstExprKind {
    Literal(Value),
    Name(Name),
    Call(Name, Vec<Expr>),
    List(Vec<Expr>),
    /// `(rows down, columns right)`
    Offset(Box<Expr>, Box<Expr>),
    /// `[item for clause, ...]`
    Comprehension(Box<Expr>, Vec<Clause>),
    /// The first operand, and the operations that are applied to it in order.
    OperatorChain(Box<Expr>, Vec<Operation>),
    Logical(LogicalOp, Vec<Expr>),
    /// `a if c else b if d else e`: the `(condition, value)` arms, and the value of the final `else`.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
}

/// One operator of a chain, with its right operands.
#[derive(Clone, Debug)]
pub enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp, Expr),
    /// `[row, column]`
    Coordinates(Expr, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
    Row,
    Col,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    NotIn,
    RangeInclusive,
    RangeExclusive,
    Index,
}

impl BinaryOp {
    /// The token of each operator, indexed by discriminant.
    const TOKENS: [(Self, &str); 16] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Remainder, "%"),
        (Self::Equal, "=="),
        (Self::NotEqual, "!="),
        (Self::Less, "<"),
        (Self::LessEqual, "<="),
        (Self::Greater, ">"),
        (Self::GreaterEqual, ">="),
        (Self::In, "in"),
        (Self::NotIn, "not in"),
        (Self::RangeInclusive, ".."),
        (Self::RangeExclusive, "..<"),
        (Self::Index, "[ ]"),
    ];

    pub fn as_str(self) -> &'static str {
        Self::TOKENS[self as usize].1
    }

    /// Returns the operator for `token`, or `None` if there is none. Any whitespace may separate `not` and `in`.
    pub(super) fn from_token(token: &str) -> Option<Self> {
        let (operator, _) = Self::TOKENS.iter().find(|(_, text)| text.split(' ').eq(token.split_whitespace()))?;
        Some(*operator)
    }

    pub fn is_equality_test(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual | Self::In | Self::NotIn)
    }
}

/// `name in list if filter`
#[derive(Clone, Debug)]
pub struct Clause {
    pub name: Name,
    pub list: Expr,
    pub filter: Option<Expr>,
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Choose(Vec<Clause>),
    Require(Expr),
    Let(Name, Expr),
    /// `target = value`. The operator is present for the compound assignments `+=` and `-=`.
    Assign(Expr, Option<BinaryOp>, Expr),
    /// The `(condition, block)` arms, and the `else` block, which is empty if omitted.
    If(Vec<(Expr, Block)>, Block),
    For(Name, Expr, Block),
    While(Expr, Block),
    Cost(Expr),
    /// An expression statement. The resolver rejects it unless it is a procedure call.
    Call(Expr),
}

/// The body of an entry of `[define]`.
#[derive(Clone, Debug)]
pub enum Body {
    Expression(Expr),
    Statements(Block),
}
