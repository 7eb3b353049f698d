//! Evaluates the declared board size, or infers it from a state.

use super::builder::SchemaBuilder;
use super::constants::evaluate_size;
use crate::base::diagnostic::Result;
use crate::lang::definition::{BoardSize, BoardSpec, StateSpec};
use crate::lang::resolve::Phase;
use crate::lang::schema::{Alphabet, Dimensions, Geometry, StateSchema};
use crate::lang::syntax::Expr;

impl SchemaBuilder<'_> {
    /// Returns `None` if the size is not declared and there is no state to infer it from.
    pub(super) fn infer_geometry(self, board: &BoardSpec) -> Result<Option<Geometry>> {
        match &board.size {
            BoardSize::Shape(shape) => Geometry::from_shape(shape, board.wrap).map(Some),
            BoardSize::Grid { rows, cols } => {
                let row_count = match rows {
                    Some(rows) => self.evaluate_dimension(rows)?,
                    None => 1,
                };
                let column_count = self.evaluate_dimension(cols)?;
                let geometry = Geometry::from_dimensions(row_count, column_count, board.wrap);
                geometry.map(Some).map_err(|error| error.with_span(&cols.span))
            }
            BoardSize::FromStart => self.infer_geometry_from_state(board),
        }
    }

    fn evaluate_dimension(self, expression: &Expr) -> Result<usize> {
        let empty_schema = StateSchema::default();
        evaluate_size(expression, &mut self.create_resolver(&empty_schema, &[], Phase::Params), &empty_schema)
    }

    /// Infers the geometry from the effective start or, if there is none, from the first goal state.
    fn infer_geometry_from_state(self, board: &BoardSpec) -> Result<Option<Geometry>> {
        let alphabet = self.infer_provisional_alphabet(board);
        let Some(state) = self.get_start_or_goal() else { return Ok(None) };
        let mut dimensions = match self.measure_state(state, &alphabet) {
            Ok(dimensions) if dimensions.column_count > 0 => dimensions,
            // A goal need not have cells, so failing to measure one is not an error.
            _ if self.start.is_none() => return Ok(None),
            Ok(_) => return Err(state.span().create_error("this start gives no cells")),
            Err(error) => return Err(error),
        };

        // A state on one line takes the dimensions of the first grid in the file that has the same cell count.
        for declared_state in self.iter_declared_states() {
            if let Ok(declared) = self.measure_state(declared_state, &alphabet)
                && dimensions.row_count == 1
                && declared.row_count > 1
                && declared.row_count * declared.column_count == dimensions.column_count
            {
                dimensions = declared;
                break;
            }
        }
        let geometry = Geometry::from_dimensions(dimensions.row_count, dimensions.column_count, board.wrap);
        geometry.map(Some).map_err(|error| error.with_span(state.span()))
    }

    /// Returns the symbols that are known before the geometry. They determine how state text is tokenized.
    fn infer_provisional_alphabet(self, board: &BoardSpec) -> Alphabet {
        let empty_schema = StateSchema::default();
        if let Some(list) = &board.symbols
            && let Ok(rows) = self.evaluate_symbol_rows(list, &empty_schema, Phase::Params)
        {
            return self.create_alphabet(rows.concat(), board);
        }
        self.create_alphabet(self.collect_declared_symbols(board, &empty_schema), board)
    }

    fn measure_state(self, state: &StateSpec, alphabet: &Alphabet) -> Result<Dimensions> {
        match state {
            StateSpec::Text(source) => {
                let tokens = self.tokenize_state(source, alphabet, None)?;
                let (row_count, column_count) = tokens.grid_dimensions().unwrap_or((1, tokens.cell_token_count()));
                Ok(Dimensions { row_count, column_count })
            }
            StateSpec::Cells(list) => {
                let rows = self.evaluate_symbol_rows(list, &StateSchema::default(), Phase::Params)?;
                Ok(Dimensions { row_count: rows.len(), column_count: rows[0].len() })
            }
        }
    }
}
