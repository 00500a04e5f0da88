//! Which of OTB's groups a target belongs to.

use super::Target;
use super::otb::{Attribute, Subset};

impl Subset {
    /// Whether `target` is in the subset.
    pub fn contains(self, target: &Target) -> bool {
        target.otb_entry().is_some_and(|entry| entry.subsets.contains(&self))
    }

    /// The names of the subset's targets that are not among `targets`.
    pub fn missing_from(self, targets: &[Target]) -> Vec<&'static str> {
        let is_present = |entry| targets.iter().any(|target| target.otb_entry() == Some(entry));
        self.entries().filter(|&entry| !is_present(entry)).map(|entry| entry.name).collect()
    }
}

impl Attribute {
    /// Whether `target` is tagged with the attribute.
    pub fn applies_to(self, target: &Target) -> bool {
        target.otb_entry().is_some_and(|entry| entry.attributes.contains(&self))
    }
}
