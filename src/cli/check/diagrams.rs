//! Renders the start, the goals and the permutations of a valid puzzle, so that its author can verify them.

use crate::base::text::escape_control;
use crate::cli::render::TerminalRenderer;
use crate::lang::hir::{Rule, StatementKind};
use crate::lang::instance::Instance;
use crate::lang::schema::StateSchema;

pub struct Diagram {
    pub title: String,
    pub picture: String,
}

pub fn render_diagrams(instance: &Instance, renderer: &TerminalRenderer) -> Vec<Diagram> {
    let mut diagrams = Vec::new();
    if let Some(start) = &instance.start
        && !instance.starts_at_goal
    {
        diagrams.push(Diagram { title: "start".into(), picture: renderer.render_state(start, None) });
    }
    for goal in &instance.goals {
        let picture = match &goal.partial_state {
            Some(partial_state) => renderer.render_partial_state(partial_state, None),
            None => {
                let words: Vec<_> = goal.span.text().split_whitespace().collect();
                format!("when {}", escape_control(&words.join(" ")))
            }
        };
        diagrams.push(Diagram { title: "goal".into(), picture });
    }
    diagrams.extend(instance.rules.moves.iter().filter_map(|rule| render_permutation(rule, instance.schema())));
    diagrams
}

/// Renders the source of each cell that `rule` moves. Returns `None` if `rule` does not end in a static permutation.
fn render_permutation(rule: &Rule, schema: &StateSchema) -> Option<Diagram> {
    let StatementKind::PermuteStatic(pairs) = &rule.body.last()?.kind else { return None };
    let mut source_cells: Vec<_> = (0..schema.cell_count() as u32).collect();
    for &(target, source) in pairs.iter() {
        source_cells[target as usize] = source;
    }
    let picture = schema.geometry.render_grid(|cell| {
        let source = source_cells[cell as usize];
        if source == cell { ".".into() } else { source.to_string() }
    });
    Some(Diagram { title: format!("{}: each cell receives what the cell of this number held", rule.label), picture })
}
