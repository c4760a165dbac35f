//! The benchmark cases of `sparkfield bench`, and their measurement.

mod instances;
mod measure;
mod particles;
mod post;
mod report;
mod workload;

pub use measure::{BenchOptions, Measurement, find_max_count_at_60_fps, is_capacity_error, measure_case};
pub use report::{format_table_header, format_table_row};
pub use workload::{Case, MEBI};

/// Returns all cases. The first is the default.
pub fn get_cases() -> impl Iterator<Item = &'static Case> {
    particles::CASES.iter().chain(instances::CASES).chain(post::CASES)
}
