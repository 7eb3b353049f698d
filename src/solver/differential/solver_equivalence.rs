//! Checks on small random puzzles that every tier, algorithm and tuning agrees with the reference search.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::admissibility::check_admissibility;
use super::cases::CaseGenerator;
use super::compare::compare_with_reference;
use super::coverage::CoverageStats;
use super::generators::{GENERATORS, select_generator};
use super::goals::{Goal, generate_goals};
use super::load::load_puzzle;
use super::reference::ReferenceGraph;
use super::rng::TestRng;
use crate::base::fuzzing::select_seeds;
use crate::base::monitor::ResourceMonitor;
use crate::base::simd::IS_SIMD_ENABLED;
use crate::compile::compiled_rules::{CompileRequest, CompiledRules};
use crate::compile::tier::{OptimizationLevel, Tier};
use crate::heuristics::cache::TableCache;

const DEFAULT_SEED_COUNT: u64 = 200;
const MAX_FAILURE_COUNT: usize = 10;

/// The state counts at which a reference graph is truncated. Most bugs appear within a few states, so low limits are
/// more likely, which leaves time for more seeds.
const GRAPH_STATE_LIMITS: [usize; 5] = [200, 200, 400, 800, 3000];

#[test]
fn every_configuration_agrees_with_the_reference_search() {
    let seeds = select_seeds(DEFAULT_SEED_COUNT);
    let seed_count = seeds.end - seeds.start;
    let generator_filter = std::env::var("MINSTEPS_STYLE").ok();
    if let Some(name) = &generator_filter {
        let names = GENERATORS.map(|generator| generator.name);
        assert!(names.contains(&name.as_str()), "MINSTEPS_STYLE is {name:?}, but must be one of {names:?}");
    }
    let is_selected = |&seed: &u64| generator_filter.as_ref().is_none_or(|name| name == select_generator(seed).name);

    // All seeds share one cache that stores every table, so a cache key that omits an input returns a wrong table.
    let cache_directory = tempfile::tempdir().unwrap();
    let cache = TableCache::new(Some(cache_directory.path().into()), Duration::ZERO);
    let mut coverage = CoverageStats::default();
    let mut failed_seeds = Vec::new();
    for seed in (seeds.start..).filter(is_selected).take(seed_count as usize) {
        let mut puzzle_text = String::new();
        let result = catch_unwind(AssertUnwindSafe(|| check_seed(seed, &cache, &mut puzzle_text, &mut coverage)));
        if let Err(failure) = result.unwrap_or_else(|_| Err("the check panicked".into())) {
            eprintln!("MINSTEPS_SEED={seed} MINSTEPS_CASES=1\n{failure}\n\n{puzzle_text}");
            failed_seeds.push(seed);
            if failed_seeds.len() == MAX_FAILURE_COUNT {
                break;
            }
        }
    }
    eprintln!("{coverage}");
    assert!(failed_seeds.is_empty(), "failed seeds: {failed_seeds:?}");
    // Other seed ranges may miss a rare feature by chance.
    if seeds.start == 0 && seed_count >= DEFAULT_SEED_COUNT && generator_filter.is_none() {
        coverage.assert_coverage();
        assert!(!cache.list_entries().is_empty(), "no table was cached");
    }
}

/// Generates the puzzle for `seed` and runs all checks on it.
///
/// Stores the puzzle file in `puzzle_text` before using it, so that the caller can print it after a panic.
fn check_seed(
    seed: u64,
    cache: &TableCache,
    puzzle_text: &mut String,
    coverage: &mut CoverageStats,
) -> Result<(), String> {
    let rng = &TestRng::new(seed);
    let generator = select_generator(seed);
    let mut builder = generator.generate_puzzle(rng);
    *puzzle_text = builder.to_string();
    let Ok((_, instance_without_goals)) = load_puzzle(puzzle_text) else {
        coverage.record_feature("rejected puzzle");
        return Ok(());
    };
    let graph = ReferenceGraph::new(&instance_without_goals, rng.choose_item(&GRAPH_STATE_LIMITS));
    let goals = generate_goals(rng, &instance_without_goals, &graph, &builder.goal_conditions);
    builder.goals = goals.iter().map(Goal::to_toml).collect();
    *puzzle_text = builder.to_string();
    let (definition, instance) =
        load_puzzle(puzzle_text).map_err(|errors| format!("the generated goals are invalid: {errors}"))?;
    // The caller cannot print the puzzle if the process hangs or runs out of memory.
    if std::env::var_os("MINSTEPS_TRACE").is_some() {
        eprintln!("MINSTEPS_SEED={seed} MINSTEPS_CASES=1\n{puzzle_text}");
    }

    let is_simd_enabled = !rng.sample_one_in(3);
    IS_SIMD_ENABLED.store(is_simd_enabled, Relaxed);
    let compiled = CompiledRules::new(CompileRequest {
        instance: &instance,
        start: &graph.states[0],
        optimization_level: OptimizationLevel::default(),
        max_tier: Tier::Tables,
        monitor: ResourceMonitor::get_unlimited(),
    });
    coverage.record_feature(generator.name);
    coverage.record_feature(&format!("tier {:?}", compiled.tier()));
    coverage.record_feature(&format!("graph {:?}", graph.completeness));
    coverage.record_feature(if is_simd_enabled { "SIMD enabled" } else { "SIMD disabled" });

    check_admissibility(&instance, &compiled, &graph, cache, coverage)?;
    let case_generator = CaseGenerator {
        rng,
        definition: &definition,
        instance: &instance,
        graph: &graph,
        goal_conditions: &builder.goal_conditions,
    };
    compare_with_reference(&case_generator, &compiled, cache, coverage)
}
