//! Expands a list of states in batches, in parallel if the list is long enough.

use std::sync::Mutex;

use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::base::parallel::for_each_parallel;
use crate::task::space::state_space::{Relation, StateSpace, SuccessorGenerator};
use crate::task::space::transitions::{Labeling, TransitionLabel, Transitions};
use crate::task::states::batch::{StateSlice, StateVec};

/// The target size of the successors of one batch, in words: large enough to keep many memory reads in flight, and
/// small enough to stay in the cache.
const BATCH_WORDS: usize = 1 << 13;
const MAX_BATCH_WORDS: usize = 64 * BATCH_WORDS;
const MAX_BATCH_STATES: usize = 2048;
/// Batches are a multiple of this many states, so that they fill the lanes of a vector circuit.
const BATCH_ALIGNMENT: usize = 256;
const MIN_BATCHES_PER_THREAD: usize = 4;
/// Smaller batches take less time than reading the clock.
const MIN_WORDS_FOR_LIMIT_CHECK: usize = 64;
const INITIAL_BRANCHING_FACTOR: usize = 4;
const BRANCHING_SAMPLE_SIZE: usize = 16;

pub struct ParallelExpander<'a> {
    space: &'a dyn StateSpace,
    relation: Relation,
    monitor: &'a ResourceMonitor<'a>,
    /// The state of the calling thread.
    worker: WorkerState<'a>,
}

struct WorkerState<'a> {
    generator: Box<dyn SuccessorGenerator + 'a>,
    buffers: BatchBuffers,
    /// The transitions per state in the latest batch, rounded up.
    branching_factor: usize,
}

pub struct BatchBuffers {
    pub transitions: Transitions,
    /// The words that the batch contributes to the output.
    pub output: Vec<u64>,
    pub scratch: Vec<Vec<u64>>,
}

impl<'a> WorkerState<'a> {
    fn new(space: &'a dyn StateSpace, relation: Relation) -> Self {
        let transitions = Transitions::new(space.words_per_state(), Labeling::Unlabeled);
        let buffers = BatchBuffers { transitions, output: Vec::new(), scratch: Vec::new() };
        Self { generator: space.create_generator(relation), buffers, branching_factor: INITIAL_BRANCHING_FACTOR }
    }

    #[inline]
    fn expand_batch(&mut self, batch: StateSlice, labeling: Labeling) -> Result<&mut BatchBuffers, SearchError> {
        let BatchBuffers { transitions, output, .. } = &mut self.buffers;
        transitions.clear();
        transitions.labeling = labeling;
        output.clear();
        self.generator.generate_successors(batch, transitions)?;
        self.branching_factor = transitions.targets.words.len().div_ceil(batch.as_words().len());
        Ok(&mut self.buffers)
    }
}

impl<'a> ParallelExpander<'a> {
    pub fn new(space: &'a dyn StateSpace, relation: Relation, monitor: &'a ResourceMonitor) -> Self {
        Self { space, relation, monitor, worker: WorkerState::new(space, relation) }
    }

    /// Returns the number of threads that would expand `states`.
    pub fn choose_thread_count(&self, states: StateSlice) -> usize {
        let work =
            states.as_words().len() * (self.worker.branching_factor + self.space.get_expansion_cost(self.relation));
        let min_work = self.monitor.tuning().parallelism.min_transition_count;
        if work < min_work {
            return 1;
        }
        self.monitor.thread_count().min(2 * work / min_work)
    }

    /// Calls `process` with each batch of `states` and its transitions. Appends to `output` what those calls leave in
    /// `BatchBuffers::output`, in any order of batches.
    pub fn for_each_batch(
        &mut self,
        states: StateSlice,
        labeling: Labeling,
        output: &mut Vec<u64>,
        process: impl Fn(StateSlice, &mut BatchBuffers) -> Result<(), SearchError> + Sync,
    ) -> Result<(), SearchError> {
        let Self { space, relation, monitor, .. } = *self;
        let thread_count = self.choose_thread_count(states);
        let successor_words = states.words_per_state() * self.worker.branching_factor.max(1);
        let aligned_size = (BATCH_WORDS / successor_words).next_multiple_of(BATCH_ALIGNMENT);
        let batch_size = aligned_size.min(MAX_BATCH_WORDS / successor_words).clamp(1, MAX_BATCH_STATES);
        if thread_count == 1 {
            // A search with thin layers makes millions of calls, so this path takes no lock.
            for batch in states.chunks(batch_size) {
                let buffers = self.worker.expand_batch(batch, labeling)?;
                process(batch, buffers)?;
                monitor.try_extend(output, &buffers.output)?;
                if batch.as_words().len() > MIN_WORDS_FOR_LIMIT_CHECK {
                    monitor.check_limits()?;
                }
            }
            return Ok(());
        }
        let batches = states.chunks(batch_size.min(states.len().div_ceil(MIN_BATCHES_PER_THREAD * thread_count)));
        let output = Mutex::new(output);
        let create_worker = || WorkerState::new(space, relation);
        for_each_parallel(thread_count, batches, &mut self.worker, create_worker, |worker, batch| {
            let buffers = worker.expand_batch(batch, labeling)?;
            process(batch, buffers)?;
            monitor.try_extend(&mut output.lock().expect("no worker panics"), &buffers.output)?;
            monitor.check_limits()
        })
    }

    /// Calls `process` with the source, the target and the label of each transition, and with an output buffer whose
    /// contents are appended to `output`.
    pub fn for_each_transition(
        &mut self,
        states: StateSlice,
        output: &mut Vec<u64>,
        process: impl Fn(&[u64], &[u64], TransitionLabel, &mut Vec<u64>) + Sync,
    ) -> Result<(), SearchError> {
        self.for_each_batch(states, Labeling::Labeled, output, |batch, buffers| {
            for (target, &label) in buffers.transitions.iter() {
                process(batch.get(label.parent_index as usize), target, label, &mut buffers.output);
            }
            Ok(())
        })
    }

    /// Returns the mean number of transitions of the first few `states`, rounded up and at least 1.
    pub fn estimate_branching_factor(&mut self, states: StateSlice) -> Result<usize, SearchError> {
        let sample = states.slice(0..states.len().min(BRANCHING_SAMPLE_SIZE));
        Ok(self.collect_targets(sample)?.len().div_ceil(sample.len().max(1)).max(1))
    }

    /// Returns the target of each transition from `states`, duplicates included.
    pub fn collect_targets(&mut self, states: StateSlice) -> Result<StateVec, SearchError> {
        let mut targets = StateVec::new(states.words_per_state());
        self.for_each_batch(states, Labeling::Unlabeled, &mut targets.words, |_, buffers| {
            std::mem::swap(&mut buffers.transitions.targets.words, &mut buffers.output);
            Ok(())
        })?;
        Ok(targets)
    }
}
