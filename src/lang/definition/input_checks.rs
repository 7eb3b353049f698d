//! Checks the keys of `[input]` that refer to `[board]` or `[params]`.

use super::spec::{BoardSize, Definition};
use super::toml_value::SpannedTable;
use crate::base::diagnostic::Result;

impl Definition {
    /// Fails if a key of `table`, which is `[input]`, lacks the declarations that it depends on.
    pub(super) fn check_input_references(&self, table: SpannedTable) -> Result<()> {
        let has_blank = self.board.as_ref().is_some_and(|board| !board.blank.is_empty());
        for (key, is_used) in
            [("pad", self.input.pads_rows), ("blank_fallbacks", !self.input.blank_fallbacks.is_empty())]
        {
            if let Some(value) = table.get(key).filter(|_| is_used && !has_blank) {
                return Err(value.span().create_error(format!("`{key}` needs `blank` in `[board]`")));
            }
        }
        let has_grid = self.board.as_ref().is_some_and(|board| matches!(board.size, BoardSize::Grid { .. }));
        for name in self.input.size.iter_names() {
            if !self.params.contains_key(&name.text) {
                let error = name.span.create_error(format!("this puzzle has no parameter `{}`", name.text));
                return Err(error.with_suggestion(&name.text, self.params.keys()));
            }
            if !has_grid {
                return Err(name.span.create_error("`size` needs `cols` in `[board]`"));
            }
        }
        Ok(())
    }
}
