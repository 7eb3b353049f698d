//! Markdown tables, printed one row at a time because a row can take a minute to measure.

use crate::measurement::Measurement;

/// The headings of the last two cells of `format_comparison`.
pub const COMPARISON_COLUMNS: &str = "times as fast | memory ratio";

pub struct Table {
    /// Printed before the first row, so a table without rows prints nothing.
    pending_header: Option<String>,
}

impl Table {
    /// `columns` holds the column headings, separated by ` | `.
    pub fn new(title: &str, columns: &str) -> Self {
        let alignments = " ---: |".repeat(columns.matches('|').count());
        Self { pending_header: Some(format!("\n### {title}\n\n| {columns} |\n| --- |{alignments}")) }
    }

    pub fn print_row(&mut self, name: &str, cells: &[String]) {
        if let Some(header) = self.pending_header.take() {
            println!("{header}");
        }
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// Formats `number` with three significant digits, or with its whole integer part if that is longer.
pub fn format_number(number: f64) -> String {
    let decimal_count = (2.0 - number.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{number:.decimal_count$}")
}

pub fn format_optional(number: Option<f64>) -> String {
    number.map_or_default(format_number)
}

/// Formats the wall time, and the peak memory if it is known.
pub fn format_usage(&Measurement { seconds, peak_bytes, .. }: &Measurement) -> String {
    let (time, unit) = if seconds < 1.0 { (seconds * 1e3, "ms") } else { (seconds, "s") };
    let memory = peak_bytes.map_or_default(|bytes| format!(", {} MiB", format_number(bytes / f64::from(1 << 20))));
    format!("{} {unit}{memory}", format_number(time))
}

/// Returns the usage of both programs, followed by the cells of `COMPARISON_COLUMNS`.
pub fn format_comparison(minsteps: &Measurement, baseline: &Measurement) -> [String; 4] {
    let speedup = format_number(baseline.seconds / minsteps.seconds);
    [format_usage(minsteps), format_usage(baseline), speedup, format_optional(minsteps.compute_memory_ratio(baseline))]
}

/// Returns `None` if any of `ratios` is `None`.
pub fn compute_geometric_mean(ratios: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = ratios.len() as f64;
    let logarithm_sum: Option<f64> = ratios.map(|ratio| ratio.map(f64::ln)).sum();
    Some((logarithm_sum? / count).exp())
}
