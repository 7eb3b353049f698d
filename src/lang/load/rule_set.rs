//! Resolves the rule set of a definition.

use super::conditions::resolve_condition;
use super::notation::resolve_notation;
use super::pieces::resolve_pieces;
use crate::base::diagnostic::{Diagnostic, Diagnostics};
use crate::lang::definition::{Color, Definition};
use crate::lang::instance::{RuleSet, Setup};
use crate::lang::notation::Notation;
use crate::lang::resolve::Phase;
use crate::lang::schema_builder::{InferredSchema, SchemaBuilder};

/// Resolves `legal`, the moves, `setup` and the definitions. The result is incomplete if it adds to `diagnostics`.
pub(super) fn resolve_rule_set(
    builder: SchemaBuilder,
    inferred: InferredSchema,
    raw_start_cells: &[u32],
    diagnostics: &mut Diagnostics,
) -> RuleSet {
    let definition = builder.definition;
    let schema = &inferred.schema;
    diagnostics.record_error(definition.input.pack_syntax.check_symbols(schema.alphabet.names()));
    let mut resolver = builder.create_resolver(schema, raw_start_cells, Phase::State);
    let legal =
        definition.legal.as_ref().and_then(|legal| diagnostics.record_error(resolver.resolve_expression(legal)));
    let mut moves = Vec::new();
    for spec in &definition.moves {
        // Cell indices cannot be checked against a board whose size is unknown.
        if inferred.is_placeholder && spec.has_cell_indices() {
            continue;
        }
        if let Some(rules) = diagnostics.record_error(resolver.resolve_move(spec)) {
            moves.extend(rules);
        }
    }
    let has_costs = resolver.has_costs;
    let reads_start = resolver.reads_start;
    let mut warnings = resolver.take_warnings();

    // `setup` runs on one concrete state and not on an equivalence class, so it may distinguish `alike` symbols.
    let setup_schema = schema.clone_without_alike_groups();
    let mut resolver = builder.create_resolver(&setup_schema, raw_start_cells, Phase::State);
    let mut conditions = Vec::new();
    for spec in &definition.input.conditions {
        conditions.extend(diagnostics.record_error(resolve_condition(spec, &mut resolver)));
    }
    let body = diagnostics.record_error(resolver.resolve_block(&definition.setup)).unwrap_or_default();
    let has_setup = !conditions.is_empty() || !body.is_empty();
    for define in definition.defines.values() {
        diagnostics.record_error(resolver.check_define(define));
    }
    warnings.extend(resolver.take_warnings());

    let colors = resolve_colors(definition, &inferred, &mut warnings);
    let mut rules = RuleSet {
        title: definition.name.clone(),
        moves,
        notation: Notation { count_position: definition.input.count_position, ..Notation::default() },
        pieces: None,
        legal,
        setup: has_setup.then_some(Setup { conditions, body, schema: setup_schema }),
        has_costs,
        reads_start,
        is_valid_for_any_start: inferred.is_valid_for_any_start,
        colors,
        warnings,
        schema: inferred.schema.clone(),
    };
    // The entries refer to moves and to cell indices, so those must all be known.
    if !inferred.is_placeholder && diagnostics.0.is_empty() {
        let mut resolver = builder.create_resolver(schema, raw_start_cells, Phase::State);
        let mut evaluator = resolve_notation(&definition.notation, &mut rules, &mut resolver, diagnostics);
        if let Some(spec) = &definition.input.pieces {
            rules.pieces = diagnostics.record_error(resolve_pieces(spec, builder, &rules, &mut evaluator));
        }
    }
    rules
}

/// Returns the color of each symbol. Warns of a color for an unknown symbol, unless another start could have it.
fn resolve_colors(
    definition: &Definition,
    inferred: &InferredSchema,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Option<Color>> {
    let alphabet = &inferred.schema.alphabet;
    let mut colors = vec![None; alphabet.len()];
    for (name, color) in &definition.colors {
        if let Some(symbol) = alphabet.parse_symbol(&name.text) {
            colors[symbol as usize] = Some(*color);
        } else if inferred.is_valid_for_any_start {
            let warning = name.span.create_warning(format!("`{}` is not a symbol of this puzzle", name.text));
            warnings.push(warning.with_help("remove its colour").with_suggestion(&name.text, alphabet.names()));
        }
    }
    colors
}
