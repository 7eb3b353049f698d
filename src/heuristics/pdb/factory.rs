//! Builds pattern databases of growing size.

use std::sync::Arc;

use super::database::PdbHeuristic;
use super::patterns::PatternGenerator;
use crate::base::error::SearchError;
use crate::heuristics::cache::TableCache;
use crate::heuristics::factory::{HeuristicFactory, HeuristicProperties, Precedence};
use crate::heuristics::input::HeuristicInput;
use crate::search::heuristic::Heuristic;

/// The base-2 logarithm of the number of entries in the largest table.
const MAX_TABLE_BITS: u32 = 31;
/// A new version has more than this many times the entries of the previous one.
const MIN_GROWTH_FACTOR: u64 = 3;

struct PdbFactory {
    generator: PatternGenerator,
    heuristic: Arc<PdbHeuristic>,
    table_bits: u32,
    next_growth_work: Option<u64>,
}

/// The patterns whose tables have at most `1 << table_bits` entries each.
struct PatternCollection {
    table_bits: u32,
    patterns: Vec<Vec<usize>>,
    build_work: u64,
}

pub fn create_factory(input: &HeuristicInput) -> Result<Option<Box<dyn HeuristicFactory>>, SearchError> {
    let generator = PatternGenerator::new(input);
    let table_bits = input.monitor.tuning().heuristics.initial_table_bits;
    // The first tables are built faster than a cache file is found.
    let patterns = generator.generate_patterns(table_bits);
    let Some(heuristic) = PdbHeuristic::new(input, &generator, &patterns, &TableCache::default())? else {
        return Ok(None);
    };
    let mut factory = PdbFactory { generator, heuristic: Arc::new(heuristic), table_bits, next_growth_work: None };
    factory.plan_next_growth();
    Ok(Some(Box::new(factory)))
}

impl PdbFactory {
    fn generate_collection(&self, table_bits: u32) -> PatternCollection {
        let patterns = self.generator.generate_patterns(table_bits);
        let count_entries = |pattern: &Vec<usize>| {
            pattern.iter().map(|&variable| self.generator.variables[variable].facts.len() as u64).product::<u64>()
        };
        // About half of the entries stand for no abstract state, as two pieces would share a position.
        let build_work = patterns.iter().map(count_entries).sum::<u64>() / 2;
        PatternCollection { table_bits, patterns, build_work }
    }

    /// Iterates over the collections that are sufficiently larger than the current one, smallest first.
    fn iter_larger_collections(&self) -> impl Iterator<Item = PatternCollection> {
        let min_work = MIN_GROWTH_FACTOR * self.generate_collection(self.table_bits).build_work;
        let collections = (self.table_bits + 1..=MAX_TABLE_BITS).map(|table_bits| self.generate_collection(table_bits));
        collections.filter(move |collection| collection.build_work > min_work)
    }

    fn plan_next_growth(&mut self) {
        let next_collection = self.iter_larger_collections().next();
        self.next_growth_work = next_collection.map(|collection| collection.build_work);
    }
}

impl HeuristicFactory for PdbFactory {
    fn properties(&self) -> HeuristicProperties {
        let (name, precedence) = if self.generator.is_additive {
            ("additive pattern databases", Precedence::Dominant)
        } else {
            ("pattern databases", Precedence::Normal)
        };
        HeuristicProperties { name, precedence, detects_dead_ends: false, max_cutoff_value: None }
    }

    fn get_heuristic(&self) -> Option<Arc<dyn Heuristic>> {
        Some(self.heuristic.clone())
    }

    fn get_next_growth_work(&self) -> Option<u64> {
        self.next_growth_work
    }

    fn grow(&mut self, input: &HeuristicInput, budget: u64) -> Result<u64, SearchError> {
        let affordable = self.iter_larger_collections().take_while(|collection| collection.build_work <= budget);
        let collection = affordable.last().expect("the budget covers the next collection");
        if let Some(heuristic) = PdbHeuristic::new(input, &self.generator, &collection.patterns, input.cache)? {
            self.heuristic = Arc::new(heuristic);
        }
        self.table_bits = collection.table_bits;
        self.plan_next_growth();
        Ok(collection.build_work)
    }
}
