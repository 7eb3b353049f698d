//! Infers the parts of the schema in dependency order: geometry, alphabet, `alike` groups, variables.

use super::builder::SchemaBuilder;
use super::variables::build_variables;
use crate::base::diagnostic::{Diagnostics, Result};
use crate::base::input_limits;
use crate::lang::definition::{BoardSize, BoardSpec, StateSpec};
use crate::lang::resolve::Phase;
use crate::lang::schema::{Geometry, State, StateKind, StateSchema};

/// The row and column count of the placeholder board.
const PLACEHOLDER_SIZE: usize = 8;

pub struct InferredSchema {
    pub schema: StateSchema,
    /// Whether `schema` is independent of the effective start, so that it can be reused for another start.
    pub is_valid_for_any_start: bool,
    /// Whether the geometry is a placeholder, because the size must be inferred from a state and there is none.
    pub is_placeholder: bool,
}

impl SchemaBuilder<'_> {
    pub fn infer_schema(self) -> Result<InferredSchema, Diagnostics> {
        let schema = StateSchema { input: self.definition.input.clone(), ..StateSchema::default() };
        let mut inferred = InferredSchema { schema, is_valid_for_any_start: true, is_placeholder: false };
        if let Some(board) = &self.definition.board {
            self.infer_board(board, &mut inferred)?;
        }

        let schema = &inferred.schema;
        let (raw_start_cells, phase) = self.find_raw_start_cells(schema);
        let mut resolver = self.create_resolver(schema, &raw_start_cells, phase);
        let variables = build_variables(self.definition.vars.values(), &mut resolver, schema)?;
        inferred.is_valid_for_any_start &= !resolver.reads_start;
        inferred.schema.variables = variables;
        Ok(inferred)
    }

    /// Sets the geometry and the alphabet of `inferred.schema`, and updates the flags of `inferred`.
    fn infer_board(self, board: &BoardSpec, inferred: &mut InferredSchema) -> Result<()> {
        let InferredSchema { schema, is_valid_for_any_start, is_placeholder } = inferred;
        *is_valid_for_any_start = !matches!(board.size, BoardSize::FromStart);
        schema.geometry = match self.infer_geometry(board)? {
            Some(geometry) => geometry,
            None => {
                *is_placeholder = true;
                Geometry::from_dimensions(PLACEHOLDER_SIZE, PLACEHOLDER_SIZE, board.wrap)?
            }
        };

        let (alphabet, alphabet_source) = self.infer_alphabet(board, schema)?;
        input_limits::MAX_SYMBOLS.check_value(alphabet.len())?;
        if !alphabet_source.depends_on_overrides() {
            self.check_aliases(&alphabet, schema)?;
        }
        schema.alphabet = alphabet;
        *is_valid_for_any_start &= !alphabet_source.depends_on_overrides();

        if let Some(alike) = &board.alike {
            let (raw_start_cells, phase) = self.find_raw_start_cells(schema);
            let mut resolver = self.create_resolver(schema, &raw_start_cells, phase);
            let groups = self.evaluate_alike_groups(alike, &mut resolver, schema, alphabet_source)?;
            *is_valid_for_any_start &= !resolver.reads_start;
            schema.alphabet = std::mem::take(&mut schema.alphabet).with_alike_groups(groups);
        }
        Ok(())
    }

    /// Returns the cells that `start[p]` reads during inference, and the last phase that `schema` supports.
    fn find_raw_start_cells(self, schema: &StateSchema) -> (State, Phase) {
        // An invalid start is reported later, when it is parsed against the complete schema.
        let raw_start_cells = self
            .get_start_or_goal()
            .and_then(|state| self.parse_raw_start_cells(state, schema).ok())
            .unwrap_or_else(|| vec![0; schema.cell_count()]);
        (raw_start_cells, if schema.alphabet.len() > 0 { Phase::Start } else { Phase::Symbols })
    }

    /// Parses the cells of `start` against `schema`, which has no variables yet.
    fn parse_raw_start_cells(self, start: &StateSpec, schema: &StateSchema) -> Result<State> {
        let cells = match start {
            StateSpec::Text(source) => {
                let tokens = self.tokenize_state(source, &schema.alphabet, Some(schema.cell_count()))?;
                schema.parse_cells(&tokens, StateKind::Start)?
            }
            StateSpec::Cells(_) => self.parse_state(start, schema, StateKind::Start)?,
        };
        Ok(cells.into_iter().flatten().collect())
    }
}
