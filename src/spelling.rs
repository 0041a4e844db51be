//! Suggestions for misspelt names.

/// The candidate that `word` is most likely meant for, if one is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = comparable(word);
    let score = |name: &str| strsim::normalized_damerau_levenshtein(&word, &name.to_lowercase());
    let scored = candidates.into_iter().map(|name| (score(name), name));
    scored.filter(|(score, _)| *score >= 0.65).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// Whether the two differ by at most two letters, case aside.
pub fn is_slip(word: &str, name: &str) -> bool {
    strsim::damerau_levenshtein(&comparable(word), &name.to_lowercase()) <= 2
}

/// No name is this long, and a comparison takes time and memory for each pair of letters.
fn comparable(word: &str) -> String {
    word.chars().take(100).collect::<String>().to_lowercase()
}
