//! Computes the permutation of a move sequence whose moves are all permutations.

use foldhash::HashMap;

use super::names::{ALL_ENTRIES, NameIndex, NumberMode};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::permutation::Permutation;
use crate::base::text::truncate;
use crate::lang::syntax::SourceText;
use crate::lang::syntax::sequence::{SequenceParser, SequenceSyntax, Term, TermKind};

pub struct SequenceEvaluator {
    cell_count: usize,
    names: NameIndex,
    permutations: HashMap<String, Permutation>,
    /// The sequence of each move whose evaluation has not begun. A recursive reference finds its name in neither map.
    pending_sequences: HashMap<String, SourceText>,
    /// The number of cells permuted so far, which measures the running time.
    step_count: usize,
}

impl SequenceEvaluator {
    pub fn new(cell_count: usize, number_mode: NumberMode) -> Self {
        Self {
            cell_count,
            names: NameIndex::new(number_mode),
            permutations: HashMap::default(),
            pending_sequences: HashMap::default(),
            step_count: 0,
        }
    }

    /// Keeps the existing permutation if `name` has one.
    pub fn add_permutation(&mut self, name: &str, permutation: Permutation) {
        self.names.add_name(name, 0);
        self.permutations.entry(name.into()).or_insert(permutation);
    }

    /// Defines `name` as `sequence`, which is parsed on first use and may refer to moves that are added later.
    pub fn add_sequence(&mut self, name: &str, sequence: SourceText) {
        self.names.add_name(name, 0);
        self.pending_sequences.insert(name.into(), sequence);
    }

    pub fn evaluate_move(&mut self, name: &str) -> Result<Permutation> {
        self.evaluate_name(name, 0)
    }

    /// `terms` must have been parsed from `source`.
    pub fn evaluate_terms(&mut self, source: &SourceText, terms: &[Term]) -> Result<Permutation> {
        self.multiply_terms(source, terms, 0)
    }

    fn evaluate_name(&mut self, name: &str, depth: usize) -> Result<Permutation> {
        if let Some(permutation) = self.permutations.get(name) {
            return Ok(permutation.clone());
        }
        let sequence = self.pending_sequences.remove(name).ok_or_else(|| report_unknown_move(name))?;
        let terms = SequenceParser::new(&sequence, SequenceSyntax::default()).parse_all()?;
        let permutation = self.multiply_terms(&sequence, &terms, depth + 1)?;
        self.permutations.insert(name.into(), permutation.clone());
        Ok(permutation)
    }

    fn multiply_terms(&mut self, source: &SourceText, terms: &[Term], depth: usize) -> Result<Permutation> {
        input_limits::MAX_NESTING_DEPTH.check_value(depth)?;
        let mut product = Permutation::identity(self.cell_count);
        for term in terms {
            match &term.kind {
                TermKind::Word => {
                    let powers = self.names.split_word(source, term.range.clone(), ALL_ENTRIES)?;
                    let powers = powers.ok_or_else(|| report_unknown_move(&source.text[term.range.clone()]))?;
                    for (index, power) in powers.into_iter().enumerate() {
                        let base = self.evaluate_name(&source.text[power.name_range], depth + 1)?;
                        let prefix_count = if index == 0 { term.exponent } else { 1 };
                        self.multiply_power(&mut product, &base, power.exponent.saturating_mul(prefix_count))?;
                    }
                }
                TermKind::Group { operands, factors } => {
                    let mut operand_products = Vec::new();
                    for operand in operands {
                        operand_products.push(self.multiply_terms(source, operand, depth + 1)?);
                    }
                    let mut base = Permutation::identity(self.cell_count);
                    for &(operand_index, exponent) in *factors {
                        self.multiply_power(&mut base, &operand_products[operand_index], exponent)?;
                    }
                    self.multiply_power(&mut product, &base, term.exponent)?;
                }
            }
        }
        Ok(product)
    }

    /// Multiplies `product` by `base` raised to `exponent`. Fails if that exceeds the step limit.
    fn multiply_power(&mut self, product: &mut Permutation, base: &Permutation, exponent: i64) -> Result<()> {
        self.step_count += self.cell_count;
        input_limits::MAX_RULE_STEPS.check_value(self.step_count)?;
        *product = if exponent == 1 { product.then(base) } else { product.then(&base.pow(exponent)) };
        Ok(())
    }
}

fn report_unknown_move(name: &str) -> Diagnostic {
    Diagnostic::new(format!("`{}` is not a move, or is defined by itself", truncate(name)))
}
