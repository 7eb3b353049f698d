//! Executes the decisions of the policy on the searches of one compilation, and records what they achieve.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::planner::{INITIAL_GOAL_COUNT, MAX_GOAL_COUNT, Planner, SearchPlan, list_goal_states};
use super::policy::{Decision, EntryState, Phase, PortfolioState, SearchId, choose_next};
use super::running_search::RunningSearch;
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::CompiledRules;
use crate::compile::problem::SearchProblem;
use crate::search::input::GoalStates;
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::resumable::Status;
use crate::search::spec::{Algorithm, AlgorithmSpec, Role};
use crate::solver::derived_heuristics::HeuristicUsage;
use crate::solver::tiering::TierUp;
use crate::task::space::state_space::StateSpace;
use crate::task::states::batch::StateVec;

/// Each enumeration of goal states has this many times the limit of the previous one.
const GOAL_COUNT_GROWTH: usize = 32;
/// An evicted search starts again once its share exceeds this many times the time that it had.
const EVICTION_PENALTY_FACTOR: u32 = 4;

pub enum PortfolioResult {
    /// The states in `subgraph` are reduced by symmetry if `role` is `Blind`.
    Solved {
        subgraph: OptimalSubgraph,
        role: Role,
    },
    BoundExceeded,
    /// A search exhausted the space, or else a prover gave `proof`.
    Unsolvable {
        proof: Option<String>,
        reachable_states: Option<StateVec>,
    },
    /// Faster code is ready. It has another encoding, so all searches must start again.
    Recompiled(Box<CompiledRules>),
}

pub struct Portfolio<'a> {
    planner: Planner<'a>,
    start: &'a [u32],
    tier_up: &'a mut TierUp,
    /// Is told which algorithm runs, for the report of a run that ends at a limit.
    on_search: &'a mut dyn FnMut(Algorithm),
    monitor: &'a ResourceMonitor<'a>,
    start_time: Instant,
    state: PortfolioState,
    /// Indexed like `state.entries`; `Some` while the entry is running.
    searches: Vec<Option<RunningSearch<'a>>>,
    /// The goal states for the blind search, once they have been listed.
    goal_states: Option<GoalStates>,
    has_max_state_count: bool,
}

impl<'a> Portfolio<'a> {
    /// `start` is the start of the problems in `planner`.
    pub fn new(
        planner: Planner<'a>,
        start: &'a [u32],
        tier_up: &'a mut TierUp,
        on_search: &'a mut dyn FnMut(Algorithm),
    ) -> Self {
        let SearchProblem { compiled, monitor, .. } = *planner.reduced;
        let roles = planner.list_roles();
        let leader_index = roles.iter().position(|&role| Some(role) == planner.goal_cache.previous_leader).unwrap_or(0);
        let tuning = &monitor.tuning().scheduling;
        let proof_time = compiled.task().map(|task| {
            if roles[leader_index] == Role::Informed || planner.goal_cache.prover.is_some() {
                return Duration::ZERO;
            }
            tuning.proof_delay + tuning.proof_delay_per_action * task.actions.len() as u32
        });
        let state = PortfolioState {
            entries: Vec::new(),
            leader: SearchId(leader_index),
            elapsed: Duration::ZERO,
            proof_time,
            recompile_time: None,
            next_goal_count: None,
            max_state_count: None,
            memory_fraction: 0.0,
        };
        let mut portfolio = Self {
            planner,
            start,
            tier_up,
            on_search,
            monitor,
            start_time: Instant::now(),
            state,
            searches: Vec::new(),
            goal_states: None,
            has_max_state_count: false,
        };
        for &role in roles {
            portfolio.add_entry(role);
        }
        portfolio
    }

    fn add_entry(&mut self, role: Role) {
        self.state.entries.push(EntryState {
            role,
            can_lead: self.planner.list_roles().contains(&role),
            start_delay: self.planner.get_start_delay(role),
            penalty: Duration::ZERO,
            time_at_promotion: Duration::ZERO,
            phase: Phase::Pending,
        });
        self.searches.push(None);
    }

    pub fn run(mut self) -> Result<PortfolioResult, SearchError> {
        let result = self.run_decisions();
        self.tier_up.add_search_time(self.start_time.elapsed());
        for index in 0..self.searches.len() {
            self.stop_search(SearchId(index), Phase::Pending);
        }
        result
    }

    fn run_decisions(&mut self) -> Result<PortfolioResult, SearchError> {
        loop {
            if let Some(compiled) = self.tier_up.poll(self.planner.reduced.compiled) {
                return Ok(PortfolioResult::Recompiled(Box::new(compiled)));
            }
            self.refresh_state();
            let decision = choose_next(&self.state, self.monitor.tuning());
            let level = if matches!(decision, Decision::Step { .. }) { log::Level::Trace } else { log::Level::Debug };
            log::log!(level, "at {:.1?}: {decision:?}", self.state.elapsed);
            if let Some(result) = self.execute(decision)? {
                return Ok(result);
            }
        }
    }

    /// Updates the parts of `state` that no decision changes directly.
    fn refresh_state(&mut self) {
        let problem = self.planner.reduced;
        self.state.elapsed = self.start_time.elapsed();
        self.state.recompile_time = self.tier_up.get_start_delay(problem);
        self.state.memory_fraction = self.monitor.get_memory_fraction();
        if !self.has_max_state_count
            && let Some(leader) = self.state.entries[self.state.leader.0].get_progress()
            && !leader.properties.has_closed_list
            && leader.time >= self.monitor.tuning().scheduling.blind_delay
        {
            self.has_max_state_count = true;
            self.state.max_state_count = problem.compute_max_state_count(&problem.packed_start);
        }
    }

    fn execute(&mut self, decision: Decision) -> Result<Option<PortfolioResult>, SearchError> {
        let (id, result) = match decision {
            Decision::Start(id) => (id, self.start_search(id).map(|()| None)),
            Decision::GrowHeuristic { search, budget } => (search, self.grow_heuristic(search, budget).map(|()| None)),
            Decision::Step { search, slice } => (search, self.run_slice(search, slice)),
            Decision::ProveUnsolvable => {
                self.state.proof_time = None;
                let proof = self.planner.goal_cache.prove_unsolvable(self.planner.reduced, self.start);
                return Ok(proof.is_some().then_some(PortfolioResult::Unsolvable { proof, reachable_states: None }));
            }
            Decision::Recompile => {
                self.tier_up.start(self.planner.reduced, self.start);
                return Ok(None);
            }
            Decision::EnumerateGoals { max_count } => {
                self.enumerate_goals(max_count);
                return Ok(None);
            }
            Decision::Promote(id) => {
                self.state.leader = id;
                for entry in &mut self.state.entries {
                    entry.time_at_promotion = entry.get_progress().map_or_default(|progress| progress.time);
                }
                return Ok(None);
            }
            Decision::Evict(id) => {
                let entry = &mut self.state.entries[id.0];
                let time = entry.get_progress().map_or_default(|progress| progress.time);
                entry.penalty = (entry.penalty + time) * EVICTION_PENALTY_FACTOR;
                self.stop_search(id, Phase::Pending);
                return Ok(None);
            }
            Decision::Fail => return Err(SearchError::Limit(Limit::Memory)),
        };
        match result {
            Ok(None) => {
                self.record_progress(id);
                Ok(None)
            }
            // Dropping this search frees memory for the others.
            Err(error) if error.is_out_of_memory() => {
                log::debug!("{id:?} exceeded the memory limit");
                self.stop_search(id, Phase::OutOfMemory);
                Ok(None)
            }
            finished => finished,
        }
    }

    fn start_search(&mut self, id: SearchId) -> Result<(), SearchError> {
        let SearchPlan { selection, input } = match self.state.entries[id.0].role {
            Role::Blind => {
                let goal_states = self.get_goal_states()?;
                self.planner.plan_blind_search(goal_states)
            }
            Role::Informed => self.planner.plan_informed_search()?,
        };
        log::debug!("{id:?} is {selection}");
        let spec = selection.spec;
        (self.on_search)(spec.reported_as);
        let search = (spec.create)(&input)?;
        self.monitor.raise_lower_bound(search.lower_bound());
        self.searches[id.0] = Some(RunningSearch::new(spec, search));
        // Only a search with a closed list can show that a space with cycles has no goal.
        if !spec.properties.has_closed_list && self.state.entries.iter().all(|entry| entry.role != Role::Blind) {
            self.add_entry(Role::Blind);
        }
        Ok(())
    }

    fn get_goal_states(&mut self) -> Result<GoalStates, SearchError> {
        if let Some(goal_states) = &self.goal_states {
            return Ok(goal_states.clone());
        }
        let goal_states = self.planner.list_initial_goal_states()?;
        if goal_states.is_err() && self.planner.list_roles().len() > 1 {
            self.state.next_goal_count = Some(INITIAL_GOAL_COUNT * GOAL_COUNT_GROWTH);
        }
        Ok(self.goal_states.insert(goal_states).clone())
    }

    /// If there are at most `max_count` goal states, restarts the leader, which is the blind search, with them.
    fn enumerate_goals(&mut self, max_count: usize) {
        match list_goal_states(self.planner.reduced, max_count) {
            Ok(goal_states) => {
                self.goal_states = Some(Ok(Arc::new(goal_states)));
                self.state.next_goal_count = None;
                self.stop_search(self.state.leader, Phase::Pending);
            }
            Err(_) => {
                self.state.next_goal_count =
                    Some(max_count * GOAL_COUNT_GROWTH).filter(|&count| count <= MAX_GOAL_COUNT)
            }
        }
    }

    fn grow_heuristic(&mut self, id: SearchId, budget: u64) -> Result<(), SearchError> {
        let running = self.searches[id.0].as_mut().expect("only a running search grows its heuristic");
        let Planner { unreduced, table_cache, .. } = self.planner;
        let heuristics = self.planner.get_heuristics().expect("only a derived heuristic grows");
        let start_time = Instant::now();
        heuristics.grow(unreduced, table_cache, budget)?;
        running.search.replace_heuristic(heuristics.get_heuristic())?;
        // The later searches of a batch pay for their part of the tables.
        let progress = self.state.entries[id.0].get_progress().expect("the search is running");
        let own_work = progress.work.evaluation_count as f64 + progress.next_step_work.evaluation_count as f64;
        let reuse_work = progress.growth.map_or(0, |growth| growth.reuse_work) as f64;
        running.growth_time += start_time.elapsed().mul_f64(own_work / (own_work + reuse_work).max(1.0));
        Ok(())
    }

    /// Runs a search for about `slice`, or for one step if that is indivisible. Returns the result if it finishes.
    fn run_slice(&mut self, id: SearchId, slice: Duration) -> Result<Option<PortfolioResult>, SearchError> {
        let running = self.searches[id.0].as_mut().expect("only a running search is stepped");
        (self.on_search)(running.spec.reported_as);
        let status = running.run_slice(slice, self.monitor)?;
        let AlgorithmSpec { role, properties, .. } = *running.spec;
        let result = match status {
            Status::InProgress => return Ok(None),
            Status::Optimal(subgraph) => PortfolioResult::Solved { subgraph, role },
            Status::BoundExceeded => PortfolioResult::BoundExceeded,
            Status::Unsolvable { reachable_states } => PortfolioResult::Unsolvable { proof: None, reachable_states },
        };
        log::debug!("{} finished after {:?}", running.spec.name, running.search.work());
        // A leader that proves no bound could never be overtaken.
        self.planner.goal_cache.previous_leader = properties.proves_lower_bound.then_some(role);
        Ok(Some(result))
    }

    fn record_progress(&mut self, id: SearchId) {
        let running = self.searches[id.0].as_ref().expect("the search is running");
        let mut progress = running.summarize_progress();
        let queued_instance_count = self.planner.options.queued_instance_count;
        if running.spec.role == Role::Informed
            && let Some(heuristics) = self.planner.get_heuristics()
        {
            let usage = HeuristicUsage { evaluation_count: progress.work.evaluation_count, time: running.step_time };
            progress.growth = heuristics.plan_growth(usage, queued_instance_count);
        }
        log::trace!("{id:?}: {progress:?}");
        self.state.entries[id.0].phase = Phase::Running(progress);
    }

    /// Drops a search if it is running, and credits its work to the heuristics that it used.
    fn stop_search(&mut self, id: SearchId, phase: Phase) {
        self.state.entries[id.0].phase = phase;
        self.state.entries[id.0].time_at_promotion = Duration::ZERO;
        if let Some(running) = self.searches[id.0].take()
            && running.spec.role == Role::Informed
            && let Some(heuristics) = self.planner.get_heuristics()
        {
            let evaluation_count = running.search.work().evaluation_count;
            heuristics.record_search(HeuristicUsage { evaluation_count, time: running.step_time });
        }
    }
}
