//! Selection of benchmark rows by name.

pub struct RowFilter {
    /// In lowercase. If empty, every row matches.
    substrings: Vec<String>,
}

impl RowFilter {
    pub fn new(substrings: &[&str]) -> Self {
        Self { substrings: substrings.iter().map(|substring| substring.to_lowercase()).collect() }
    }

    /// Returns true if `row_name` contains any of the substrings, ignoring case.
    pub fn matches(&self, row_name: &str) -> bool {
        let row_name = row_name.to_lowercase();
        self.substrings.is_empty() || self.substrings.iter().any(|substring| row_name.contains(substring))
    }
}
