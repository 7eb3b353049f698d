//! Counts the states at each distance from the start, and lists those that are asked for.

use std::ops::ControlFlow;
use std::time::Instant;

pub use super::matches::ExploreMatches;
use super::matches::MatchCollector;
use super::session::{RunResult, Solver};
use super::tiering::TierUp;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::CompiledRules;
use crate::compile::problem::SearchProblem;
use crate::compile::tier::OptimizationLevel;
use crate::lang::hir::Expr;
use crate::lang::instance::{Goal, Instance};
use crate::lang::schema::State;
use crate::search::layers::bitmap_bfs::BitmapBfs;
use crate::search::layers::layered_bfs::{LayeredBfs, Retention};
use crate::task::analysis::factored::FactoredSpace;
use crate::task::space::state_space::Relation;
use crate::task::space::state_space::StateSpace;
use crate::task::states::batch::{StateSlice, StateVec};

/// The number of states of the last layer that are reported.
const FARTHEST_STATE_COUNT: usize = 5;
/// While a recompilation is possible, a chunk has this fraction of the expansions so far, and at least the minimum.
const CHUNK_DIVISOR: u64 = 4;
const MIN_CHUNK_SIZE: u64 = 256;

#[derive(Default)]
pub struct ExploreOptions {
    pub max_depth: Option<usize>,
    /// Lists the states for which this holds.
    pub condition: Option<Expr>,
    /// Lists the distinct values of this expression, in place of states.
    pub projection: Option<Expr>,
}

impl ExploreOptions {
    pub fn collects_matches(&self) -> bool {
        self.condition.is_some() || self.projection.is_some()
    }
}

#[derive(Default)]
pub struct Exploration {
    /// The number of states at each depth.
    pub layer_sizes: Vec<u64>,
    /// Whether the layers contain all reachable states.
    pub is_complete: bool,
    /// The limit that ended the exploration, if one did.
    pub limit: Option<Limit>,
    /// Some states of the last layer.
    pub farthest_states: Vec<State>,
    pub matches: ExploreMatches,
}

impl Solver {
    pub fn explore(
        &mut self,
        instance: &Instance,
        options: &ExploreOptions,
        monitor: &ResourceMonitor,
    ) -> Result<Exploration, Diagnostic> {
        let start = instance.get_start_or_goal()?;
        let instance = &Instance { goals: Vec::new(), ..instance.clone() };
        let goals: Vec<_> = options.condition.iter().cloned().map(Goal::from_condition).collect();
        let mut exploration = Exploration::default();
        let result = self.run_with_recompilation(instance, start, OptimizationLevel::MIN, monitor, |cache, _| {
            let mut problem = SearchProblem::new(instance, start, &goals, &cache.compiled, monitor);
            if !options.collects_matches() {
                problem = problem.with_symmetry_reduction(start);
            }
            exploration = Exploration::default();
            let tier_up = &mut cache.tier_up;
            Explorer { problem: &problem, start, options, tier_up, exploration: &mut exploration, state_count: 0 }.run()
        });
        if let Err(error) = result {
            exploration.limit = Some(error.into_limit()?);
        }
        Ok(exploration)
    }
}

struct Explorer<'a> {
    problem: &'a SearchProblem<'a>,
    start: &'a [u32],
    options: &'a ExploreOptions,
    tier_up: &'a mut TierUp,
    exploration: &'a mut Exploration,
    /// The sum of the layer sizes.
    state_count: u64,
}

/// Why a search over lists of states ended.
enum ListSearchEnd<'a> {
    Finished,
    Recompiled(Box<CompiledRules>),
    /// The space is dense, and a bitmap search over these blocks is faster.
    Dense(Box<FactoredSpace<'a>>),
}

impl<'a> Explorer<'a> {
    fn run(&mut self) -> Result<RunResult<()>, SearchError> {
        let problem = self.problem;
        let sources = StateSlice::from_state(&problem.packed_start);
        let mut bfs = LayeredBfs::new(problem, Relation::Successor, sources, Retention::FrontierOnly, problem.monitor)?;
        let end = self.search_lists(&mut bfs);
        self.record_farthest_states(problem.expand_orbits(select_least_states(bfs.get_last_layer())).as_slice());
        drop(bfs);
        match end? {
            ListSearchEnd::Finished => {}
            ListSearchEnd::Recompiled(compiled) => return Ok(RunResult::Recompiled(compiled)),
            ListSearchEnd::Dense(space) => self.search_bitmaps(*space)?,
        }
        Ok(RunResult::Finished(()))
    }

    fn search_lists(&mut self, bfs: &mut LayeredBfs) -> Result<ListSearchEnd<'a>, SearchError> {
        let Self { problem, options, .. } = *self;
        let start_time = Instant::now();
        let mut collector =
            options.collects_matches().then(|| MatchCollector::new(problem, options.projection.as_ref()));
        let mut may_factor = collector.is_none();
        loop {
            if bfs.is_between_layers() {
                if let Some(collector) = &mut collector {
                    collector.collect_layer(bfs.frontier(), bfs.depth(), &mut self.exploration.matches)?;
                }
                if self.record_layer(bfs.depth(), problem.count_concrete_states(bfs.frontier())).is_break() {
                    return Ok(ListSearchEnd::Finished);
                }
                if may_factor
                    && let Some(max_state_count) = bfs.get_max_state_count()
                    && self.is_dense(max_state_count)
                    && can_factor(problem)
                {
                    may_factor = false;
                    if let Some(space) = self.factor_within_memory(max_state_count)? {
                        return Ok(ListSearchEnd::Dense(Box::new(space)));
                    }
                }
            }
            if !self.tier_up.is_active() {
                bfs.expand_layer()?;
                continue;
            }
            if self.tier_up.get_start_delay(problem).is_some_and(|delay| start_time.elapsed() >= delay) {
                self.tier_up.start(problem, self.start);
            }
            if let Some(compiled) = self.tier_up.poll(problem.compiled) {
                return Ok(ListSearchEnd::Recompiled(Box::new(compiled)));
            }
            bfs.expand_chunk((bfs.expansion_count() / CHUNK_DIVISOR).max(MIN_CHUNK_SIZE))?;
        }
    }

    /// Returns true if the layers so far are a sufficient part of a space of `max_state_count` states, and are wide enough
    /// to fill its blocks.
    fn is_dense(&self, max_state_count: u64) -> bool {
        let layer_sizes = &self.exploration.layer_sizes;
        let [.., previous_size, layer_size] = layer_sizes[..] else { return false };
        let tuning = &self.problem.monitor.tuning().storage;
        let predicted_count = self.state_count + layer_size.saturating_mul(layer_size) / previous_size;
        let mean_layer_size = predicted_count / layer_sizes.len() as u64;
        self.options.max_depth.is_none_or(|max_depth| max_depth > layer_sizes.len())
            && predicted_count >= max_state_count / tuning.max_bitmap_sparsity
            && mean_layer_size >= max_state_count.isqrt() / tuning.max_bitmap_layer_sparsity
    }

    fn factor_within_memory(&self, max_state_count: u64) -> Result<Option<FactoredSpace<'a>>, SearchError> {
        let space = match self.problem.factor_space(max_state_count) {
            Err(error) if error.is_out_of_memory() => None,
            result => result?,
        };
        Ok(space.filter(|space| self.problem.monitor.check_allocation(BitmapBfs::estimate_memory_bytes(space)).is_ok()))
    }

    /// Searches from the start again, as the layers so far are a small part of the work.
    fn search_bitmaps(&mut self, mut space: FactoredSpace) -> Result<(), SearchError> {
        log::debug!("the space is dense: searching {} blocks as bitmaps", space.len());
        let mut bfs = BitmapBfs::new(&mut space, self.problem.monitor);
        let mut result = Ok(());
        while result.is_ok() && self.record_layer(bfs.depth, bfs.layer_size).is_continue() {
            result = bfs.expand_layer();
        }
        if bfs.depth + 1 >= self.exploration.layer_sizes.len() {
            let mut states = StateVec::new(self.problem.words_per_state());
            for (block, index) in bfs.iter_last_layer().take(FARTHEST_STATE_COUNT) {
                states.push(&space.get_packed_state(block, index));
            }
            self.record_farthest_states(states.as_slice());
        }
        result
    }

    /// Records the size of a layer unless it is known. Breaks if it is the last.
    fn record_layer(&mut self, depth: usize, layer_size: u64) -> ControlFlow<()> {
        let monitor = self.problem.monitor;
        if layer_size > 0 && depth == self.exploration.layer_sizes.len() {
            self.exploration.layer_sizes.push(layer_size);
            self.state_count += layer_size;
            monitor.raise_lower_bound(depth as u64);
            if let Some(on_layer) = monitor.on_layer {
                on_layer(depth, layer_size);
            }
        }
        self.exploration.is_complete = layer_size == 0;
        if layer_size == 0 || Some(depth) == self.options.max_depth {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn record_farthest_states(&mut self, states: StateSlice) {
        let codec = &self.problem.compiled.codec;
        self.exploration.farthest_states =
            select_least_states(states).iter().map(|state| codec.unpack_state(state)).collect();
    }
}

/// Returns false for a space in which each state has one depth: there, one layer at a time needs less than any bitmap.
pub fn can_factor(problem: &SearchProblem) -> bool {
    problem.get_locality() != Some(0)
}

/// Returns the `FARTHEST_STATE_COUNT` least distinct `states`, which do not depend on their order.
fn select_least_states(states: StateSlice) -> StateVec {
    let mut least: Vec<&[u64]> = Vec::new();
    for packed_state in states.iter() {
        if (least.len() < FARTHEST_STATE_COUNT || packed_state[0] <= least[FARTHEST_STATE_COUNT - 1][0])
            && let Err(index) = least.binary_search(&packed_state)
        {
            least.insert(index, packed_state);
            least.truncate(FARTHEST_STATE_COUNT);
        }
    }
    StateVec::from_words(least.concat(), states.words_per_state())
}
