/// A built-in extractor as data. A stack is a list of them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "name", rename_all = "kebab-case", deny_unknown_fields))]
pub enum Recipe {
    Hog {},
    LightHog {},
    Color { cell_size: usize },
    Intensity { cell_size: usize },
}

#[cfg(feature = "serde")]
mod making {
    use std::sync::Arc;

    use super::Recipe;
    use crate::features::{Color, FeatureExtractor, Hog, Intensity, Stack};

    /// Far more than is of any use. Stacks nest, so their depth needs a bound.
    const MAX_STACKED: usize = 64;

    impl Recipe {
        pub(crate) fn stack(recipes: &[Self]) -> Result<Arc<dyn FeatureExtractor>, String> {
            let layers = recipes.iter().take(MAX_STACKED).map(Self::make);
            let stack = layers.reduce(|below, layer| Arc::new(Stack::new(below, layer)));
            let refusal =
                || format!("{} extractors: there must be 1 to {MAX_STACKED}", recipes.len());
            stack.filter(|_| recipes.len() <= MAX_STACKED).ok_or_else(refusal)
        }

        fn make(&self) -> Arc<dyn FeatureExtractor> {
            match *self {
                Self::Hog {} => Arc::new(Hog::default()),
                Self::LightHog {} => Arc::new(Hog::light()),
                Self::Color { cell_size } => Arc::new(Color::with_cell_size(cell_size)),
                Self::Intensity { cell_size } => Arc::new(Intensity::with_cell_size(cell_size)),
            }
        }
    }
}
