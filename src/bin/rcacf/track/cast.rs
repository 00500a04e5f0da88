//! What the targets are called.

use std::collections::HashMap;

/// A spreadsheet would run a text that starts with one of these.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
/// The class of a detector's target that has no label.
const UNLABELLED: &str = "object";

/// The targets' names, and their labels if they were given any.
#[derive(Clone)]
pub struct Cast {
    pub names: Vec<String>,
    pub labels: Option<Vec<String>>,
    /// Whether the names are only numbers that count from 1.
    pub is_numbered: bool,
    /// If a detector adds targets, the classes that those may have.
    pub detected_classes: Option<Vec<String>>,
}

/// The different labels, in order. With no labels, each target is a class of its own.
pub struct Classes {
    pub names: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Cast {
    pub fn numbered(count: usize) -> Self {
        let names = (1..=count).map(|number| number.to_string()).collect();
        Self { names, labels: None, is_numbered: true, detected_classes: None }
    }

    /// With no targets yet, for a detector with these labels. It `has_unlabelled` if a target may have none.
    pub fn detected(labels: &[String], has_unlabelled: bool) -> Self {
        let classes = labels.iter().cloned().chain(has_unlabelled.then(|| UNLABELLED.to_owned()));
        Self {
            labels: (!labels.is_empty()).then(Vec::new),
            detected_classes: Some(classes.collect()),
            ..Self::numbered(0)
        }
    }

    /// Adds a target of one of the detector's classes, or of none, and returns its index.
    pub fn add(&mut self, class: Option<u32>) -> usize {
        let label = class
            .zip(self.detected_classes.as_ref())
            .map_or(UNLABELLED, |(class, classes)| &classes[class as usize]);
        self.labels.iter_mut().for_each(|labels| labels.push(label.to_owned()));
        self.names.push((self.names.len() + 1).to_string());
        self.names.len() - 1
    }

    pub fn is_detected(&self) -> bool {
        self.detected_classes.is_some()
    }

    pub fn classes(&self) -> Classes {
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

    pub fn class_name(&self, target: usize) -> &str {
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

/// Whether a name needs an apostrophe before it in a CSV file.
pub fn is_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(FORMULA_STARTS)
}

/// Without that apostrophe.
pub fn unescaped(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_like_formula(rest)).unwrap_or(text)
}
