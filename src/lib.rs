//! A piano practice log over one SQLite file.

mod analysis;
mod formats;
mod live;
mod model;
mod render;
#[cfg(test)]
mod notation_tests;

/// The parsers and estimators, for the fitting program and the fuzz targets. Not a stable interface.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub mod analysis {
        pub use crate::analysis::*;
    }
    pub mod formats {
        pub use crate::formats::*;
    }
    pub mod model {
        pub use crate::model::*;
    }
}
