//! The targets' names and class labels.

use std::collections::HashMap;

use crate::label::Target;

/// A spreadsheet would run a text that starts with one of these.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
/// The class of a detector's target that has no label.
const UNLABELLED: &str = "object";

/// The targets' names, and their labels if they were given any.
#[derive(Clone, Debug)]
pub struct Cast {
    pub(super) names: Vec<String>,
    pub(super) labels: Option<Vec<String>>,
    /// Whether the names are only numbers that count from 1.
    pub(super) is_numbered: bool,
    /// The classes that a detector's targets may have, or `None` if no detector adds targets.
    detected_classes: Option<Vec<String>>,
}

/// The distinct labels, in order of first appearance. With no labels and no detector, each target is a class of its
/// own.
pub struct Classes {
    pub names: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Cast {
    /// The cast of targets that are being labelled. If only some have labels, each of the others uses its name as
    /// its label.
    pub fn of(targets: &[Target]) -> Self {
        let label = |target: &Target| target.label.as_ref().unwrap_or(&target.name).clone();
        let has_labels = targets.iter().any(|target| target.label.is_some());
        Self {
            names: targets.iter().map(|target| target.name.clone()).collect(),
            labels: has_labels.then(|| targets.iter().map(label).collect()),
            is_numbered: false,
            detected_classes: None,
        }
    }

    /// A cast of `count` targets whose names are the numbers from 1.
    pub fn numbered(count: usize) -> Self {
        let names = (1..=count).map(|number| number.to_string()).collect();
        Self { names, labels: None, is_numbered: true, detected_classes: None }
    }

    /// An empty cast for a detector with these labels. `has_unlabelled` says whether a detection may have no label.
    pub fn detected(labels: &[String], has_unlabelled: bool) -> Self {
        let classes = labels.iter().cloned().chain(has_unlabelled.then(|| UNLABELLED.to_owned()));
        Self {
            labels: (!labels.is_empty()).then(Vec::new),
            detected_classes: Some(classes.collect()),
            ..Self::numbered(0)
        }
    }

    /// Adds a target of one of the detector's classes, or of none, and returns its index.
    ///
    /// # Panics
    ///
    /// If `class` is not an index into the labels that [`detected`](Self::detected) was given.
    pub fn add(&mut self, class: Option<u32>) -> usize {
        let label = class
            .zip(self.detected_classes.as_ref())
            .map_or(UNLABELLED, |(class, classes)| &classes[class as usize]);
        self.labels.iter_mut().for_each(|labels| labels.push(label.to_owned()));
        self.names.push((self.names.len() + 1).to_string());
        self.names.len() - 1
    }

    /// The name of the target with this index.
    pub fn name(&self, target: usize) -> &str {
        &self.names[target]
    }

    /// Whether a detector adds targets.
    pub fn is_detected(&self) -> bool {
        self.detected_classes.is_some()
    }

    pub(super) fn classes(&self) -> Classes {
        let mut classes = Classes { names: Vec::new(), indices: HashMap::new() };
        for label in self.detected_classes.as_ref().or(self.labels.as_ref()).unwrap_or(&self.names)
        {
            classes.indices.entry(label.clone()).or_insert_with(|| {
                classes.names.push(label.clone());
                classes.names.len() - 1
            });
        }
        classes
    }

    pub(super) fn class_name(&self, target: usize) -> &str {
        match &self.labels {
            Some(labels) => &labels[target],
            None if self.is_detected() => UNLABELLED,
            None => &self.names[target],
        }
    }
}

impl Classes {
    pub fn index_of(&self, cast: &Cast, target: usize) -> usize {
        self.indices[cast.class_name(target)]
    }
}

fn is_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(FORMULA_STARTS)
}

/// Escapes a CSV field: puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn escaped(text: &str) -> String {
    if is_like_formula(text) { format!("'{text}") } else { text.to_owned() }
}

/// Removes the apostrophe that [`escaped`] adds.
pub fn unescaped(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_like_formula(rest)).unwrap_or(text)
}
