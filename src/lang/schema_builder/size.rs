//! Infers the parameters of `input.size` from the effective start and goals.

use super::builder::{SchemaBuilder, iter_goal_states};
use crate::base::diagnostic::Result;
use crate::lang::definition::{BoardSpec, Overrides, StateSpec};
use crate::lang::instance::InferredSize;
use crate::lang::resolve::Phase;
use crate::lang::schema::{Alphabet, Dimensions, SizeConstraints, StateSchema, measure_state};
use crate::lang::syntax::Name;
use crate::lang::value::Value;

impl SchemaBuilder<'_> {
    /// Returns `None` if no parameter of `input.size` is left to infer, given the `overrides`.
    pub fn infer_size(self, overrides: &Overrides) -> Result<Option<InferredSize>> {
        let size = &self.definition.input.size;
        let is_unset = |name: &&Name| !overrides.sets_parameter(name);
        let rows_name = size.rows.as_ref().filter(is_unset);
        let cols_name = size.cols.as_ref().filter(is_unset);
        let Some(board) = self.definition.board.as_ref().filter(|_| rows_name.or(cols_name).is_some()) else {
            return Ok(None);
        };
        let Some(geometry) = self.infer_geometry(board)? else { return Ok(None) };
        let declared = Dimensions { row_count: geometry.row_count, column_count: geometry.column_count };
        let constraints = SizeConstraints {
            row_count: rows_name.is_none().then_some(declared.row_count),
            column_count: cols_name.is_none().then_some(declared.column_count),
            preferred: declared,
        };

        let Some(dimensions) = self.measure_effective_states(board, constraints)? else {
            return Ok(Some(InferredSize { parameters: Vec::new(), follows_from_cell_count: false }));
        };
        let mut parameters = Vec::new();
        for (name, value) in [(rows_name, dimensions.row_count), (cols_name, dimensions.column_count)] {
            if let Some(name) = name {
                parameters.push((name.text.clone(), Value::Int(value as i64)));
            }
        }
        let follows_from_cell_count = constraints.fold_cells(dimensions.cell_count()) == Some(dimensions);
        Ok(Some(InferredSize { parameters, follows_from_cell_count }))
    }

    /// Measures the start or, if there is none, the first goal state. Returns `None` if that is not text.
    ///
    /// A start on one line takes the dimensions of the goal if both have the same number of cells.
    fn measure_effective_states(
        self,
        board: &BoardSpec,
        mut constraints: SizeConstraints,
    ) -> Result<Option<Dimensions>> {
        let Some(StateSpec::Text(source)) = self.get_start_or_goal() else { return Ok(None) };
        let alphabet = self.evaluate_fixed_symbols(board);
        let variable_names = self.list_variable_names();
        let syntax = self.create_syntax(&alphabet, None, &variable_names);
        if let Some(StateSpec::Text(goal)) = iter_goal_states(self.goals).next()
            && let Ok(dimensions) = measure_state(goal, syntax, constraints)
        {
            constraints.preferred = dimensions;
        }
        measure_state(source, syntax, constraints).map(Some)
    }

    /// Returns the alphabet of `board.symbols` if that does not depend on the size, and otherwise an empty one.
    fn evaluate_fixed_symbols(self, board: &BoardSpec) -> Alphabet {
        let list = board.symbols.as_ref().filter(|list| !self.definition.input.size.is_read_by(list));
        match list.map(|list| self.evaluate_symbol_rows(list, &StateSchema::default(), Phase::Params)) {
            Some(Ok(rows)) => self.create_alphabet(rows.concat(), board),
            _ => Alphabet::default(),
        }
    }
}
