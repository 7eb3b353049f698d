//! A grounded task with its analyses, each computed on first use.

use std::sync::OnceLock;

use super::encoding::codec::StateCodec;
use super::encoding::translate::ActionTranslator;
use super::ground::grounder::GroundedRules;
use super::ground::merge_actions::merge_actions;
use crate::base::value_set::ValueSet;
use crate::lang::schema::StateSchema;
use crate::task::action::Action;
use crate::task::analysis::invariants::Invariants;
use crate::task::analysis::inverse::compute_inverse_actions;
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;
use crate::task::space::table_generator::TableGenerator;

/// The slot-level analysis is skipped above this many symbols squared times effects, or for a larger domain.
const MAX_SLOT_ANALYSIS_WORK: usize = 1 << 24;
const MAX_SLOT_DOMAIN_SIZE: u64 = 1 << 12;

pub struct TaskAnalysis {
    pub grounded_rules: GroundedRules,
    pub task: Task,
    /// Whether the actions that apply to a state are in move order.
    pub is_ordered: bool,
    pub has_error_actions: bool,
    inverse_actions: OnceLock<Option<Vec<Action>>>,
    inverse_table: OnceLock<Option<TableGenerator>>,
    invariants: OnceLock<Invariants>,
    slot_analysis: OnceLock<(Task, Invariants)>,
}

/// Returns the maximum number of actions that translating or inverting `action_count` actions may produce.
pub fn compute_max_action_count(action_count: usize) -> usize {
    const MAX_GROWTH_FACTOR: usize = 8;
    const MIN_LIMIT: usize = 50_000;
    MAX_GROWTH_FACTOR * action_count + MIN_LIMIT
}

impl TaskAnalysis {
    /// Translates the actions for `preferred_codec`, or for one variable per slot if that would produce too many.
    /// Returns the codec that it used.
    pub fn new(grounded_rules: GroundedRules, preferred_codec: StateCodec, schema: &StateSchema) -> (Self, StateCodec) {
        let GroundedRules { domains, actions: slot_actions, .. } = &grounded_rules;
        let translate = |codec: &StateCodec| {
            let merged =
                codec.position_symbols.is_empty().then(|| merge_actions(slot_actions, domains, schema.cell_count()));
            let actions = merged.as_ref().unwrap_or(slot_actions);
            let max_count = compute_max_action_count(actions.len());
            let translated = ActionTranslator::new(codec, domains).translate_actions(actions, max_count)?;
            Some((translated, actions.len() == slot_actions.len()))
        };
        let mut codec = preferred_codec;
        let (mut actions, is_ordered) = translate(&codec).unwrap_or_else(|| {
            codec = StateCodec::from_slot_domains(domains, schema.cell_count());
            translate(&codec).expect("without position variables, no action is split")
        });
        actions.retain(Action::has_effect);
        let analysis = Self {
            is_ordered,
            has_error_actions: actions.iter().any(|action| action.is_error),
            task: Task { domains: codec.layout.compute_domains(), actions },
            grounded_rules,
            inverse_actions: OnceLock::new(),
            inverse_table: OnceLock::new(),
            invariants: OnceLock::new(),
            slot_analysis: OnceLock::new(),
        };
        (analysis, codec)
    }

    /// Returns `None` if the moves discard so much that there would be too many inverses.
    pub fn get_inverse_actions(&self) -> Option<&[Action]> {
        let max_count = compute_max_action_count(self.task.actions.len());
        self.inverse_actions.get_or_init(|| compute_inverse_actions(&self.task, max_count)).as_deref()
    }

    pub fn get_inverse_table(&self, layout: &StateLayout) -> Option<&TableGenerator> {
        self.inverse_table.get_or_init(|| Some(TableGenerator::new(self.get_inverse_actions()?, layout))).as_ref()
    }

    pub fn get_invariants(&self, codec: &StateCodec, schema: &StateSchema) -> &Invariants {
        self.invariants.get_or_init(|| Invariants::new(&self.task, codec.compute_labels(schema).0))
    }

    /// Returns the task with one variable per slot, and its invariants over symbols. Returns `None` if that is large.
    pub fn get_slot_analysis(&self, schema: &StateSchema) -> Option<&(Task, Invariants)> {
        let GroundedRules { domains, actions, .. } = &self.grounded_rules;
        let symbol_count = schema.alphabet.len();
        let effect_count = schema.cell_count() + actions.iter().map(|action| action.effects.len()).sum::<usize>();
        if symbol_count * symbol_count * effect_count > MAX_SLOT_ANALYSIS_WORK
            || domains.iter().any(|domain| domain.len() > MAX_SLOT_DOMAIN_SIZE)
        {
            return None;
        }
        Some(self.slot_analysis.get_or_init(|| {
            let cell_domains = &domains[..schema.cell_count()];
            let reachable_symbols = cell_domains.iter().fold(ValueSet::default(), |symbols, domain| &symbols | domain);
            let mut labels = vec![Vec::new(); domains.len()];
            for (cell_labels, domain) in labels.iter_mut().zip(cell_domains) {
                // A symbol that the start lacks is counted too, so that a proof can name it as missing.
                let is_labeled = |&symbol: &u32| domain.contains(symbol) || !reachable_symbols.contains(symbol);
                cell_labels.extend((0..symbol_count as u32).map(|symbol| Some(symbol).filter(is_labeled)));
            }
            let task = Task { domains: domains.clone(), actions: actions.clone() };
            let invariants = Invariants::new(&task, labels);
            (task, invariants)
        }))
    }
}
