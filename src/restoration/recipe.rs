/// A built-in restoration as data. A missing strength is the default one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "name", rename_all = "kebab-case", deny_unknown_fields))]
pub enum Recipe {
    Wiener { noise_weight: Option<f32> },
    ConstrainedLeastSquares { smoothness: Option<f32> },
    Ridge {},
}

#[cfg(feature = "serde")]
impl Recipe {
    pub(crate) fn make(self) -> std::sync::Arc<dyn super::Restoration> {
        use std::sync::Arc;

        use super::{ConstrainedLeastSquares, Ridge, Wiener};

        match self {
            Self::Wiener { noise_weight } => {
                Arc::new(noise_weight.map(Wiener::new).unwrap_or_default())
            }
            Self::ConstrainedLeastSquares { smoothness } => {
                Arc::new(smoothness.map(ConstrainedLeastSquares::new).unwrap_or_default())
            }
            Self::Ridge {} => Arc::new(Ridge),
        }
    }
}
