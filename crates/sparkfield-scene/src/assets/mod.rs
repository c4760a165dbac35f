//! File sources: resolvers, and the built-in effects and schemes.

pub mod builtin;
mod path;
mod resolver;

pub(crate) use resolver::resolve_reference;
pub use resolver::{Disk, Memory, Resolver};
