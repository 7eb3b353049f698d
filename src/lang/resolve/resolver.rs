//! The state of the resolver: scopes, the nesting depth and the dependencies of the current expression.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::input_limits;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::pluralize;
use crate::lang::definition::Definition;
use crate::lang::hir::{Block, Expr, FunctionDef, LocalId};
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::StateSchema;
use crate::lang::syntax::Name;
use crate::lang::value::Value;

/// The value of each parameter, by name.
pub type Params<'a> = IndexMap<&'a str, Value>;

/// The last part of an instance that is available to an expression. Each part is computed from the earlier ones.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Phase {
    Params,
    Geometry,
    Symbols,
    Start,
    State,
}

pub struct Resolver<'a> {
    pub(super) definition: &'a Definition,
    pub(super) params: &'a Params<'a>,
    pub(super) schema: &'a StateSchema,
    phase: Phase,
    pub(super) constant_evaluator: Interpreter<'a>,
    /// The visible locals, outermost first.
    pub(super) scope: Vec<Binding>,
    pub(super) local_count: usize,
    /// The locals that the current rule assigns after their declaration.
    pub(super) reassigned_locals: Vec<LocalId>,
    /// The names that the current block assigns. The initializer of such a local does not determine its type.
    pub(super) assigned_names: HashSet<String>,
    /// The uses of parameters, definitions and the board size, by start offset. Their values can differ between runs.
    pub(super) configurable_uses: BTreeMap<usize, Span>,
    pub(super) function_cache: DefineCache<'a, Expr>,
    pub(super) procedure_cache: DefineCache<'a, Block>,
    /// The first error of each invalid definition, so that it is not resolved again at every use.
    pub(super) definition_errors: HashMap<&'a str, Diagnostic>,
    /// The definitions being resolved, outermost first.
    pub(super) definition_stack: Vec<&'a str>,
    /// The current nesting depth.
    pub(super) depth: usize,
    /// The maximum nesting depth reached in the current definition, including the definitions that it calls.
    pub(super) max_depth: usize,
    /// The dependencies of the part of the current expression that has been resolved.
    pub(super) dependencies: Dependencies,
    /// One entry for each read of a local, in resolution order.
    pub(super) local_reads: Vec<LocalId>,
    /// The locals declared by `let` that have not been read.
    pub(super) unused_locals: HashMap<LocalId, Name>,
    /// For each local that iterates over a constant list, that list.
    pub(super) local_domains: HashMap<LocalId, Value>,
    pub(super) warnings: Vec<Diagnostic>,
    /// Whether anything resolved so far reads `start[p]`.
    pub reads_start: bool,
    /// Whether anything resolved so far sets a cost.
    pub has_costs: bool,
}

pub(super) struct Binding {
    pub(super) name: String,
    pub(super) local: LocalId,
    pub(super) static_type: StaticType,
}

/// The type of a value as far as the resolver infers it, which is only to diagnose `blank` used as a symbol.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StaticType {
    Symbol,
    Unknown,
}

/// The properties of an expression that can prevent constant folding.
#[derive(Clone, Copy)]
pub(super) struct Dependencies {
    pub(super) reads_state: bool,
    /// Whether it reads the start, or folding it has failed. Such an error is reported only if execution reaches it.
    pub(super) requires_runtime: bool,
    /// The lowest local that it reads, or `LocalId::MAX` if it reads none.
    pub(super) min_local: LocalId,
}

impl Dependencies {
    pub(super) const NONE: Self = Self { reads_state: false, requires_runtime: false, min_local: LocalId::MAX };

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            reads_state: self.reads_state || other.reads_state,
            requires_runtime: self.requires_runtime || other.requires_runtime,
            min_local: self.min_local.min(other.min_local),
        }
    }

    /// Returns whether the expression is constant. The locals that it declares start at `first_inner_local`.
    pub(super) fn allows_folding(self, first_inner_local: LocalId) -> bool {
        !self.reads_state && !self.requires_runtime && self.min_local >= first_inner_local
    }
}

/// The resolved entries of `[define]` whose body has the type `B`, by name.
pub(super) type DefineCache<'a, B> = HashMap<&'a str, ResolvedDefine<B>>;

pub(super) struct ResolvedDefine<B> {
    pub(super) function: Arc<FunctionDef<B>>,
    pub(super) dependencies: Dependencies,
    /// The nesting depth that a call adds to that of its call site.
    pub(super) depth: usize,
}

impl<'a> Resolver<'a> {
    /// `schema` must be complete up to `phase`. `start[p]` reads `raw_start_cells`.
    pub fn new(
        definition: &'a Definition,
        params: &'a Params,
        schema: &'a StateSchema,
        raw_start_cells: &'a [u32],
        phase: Phase,
        monitor: &'a ResourceMonitor<'a>,
    ) -> Self {
        Self {
            definition,
            params,
            schema,
            phase,
            constant_evaluator: Interpreter::from_schema(schema, raw_start_cells, monitor),
            scope: Vec::new(),
            local_count: 0,
            reassigned_locals: Vec::new(),
            assigned_names: HashSet::default(),
            configurable_uses: BTreeMap::new(),
            function_cache: HashMap::default(),
            procedure_cache: HashMap::default(),
            definition_errors: HashMap::default(),
            definition_stack: Vec::new(),
            depth: 0,
            max_depth: 0,
            dependencies: Dependencies::NONE,
            local_reads: Vec::new(),
            unused_locals: HashMap::default(),
            local_domains: HashMap::default(),
            warnings: Vec::new(),
            reads_start: false,
            has_costs: false,
        }
    }

    /// Calls `resolve` one nesting level deeper, in a new scope. Exceeding the depth limit is reported at `span`.
    pub(super) fn with_nested_scope<T>(
        &mut self,
        span: &Span,
        resolve: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.record_depth(self.depth + 1, span)?;
        let outer_scope_len = self.scope.len();
        self.depth += 1;
        let result = resolve(self);
        self.depth -= 1;
        self.scope.truncate(outer_scope_len);
        result
    }

    /// Updates `max_depth`. Fails at `span` if `depth` exceeds the nesting limit.
    pub(super) fn record_depth(&mut self, depth: usize, span: &Span) -> Result<()> {
        self.max_depth = self.max_depth.max(depth);
        input_limits::MAX_NESTING_DEPTH.check_value(depth).map_err(|error| error.with_span(span))
    }

    /// Allocates a local and adds it to the current scope. `initial_type` is the type of its initializer.
    pub(super) fn declare_local(&mut self, name: &Name, initial_type: StaticType) -> LocalId {
        let static_type = if self.assigned_names.contains(&name.text) { StaticType::Unknown } else { initial_type };
        let local = self.local_count;
        self.local_count += 1;
        self.scope.push(Binding { name: name.text.clone(), local, static_type });
        local
    }

    /// Returns the innermost visible local called `name`.
    pub(super) fn find_local(&self, name: &str) -> Option<LocalId> {
        self.scope.iter().rfind(|binding| binding.name == name).map(|binding| binding.local)
    }

    pub(super) fn record_configurable_use(&mut self, name: &Name) {
        self.configurable_uses.insert(name.span.start(), name.span.clone());
    }

    /// Records that `name` reads data of `phase`. Fails if that data is not available yet.
    pub(super) fn require_phase(&mut self, phase: Phase, name: &Name) -> Result<()> {
        self.dependencies.reads_state |= phase == Phase::State;
        self.dependencies.requires_runtime |= phase == Phase::Start;
        self.reads_start |= phase == Phase::Start;
        if self.phase < phase {
            let error = name.span.create_error(format!("`{}` is not known yet here", name.text));
            return Err(error.with_help(format!("this key is evaluated before `{}`; use a parameter", name.text)));
        }
        Ok(())
    }

    /// Like [`Self::require_phase`], but also fails if the puzzle has no board.
    pub(super) fn require_board(&mut self, phase: Phase, name: &Name) -> Result<()> {
        if self.definition.board.is_none() {
            let error = name.span.create_error(format!("`{}` needs a board, and this puzzle has none", name.text));
            return Err(error.with_help("add a `[board]` table"));
        }
        self.require_phase(phase, name)
    }
}

/// Fails unless `arity`, the argument counts that the callee `name` accepts, contains `argument_count`.
pub(super) fn check_arity(name: &Name, argument_count: usize, arity: RangeInclusive<usize>) -> Result<()> {
    if arity.contains(&argument_count) {
        return Ok(());
    }
    let expected = match arity.into_inner() {
        (min, usize::MAX) => format!("at least {}", pluralize(min, "argument")),
        (min, max) if min == max => pluralize(min, "argument"),
        (min, max) => format!("{min} or {max} arguments"),
    };
    Err(name.span.create_error(format!("`{}` takes {expected}, not {argument_count}", name.text)))
}
