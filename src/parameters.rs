//! How a stage declares its tuned numbers.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// A struct, with each field's default beside what the field trades.
macro_rules! parameters {
    (
        $(#[$about:meta])*
        struct $name:ident { $($(#[$field_about:meta])* $field:ident: $kind:ty = $default:expr,)* }
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name { $($(#[$field_about])* pub $field: $kind,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}
pub(crate) use parameters;

/// Refuses a number that a user has set outside its range. `field` is its public name.
pub(crate) fn check(field: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<()> {
    let (min, max) = (*range.start(), *range.end());
    if range.contains(&value) {
        Ok(())
    } else {
        Err(Error::InvalidConfig { field, value, min, max })
    }
}
