//! Finds starts of an exact cost in a space that is too large to enumerate.

use super::generator::{InstanceGenerator, SamplingState};
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::compile::problem::SearchProblem;
use crate::task::space::state_space::{Relation, StateSpace, SuccessorGenerator};
use crate::task::space::transitions::{Labeling, Transitions};
use crate::task::states::batch::StateSlice;

/// The number of consecutive walks without a new start after which sampling ends.
const MAX_FAILED_WALKS: usize = 400;
/// The number of consecutive walks without a new start after which the next one begins at a goal state.
const RESTART_INTERVAL: usize = 100;
const MAX_WALK_LENGTH: usize = 1000;

impl InstanceGenerator<'_> {
    /// Hill-climbs on goal distance: walks backward by `required_cost` minus the goal distance of the origin. The end
    /// of a walk becomes the next origin if its goal distance is at least that of the current one.
    pub(super) fn sample_by_random_walk(
        &mut self,
        required_cost: Cost,
        goal_states: StateSlice,
        problem: &SearchProblem,
        sampling: &mut SamplingState,
    ) -> Result<(), SearchError> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let mut generator = problem.create_generator(Relation::Predecessor);
        let mut farthest: Option<(Vec<u64>, Cost)> = None;
        let mut failed_walk_count = 0;
        while failed_walk_count < MAX_FAILED_WALKS {
            let (origin, origin_cost) =
                farthest.clone().unwrap_or_else(|| (goal_states.get(rng.usize(..goal_states.len())).to_vec(), 0));
            let end = walk_backward(origin, required_cost - origin_cost, generator.as_mut(), &mut rng)?;
            failed_walk_count += 1;

            let state = problem.compiled.codec.unpack_state(&end);
            let mut end_cost = None;
            if self.is_legal(&state)? {
                let instance = self.instance.clone().with_start(state);
                end_cost = self.solve_within(&instance, required_cost, false)?.map(|solution| solution.cost);
            }
            if end_cost == Some(required_cost) {
                let emitted_count = sampling.emitted.len();
                if self.emit_if_verified(&end, required_cost, problem, sampling)?.is_break() {
                    break;
                }
                if sampling.emitted.len() > emitted_count {
                    failed_walk_count = 0;
                }
                farthest = None;
            } else if failed_walk_count % RESTART_INTERVAL == 0 {
                farthest = None;
            } else if let Some(end_cost) = end_cost
                && end_cost >= origin_cost
            {
                farthest = Some((end, end_cost));
            }
        }
        Ok(())
    }
}

/// Returns the end of a random self-avoiding walk from `origin` that stops once its cost reaches `min_cost`.
fn walk_backward(
    origin: Vec<u64>,
    min_cost: Cost,
    generator: &mut dyn SuccessorGenerator,
    rng: &mut fastrand::Rng,
) -> Result<Vec<u64>, SearchError> {
    let mut transitions = Transitions::new(origin.len(), Labeling::Labeled);
    let mut visited: Vec<Vec<u64>> = Vec::new();
    let mut current = origin;
    let mut walk_cost = 0;
    while walk_cost < min_cost && visited.len() < MAX_WALK_LENGTH {
        transitions.clear();
        generator.generate_successors(StateSlice::from_state(&current), &mut transitions)?;
        visited.push(current.clone());
        let mut predecessors = Vec::new();
        for (predecessor, label) in transitions.iter() {
            if !visited.iter().any(|state| state == predecessor) {
                predecessors.push((predecessor, label.cost));
            }
        }
        // The order of `transitions` is unspecified, and the walk must depend only on the seed.
        predecessors.sort_unstable();
        let Some((predecessor, move_cost)) = rng.choice(predecessors) else { break };
        current = predecessor.to_vec();
        walk_cost += move_cost;
    }
    Ok(current)
}
