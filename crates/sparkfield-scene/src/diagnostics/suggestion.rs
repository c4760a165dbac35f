//! Suggestions for misspelled names.

/// Returns the candidate with the smallest edit distance to `input`, if that is at most a third of its length.
pub(crate) fn find_closest_name<'a>(input: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let input: String = input.chars().take(100).flat_map(char::to_lowercase).collect();
    let measure_distance = |name: &'a str| (strsim::osa_distance(&input, &name.to_lowercase()), name);
    candidates
        .into_iter()
        .map(measure_distance)
        .min()
        .filter(|(edit_count, _)| *edit_count <= input.len().div_ceil(3))
        .map(|(_, name)| name)
}

/// Returns a hint that names the closest candidate or, if none is close, lists the candidates.
pub(crate) fn suggest_name<'a>(input: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match find_closest_name(input, candidates.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if candidates.is_empty() => "none are defined".into(),
        None => format!("expected one of: {}", candidates[..candidates.len().min(64)].join(", ")),
    }
}
