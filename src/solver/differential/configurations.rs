//! Every way of running a puzzle that must give the same answers.

use std::num::NonZero;
use std::time::Duration;

use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::base::tuning::{HeuristicTuning, ParallelismTuning, SchedulingTuning, StorageTuning, Tuning};
use crate::compile::tier::Tier;
use crate::search::spec::Algorithm;

pub const TIERS: [Tier; 3] = [Tier::Interpreter, Tier::Circuit, Tier::Tables];

/// Thresholds so low that small puzzles take the paths that are meant for large ones.
pub const REDUCED_TUNING: Tuning = Tuning {
    parallelism: ParallelismTuning {
        min_transition_count: 8,
        min_lookup_word_count: 16,
        min_bitmap_layer_size: 2,
        min_tree_node_count: 2,
        min_replay_move_count: 2,
    },
    storage: StorageTuning {
        min_states_for_analysis: 8,
        min_frontier_words_for_migration: 1,
        max_bitmap_bits_per_hashed_byte: 1 << 15,
        max_bitmap_sparsity: 1 << 20,
        max_bitmap_layer_sparsity: 1 << 12,
        min_block_size: 0,
        min_state_bits_for_value_symmetry: 8,
        min_thin_layer_count: 2,
        min_states_for_compiled_count: 1,
        max_table_states_per_expansion: 1 << 12,
    },
    heuristics: HeuristicTuning {
        initial_table_bits: 4,
        transposition_sample_size: 4,
        max_build_time_ratio: f64::INFINITY,
        ..Tuning::DEFAULT.heuristics
    },
    scheduling: SchedulingTuning {
        proof_delay: Duration::from_micros(20),
        proof_delay_per_action: Duration::ZERO,
        heuristic_delay: Duration::from_micros(10),
        heuristic_delay_per_work: Duration::ZERO,
        blind_delay: Duration::from_micros(100),
        follower_share: 0.5,
        min_slice: Duration::from_micros(1),
        min_slice_expansions: 3,
        expansions_per_goal_state: 0,
        ..Tuning::DEFAULT.scheduling
    },
    tiering: Tuning::DEFAULT.tiering,
};

#[derive(Clone, Copy, Debug)]
pub struct Configuration {
    pub algorithm: Algorithm,
    thread_count: usize,
    /// Whether it runs with `REDUCED_TUNING`.
    pub has_reduced_thresholds: bool,
}

impl Configuration {
    pub fn create_monitor(self) -> ResourceMonitor<'static> {
        let limits = Limits { threads: NonZero::new(self.thread_count), ..Limits::default() };
        let tuning = if self.has_reduced_thresholds { &REDUCED_TUNING } else { &Tuning::DEFAULT };
        ResourceMonitor::with_tuning(limits, None, tuning)
    }
}

/// Returns the configurations for a solver that compiles no further than `max_tier`.
pub fn list_configurations(max_tier: Tier) -> Vec<Configuration> {
    let algorithms = [Algorithm::Auto, Algorithm::Astar, Algorithm::Bfs, Algorithm::Bidirectional, Algorithm::Ida];
    let settings = [(1, false), (5, true), (1, true), (2, true)];
    // Without tables there are no analyses, so the other configurations reduce to the first two.
    let max_count = if max_tier == Tier::Tables { usize::MAX } else { 2 };
    let mut configurations = Vec::new();
    for algorithm in algorithms.into_iter().take(max_count) {
        for (thread_count, has_reduced_thresholds) in settings.into_iter().take(max_count) {
            configurations.push(Configuration { algorithm, thread_count, has_reduced_thresholds });
        }
    }
    configurations
}
