//! Decides what a portfolio does next. It reads counters and bounds, and touches no search.
//!
//! One search, the leader, gets almost all the time. Each other search is a follower and gets a small share, so one that
//! would never end is still overtaken by one that does. A follower becomes the leader if its lower bound, extrapolated
//! over the logarithm of its time, is predicted to be higher.

use std::time::Duration;

use crate::base::cost::Cost;
use crate::base::tuning::{SchedulingTuning, Tuning};
use crate::search::resumable::Work;
use crate::search::spec::{AlgorithmProperties, Role};

/// The index of an entry in [`PortfolioState::entries`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    ProveUnsolvable,
    /// Starts compiling at the next optimization level, in the background.
    Recompile,
    /// Tries to list up to `max_count` goal states, and if that succeeds restarts the blind search from both ends.
    EnumerateGoals {
        max_count: usize,
    },
    Start(SearchId),
    GrowHeuristic {
        search: SearchId,
        budget: u64,
    },
    Step {
        search: SearchId,
        slice: Duration,
    },
    Promote(SearchId),
    /// Discards a search to free its memory. It may start again later.
    Evict(SearchId),
    /// Every search that can lead has exceeded the memory limit.
    Fail,
}

#[derive(Clone, Debug)]
pub struct PortfolioState {
    pub entries: Vec<EntryState>,
    pub leader: SearchId,
    /// The time since the portfolio started.
    pub elapsed: Duration,
    /// The value of `elapsed` at which proofs are due, unless they have been tried.
    pub proof_time: Option<Duration>,
    /// The value of `elapsed` at which a recompilation is due, if one can start.
    pub recompile_time: Option<Duration>,
    /// The limit for the next enumeration of goal states, if the blind search runs only forward.
    pub next_goal_count: Option<usize>,
    /// An upper bound on the size of the space, if it has been computed.
    pub max_state_count: Option<u64>,
    /// The memory in use, as a fraction of the limit.
    pub memory_fraction: f64,
}

#[derive(Clone, Debug)]
pub struct EntryState {
    pub role: Role,
    /// False for a search that only backs up a requested algorithm.
    pub can_lead: bool,
    /// The time that the leader must have had before this search starts as a follower.
    pub start_delay: Duration,
    /// A multiple of the time that it had before an eviction, which delays its restart.
    pub penalty: Duration,
    /// The time that it had at the latest promotion. Shares count from there, so that a former leader does not starve.
    pub time_at_promotion: Duration,
    pub phase: Phase,
}

#[derive(Clone, Debug)]
pub enum Phase {
    Pending,
    Running(SearchProgress),
    OutOfMemory,
}

#[derive(Clone, Debug)]
pub struct SearchProgress {
    pub properties: AlgorithmProperties,
    /// The time of its steps, and the part of the time of growing its heuristic that no later search amortizes.
    pub time: Duration,
    pub work: Work,
    /// The prediction for the next step if that is indivisible, and otherwise zero.
    pub next_step_time: Duration,
    pub next_step_work: Work,
    pub lower_bound: Cost,
    pub gain_per_doubling: f64,
    pub growth: Option<HeuristicGrowth>,
}

/// The next larger version of a heuristic. Work is in units of `Work::evaluation_count`.
#[derive(Clone, Copy, Debug)]
pub struct HeuristicGrowth {
    pub min_work: u64,
    /// The work that later searches of a batch are predicted to do with the same tables.
    pub reuse_work: u64,
    /// The measured time of one unit of building over that of one unit of searching; 0 if it is unknown.
    pub build_time_ratio: f64,
}

impl EntryState {
    pub fn get_progress(&self) -> Option<&SearchProgress> {
        match &self.phase {
            Phase::Running(progress) => Some(progress),
            Phase::Pending | Phase::OutOfMemory => None,
        }
    }
}

impl PortfolioState {
    fn iter_followers(&self) -> impl Iterator<Item = (SearchId, &EntryState)> {
        let entries = self.entries.iter().enumerate().map(|(index, entry)| (SearchId(index), entry));
        entries.filter(|(id, entry)| *id != self.leader && !matches!(entry.phase, Phase::OutOfMemory))
    }
}

pub fn choose_next(state: &PortfolioState, tuning: &Tuning) -> Decision {
    let leader = match &state.entries[state.leader.0].phase {
        Phase::Running(progress) => Some(progress),
        Phase::Pending => None,
        Phase::OutOfMemory => {
            let successor = state.iter_followers().find(|(_, entry)| entry.can_lead);
            return successor.map_or(Decision::Fail, |(id, _)| Decision::Promote(id));
        }
    };
    let is_due = |time: Option<Duration>| time.is_some_and(|time| state.elapsed >= time);
    if is_due(state.proof_time) {
        return Decision::ProveUnsolvable;
    }
    let Some(leader) = leader else { return Decision::Start(state.leader) };
    if is_due(state.recompile_time) {
        return Decision::Recompile;
    }
    if let Some(max_count) = state.next_goal_count
        && state.entries[state.leader.0].role == Role::Blind
        && leader.work.expansion_count >= tuning.scheduling.expansions_per_goal_state * max_count as u64
    {
        return Decision::EnumerateGoals { max_count };
    }
    for (id, follower) in state.iter_followers() {
        if let Some(decision) = choose_for_follower(state, id, follower, leader, tuning) {
            return decision;
        }
    }
    grow_or_step(state.leader, leader, choose_slice(leader, &tuning.scheduling), tuning)
}

/// Returns what to do with `follower`, or `None` if it must wait for the leader.
fn choose_for_follower(
    state: &PortfolioState,
    id: SearchId,
    follower: &EntryState,
    leader: &SearchProgress,
    tuning: &Tuning,
) -> Option<Decision> {
    let scheduling = &tuning.scheduling;
    let leader_time = leader.time + leader.next_step_time;
    let allowance = compute_allowance(state, follower, leader, scheduling);
    let Some(progress) = follower.get_progress() else {
        return (leader_time >= follower.start_delay && allowance >= follower.penalty).then_some(Decision::Start(id));
    };
    if follower.can_lead && is_predicted_ahead(progress, leader, scheduling) {
        return Some(Decision::Promote(id));
    }
    if state.memory_fraction > scheduling.eviction_memory_fraction
        && progress.properties.has_closed_list
        && progress.time >= scheduling.min_time_for_eviction
    {
        return Some(Decision::Evict(id));
    }
    let slice = choose_slice(progress, scheduling);
    let is_affordable = follower.penalty + progress.time + slice.max(progress.next_step_time) <= allowance;
    is_affordable.then(|| grow_or_step(id, progress, slice, tuning))
}

/// Returns the total time that `follower` may have by the end of the next step of the leader.
fn compute_allowance(
    state: &PortfolioState,
    follower: &EntryState,
    leader: &SearchProgress,
    tuning: &SchedulingTuning,
) -> Duration {
    let leader_time = leader.time + leader.next_step_time;
    // A tree search that has expanded more states than there are is repeating itself, and may never end.
    if !leader.properties.has_closed_list
        && state.max_state_count.is_some_and(|count| leader.work.expansion_count > count)
    {
        return leader_time;
    }
    let proves_lower_bound = follower.get_progress().is_none_or(|progress| progress.properties.proves_lower_bound);
    let share = if proves_lower_bound { tuning.follower_share } else { tuning.unbounded_follower_share };
    let time_as_leader = leader_time.saturating_sub(state.entries[state.leader.0].time_at_promotion);
    let allowance = follower.time_at_promotion + time_as_leader.mul_f64(share);
    match follower.role {
        Role::Informed => allowance.max(leader_time.mul_f64(tuning.trial_share).min(tuning.trial_time)),
        Role::Blind => allowance,
    }
}

/// Returns true if `follower` would prove a higher bound than `leader` if it got the time up to the horizon.
fn is_predicted_ahead(follower: &SearchProgress, leader: &SearchProgress, tuning: &SchedulingTuning) -> bool {
    if !follower.properties.proves_lower_bound || !leader.properties.proves_lower_bound {
        return false;
    }
    let horizon = (follower.time + leader.time).mul_f64(tuning.horizon_factor);
    let extrapolate_bound = |progress: &SearchProgress| {
        let doubling_count = (1.0 + horizon.div_duration_f64(progress.time.max(tuning.min_slice))).log2();
        progress.lower_bound as f64 + progress.gain_per_doubling * doubling_count
    };
    extrapolate_bound(follower)
        > extrapolate_bound(leader) + leader.gain_per_doubling * tuning.promotion_margin_doublings
}

fn choose_slice(progress: &SearchProgress, tuning: &SchedulingTuning) -> Duration {
    progress.time.mul_f64(tuning.slice_fraction).clamp(tuning.min_slice, tuning.max_slice)
}

/// Grows the heuristic once the search has done, or is about to do, as much work as the larger tables take to build.
fn grow_or_step(search: SearchId, progress: &SearchProgress, slice: Duration, tuning: &Tuning) -> Decision {
    if let Some(growth) = progress.growth {
        let search_work = progress.work.evaluation_count.saturating_add(progress.next_step_work.evaluation_count);
        let discount = (growth.build_time_ratio / tuning.heuristics.max_build_time_ratio).max(1.0);
        let budget = (search_work.saturating_add(growth.reuse_work) as f64 / discount) as u64;
        if budget >= growth.min_work {
            return Decision::GrowHeuristic { search, budget };
        }
    }
    Decision::Step { search, slice }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLIND: SearchId = SearchId(0);
    const INFORMED: SearchId = SearchId(1);

    fn to_duration(milliseconds: u64) -> Duration {
        Duration::from_millis(milliseconds)
    }

    fn create_running(milliseconds: u64, lower_bound: Cost, gain_per_doubling: f64) -> Phase {
        Phase::Running(SearchProgress {
            properties: AlgorithmProperties::GRAPH_SEARCH,
            time: to_duration(milliseconds),
            work: Work::default(),
            next_step_time: Duration::ZERO,
            next_step_work: Work::default(),
            lower_bound,
            gain_per_doubling,
            growth: None,
        })
    }

    /// Creates a state in which the blind search leads, and the informed one may start after 5 ms.
    fn create_state(blind: Phase, informed: Phase) -> PortfolioState {
        let create_entry = |role, phase| EntryState {
            role,
            can_lead: true,
            start_delay: to_duration(5),
            penalty: Duration::ZERO,
            time_at_promotion: Duration::ZERO,
            phase,
        };
        let entries = vec![create_entry(Role::Blind, blind), create_entry(Role::Informed, informed)];
        PortfolioState {
            elapsed: entries.iter().filter_map(EntryState::get_progress).map(|progress| progress.time).sum(),
            entries,
            leader: BLIND,
            proof_time: None,
            recompile_time: None,
            next_goal_count: None,
            max_state_count: None,
            memory_fraction: 0.0,
        }
    }

    fn get_progress_mut(state: &mut PortfolioState, id: SearchId) -> &mut SearchProgress {
        let Phase::Running(progress) = &mut state.entries[id.0].phase else { panic!("{id:?} is not running") };
        progress
    }

    fn choose(state: &PortfolioState) -> Decision {
        choose_next(state, &Tuning::DEFAULT)
    }

    fn get_stepped_search(state: &PortfolioState) -> Option<SearchId> {
        if let Decision::Step { search, .. } = choose(state) { Some(search) } else { None }
    }

    #[test]
    fn a_former_leader_gets_its_share_of_the_time_since_the_promotion() {
        let mut state = create_state(create_running(2000, 40, 2.0), create_running(7000, 30, 0.0));
        assert_eq!(get_stepped_search(&state), Some(BLIND));
        state.entries[INFORMED.0].time_at_promotion = to_duration(7000);
        assert_eq!(get_stepped_search(&state), Some(INFORMED));
    }

    #[test]
    fn the_leader_starts_at_once_and_a_follower_after_its_delay() {
        assert_eq!(choose(&create_state(Phase::Pending, Phase::Pending)), Decision::Start(BLIND));
        assert_eq!(get_stepped_search(&create_state(create_running(4, 10, 1.0), Phase::Pending)), Some(BLIND));
        assert_eq!(choose(&create_state(create_running(5, 10, 1.0), Phase::Pending)), Decision::Start(INFORMED));
    }

    #[test]
    fn proofs_recompilation_and_goal_enumeration_wait_until_they_are_due() {
        let state = create_state(create_running(2, 10, 1.0), Phase::Pending);
        assert_eq!(
            choose(&PortfolioState { proof_time: Some(to_duration(2)), ..state.clone() }),
            Decision::ProveUnsolvable
        );
        assert_eq!(
            choose(&PortfolioState { recompile_time: Some(to_duration(2)), ..state.clone() }),
            Decision::Recompile
        );
        let later = Some(to_duration(3));
        let mut state =
            PortfolioState { proof_time: later, recompile_time: later, next_goal_count: Some(100), ..state };
        assert_eq!(get_stepped_search(&state), Some(BLIND));
        get_progress_mut(&mut state, BLIND).work.expansion_count = 1_000_000;
        assert_eq!(choose(&state), Decision::EnumerateGoals { max_count: 100 });
    }

    #[test]
    fn a_follower_that_is_behind_runs_only_within_its_share() {
        let create_follower_state = |time| create_state(create_running(32_000, 50, 1.0), create_running(time, 10, 1.0));
        assert_eq!(get_stepped_search(&create_follower_state(100)), Some(INFORMED));
        assert_eq!(get_stepped_search(&create_follower_state(4000)), Some(BLIND));
    }

    #[test]
    fn promotion_depends_on_the_extrapolated_bound() {
        let is_promoted = |blind, informed| choose(&create_state(blind, informed)) == Decision::Promote(INFORMED);
        assert!(is_promoted(create_running(100, 20, 2.0), create_running(10, 45, 2.0)));
        // A head start that does not grow loses to a bound that does.
        assert!(!is_promoted(create_running(100, 20, 8.0), create_running(10, 25, 0.0)));
        // A stalled leader loses to a follower that is still behind.
        assert!(is_promoted(create_running(100, 13, 0.0), create_running(3, 9, 1.0)));
    }

    #[test]
    fn a_tree_search_that_repeats_itself_shares_its_time_equally() {
        let mut state = create_state(create_running(100, 5, 0.0), create_running(1000, 500, 50.0));
        state.leader = INFORMED;
        let leader = get_progress_mut(&mut state, INFORMED);
        leader.properties.has_closed_list = false;
        leader.work.expansion_count = 1_000_000;
        assert_eq!(get_stepped_search(&state), Some(INFORMED));
        assert_eq!(get_stepped_search(&PortfolioState { max_state_count: Some(1000), ..state }), Some(BLIND));
    }

    #[test]
    fn a_heuristic_grows_once_the_search_has_earned_it_in_work_and_in_time() {
        let choose_with_growth = |evaluation_count, build_time_ratio| {
            let mut state = create_state(Phase::OutOfMemory, create_running(10, 40, 1.0));
            state.leader = INFORMED;
            let leader = get_progress_mut(&mut state, INFORMED);
            leader.work.evaluation_count = evaluation_count;
            leader.growth = Some(HeuristicGrowth { min_work: 1000, reuse_work: 100, build_time_ratio });
            choose(&state)
        };
        assert!(matches!(choose_with_growth(800, 0.0), Decision::Step { .. }));
        assert_eq!(choose_with_growth(900, 0.0), Decision::GrowHeuristic { search: INFORMED, budget: 1000 });
        assert!(matches!(choose_with_growth(900, 100.0), Decision::Step { .. }));
    }

    #[test]
    fn memory_pressure_evicts_a_follower_and_exhaustion_promotes_one() {
        let state = create_state(create_running(8000, 50, 1.0), create_running(250, 10, 1.0));
        assert_eq!(choose(&PortfolioState { memory_fraction: 0.9, ..state }), Decision::Evict(INFORMED));
        let mut state = create_state(Phase::OutOfMemory, Phase::Pending);
        assert_eq!(choose(&state), Decision::Promote(INFORMED));
        state.entries[INFORMED.0].can_lead = false;
        assert_eq!(choose(&state), Decision::Fail);
    }
}
