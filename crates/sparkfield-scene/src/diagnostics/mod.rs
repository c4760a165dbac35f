//! Error reports, spelling suggestions and file limits.

mod error;
pub mod limits;
mod suggestion;

pub use error::{Error, Problem};
pub(crate) use error::{MAX_PROBLEMS, collect_results, join_results};
pub(crate) use suggestion::{find_closest_name, suggest_name};
