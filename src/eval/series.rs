//! The order of images by their names, and whether they are the frames of one clip.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// A number in a name. A time of day is one number, although its seconds start over every minute.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?<clock>
            (?:19|20)\d\d [-_.]? \d\d [-_.]? \d\d \D{0,4} \d\d [-_.:h]? \d\d [-_.:m]? \d\d+
            | \d\d [-_.:h] \d\d [-_.:m] \d\d+
        )
        (?: [-_] (?<count>\d+) | [.,] (?<subsecond>\d+) )?
        | (?<whole>\d+) (?: [.,] (?<decimals>\d+) )?";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Files in order.
pub(super) struct Series(Vec<(Vec<Part>, PathBuf)>);

/// A piece of a name: some text, and the number after it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    text: String,
    number: Option<[Digits; 2]>,
}

/// Digits that sort as their value does: by the places before the point, and then as text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Digits(usize, String);

impl Series {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let stem =
            |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let stems = Vec::from_iter(paths.iter().map(stem));
        // Digits after a point are a fraction, unless some name has two or more that end in 0. Then they are either
        // a counter, where 1.10 comes after 1.9, or padded to one length, where both readings sort alike.
        let has_fractions = !(stems.iter().flat_map(|stem| NUMBER.captures_iter(stem)))
            .any(|number| decimals(&number).is_some_and(|d| d.len() > 1 && d.ends_with('0')));
        let mut files = Vec::from_iter(stems.iter().map(|s| parts(s, has_fractions)).zip(paths));
        files.sort();
        Self(files)
    }

    /// The names of two files that cannot be two frames of one clip.
    ///
    /// In a series, one number rises from each name to the next, and the text around the numbers stays the same.
    /// The names are also accepted if no two have the same text, as when they hold a hash.
    pub fn misfits(&self) -> Option<[String; 2]> {
        fn words(parts: &[Part]) -> Vec<&str> {
            parts.iter().map(|part| part.text.as_str()).collect()
        }
        let kinds: HashSet<_> = self.0.iter().map(|(parts, _)| words(parts)).collect();
        if kinds.len() == self.0.len() {
            return None;
        }
        // The frame counter is the leftmost number that changes, and it must change from every name to the next.
        let first_change = |pair: &[(Vec<Part>, PathBuf)]| {
            pair[0].0.iter().zip(&pair[1].0).position(|(a, b)| a != b)
        };
        let counter = self.0.windows(2).filter_map(first_change).min().unwrap_or(0);
        let mut pairs = self.0.windows(2);
        let pair = match kinds.len() {
            1 => pairs.find(|pair| first_change(pair) != Some(counter))?,
            _ => pairs.find(|pair| words(&pair[0].0) != words(&pair[1].0))?,
        };
        Some([0, 1].map(|side| pair[side].1.file_name().unwrap_or_default().display().to_string()))
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.0.into_iter().map(|(_, path)| path).collect()
    }
}

fn parts(stem: &str, has_fractions: bool) -> Vec<Part> {
    let mut numbers = NUMBER.captures_iter(stem).map(|number| {
        let digits = |name| number.name(name).map_or("", |digits| digits.as_str());
        let whole = Digits::of_count(&[digits("clock"), digits("whole")].concat());
        match decimals(&number) {
            Some(decimals) if has_fractions => [whole, Digits(0, decimals.to_owned())],
            decimals => [whole, Digits::of_count(decimals.unwrap_or(digits("count")))],
        }
    });
    NUMBER.split(stem).map(|text| Part { text: text.to_owned(), number: numbers.next() }).collect()
}

fn decimals<'a>(number: &Captures<'a>) -> Option<&'a str> {
    number.name("decimals").or(number.name("subsecond")).map(|digits| digits.as_str())
}

impl Digits {
    fn of_count(text: &str) -> Self {
        let digits = text.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0');
        let digits = String::from_iter(digits);
        Self(digits.len(), digits)
    }
}
