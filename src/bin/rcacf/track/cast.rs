//! What the targets are called.

use std::collections::HashMap;

/// A spreadsheet would run a text that starts with one of these.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// The targets' names, and their labels if they were given any.
pub struct Cast {
    pub names: Vec<String>,
    pub labels: Option<Vec<String>>,
    /// Whether the names are only the numbers of the `--box` options.
    pub is_numbered: bool,
}

impl Cast {
    pub fn numbered(count: usize) -> Self {
        Self {
            names: (1..=count).map(|number| number.to_string()).collect(),
            labels: None,
            is_numbered: true,
        }
    }

    /// The different labels in order, and the index of each target's among them. With no labels, each
    /// target is a class of its own.
    pub fn classes(&self) -> (Vec<&str>, Vec<usize>) {
        let (mut classes, mut indices) = (Vec::new(), HashMap::new());
        let of_targets = self.labels.as_ref().unwrap_or(&self.names).iter().map(|label| {
            *indices.entry(label).or_insert_with(|| {
                classes.push(label.as_str());
                classes.len() - 1
            })
        });
        let of_targets = of_targets.collect();
        (classes, of_targets)
    }
}

/// Whether a name needs an apostrophe before it in a CSV file.
pub fn is_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(FORMULA_STARTS)
}

/// Without that apostrophe.
pub fn unescaped(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_like_formula(rest)).unwrap_or(text)
}
