//! Reusable widgets. They take plain values and return the user's edits, and have no access to the editor's state.

pub mod fields;
pub mod icons;
pub mod lists;
pub mod over_lifetime;
pub mod theme;
