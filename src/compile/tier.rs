//! The execution tiers, and the budgets for reaching them.

/// The ways in which a rule can run, slowest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Tier {
    Interpreter,
    Circuit,
    Tables,
}

impl Tier {
    /// Describes the tier in the terms of the manual.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Tables => "tables, the fastest path",
            Self::Circuit => "a vector circuit, slower than tables and with no facts derived",
            Self::Interpreter => "the interpreter, the slowest path",
        }
    }
}

/// A compile budget. Each level allows eight times the fuel of the previous one.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct OptimizationLevel(pub i32);

impl OptimizationLevel {
    /// One below the default, for rules like those that have just failed to ground.
    pub const MIN: Self = Self(-1);
    pub const MAX: Self = Self(3);
    /// The highest level that is compiled before a search starts.
    pub const MAX_INITIAL: Self = Self(2);

    /// Returns the budget in steps of the symbolic executor.
    pub fn fuel_limit(self) -> i64 {
        const MIN_FUEL: i64 = 18_750;
        MIN_FUEL << (3 * (self.0 - Self::MIN.0))
    }
}
