//! Names the moves of the first solution. A long one is replayed speculatively, in segments on several threads.
//!
//! Each segment begins at a guessed state of the optimal subgraph. Its result counts only if the previous segment ends
//! at exactly that state, and otherwise it is replayed again.

use std::sync::OnceLock;

use ecow::EcoString;

use super::solution::{PathNode, Solution};
use crate::base::error::SearchError;
use crate::base::parallel::for_each_parallel;
use crate::task::states::registry::StateId;

struct Segment {
    guessed_start: PathNode,
    /// The number of moves that remain at its end.
    end_length: u64,
    result: OnceLock<Result<ReplayedSegment, SearchError>>,
}

struct ReplayedSegment {
    move_names: Vec<EcoString>,
    end: PathNode,
}

impl Solution<'_> {
    /// Returns the names of the moves of the first solution in move order.
    pub fn extract_move_names(&self) -> Result<Vec<EcoString>, SearchError> {
        if let Some(move_names) = &self.paths.move_names {
            return Ok(move_names.clone());
        }
        let length = self.paths.optimal_cost.length;
        let mut node = self.create_start_node();
        let max_segment_count = length / self.monitor.tuning().parallelism.min_replay_move_count;
        if max_segment_count < 2 || self.monitor.thread_count() == 1 {
            return Ok(self.collect_segment(node, 0)?.move_names);
        }

        let segment_count = max_segment_count.min(self.monitor.thread_count() as u64);
        let get_remaining_length = |index: u64| length * (segment_count - index) / segment_count;
        let create_segment = |index: u64| Segment {
            guessed_start: if index == 0 { node.clone() } else { self.guess_node(get_remaining_length(index)) },
            end_length: get_remaining_length(index + 1),
            result: OnceLock::new(),
        };
        let segments: Vec<_> = (0..segment_count).map(create_segment).collect();
        let Ok(()) = for_each_parallel(
            segments.len(),
            segments.iter(),
            &mut (),
            || (),
            |(), segment| {
                segment.result.get_or_init(|| self.collect_segment(segment.guessed_start.clone(), segment.end_length));
                Ok::<(), !>(())
            },
        );
        let mut move_names = Vec::with_capacity(length as usize);
        for Segment { guessed_start, end_length, result } in segments {
            let replayed = match result.into_inner() {
                Some(result) if guessed_start == node => result?,
                _ => self.collect_segment(node, end_length)?,
            };
            move_names.extend(replayed.move_names);
            node = replayed.end;
        }
        Ok(move_names)
    }

    fn collect_segment(&self, start: PathNode, end_length: u64) -> Result<ReplayedSegment, SearchError> {
        let mut move_names = Vec::with_capacity((start.goal_distance.length - end_length) as usize);
        let end = self.replay_segment(start, end_length, |name, _, _| move_names.push(name))?;
        Ok(ReplayedSegment { move_names, end })
    }

    /// Returns some state of the subgraph that is `length` moves from a goal.
    fn guess_node(&self, length: u64) -> PathNode {
        let goal_distances = &self.paths.goal_distances;
        let index = goal_distances.values().iter().position(|distance| distance.length == length);
        let id = StateId::from_index(index.expect("an optimal path has a state at each length"));
        PathNode {
            state: self.compiled.codec.unpack_state(goal_distances.get_state(id)),
            goal_distance: goal_distances[id],
        }
    }
}
