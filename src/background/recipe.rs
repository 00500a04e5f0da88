/// A built-in selector as data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "name", rename_all = "kebab-case", deny_unknown_fields))]
pub enum Recipe {
    NearestPatch {},
    StrongestResponse {},
    AllPatches {},
    NoBackground {},
}

#[cfg(feature = "serde")]
impl Recipe {
    pub(crate) fn make(self) -> std::sync::Arc<dyn super::BackgroundSelector> {
        use std::sync::Arc;
        match self {
            Self::NearestPatch {} => Arc::new(super::NearestPatch),
            Self::StrongestResponse {} => Arc::new(super::StrongestResponse),
            Self::AllPatches {} => Arc::new(super::AllPatches),
            Self::NoBackground {} => Arc::new(super::NoBackground),
        }
    }
}
