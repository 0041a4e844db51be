//! Suggestions for misspelt names.

use crate::diagnostics::{Diagnostics, Origin};

/// The candidate that `word` is most likely a slip for, and whether it is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, bool)> {
    let word = comparable(word);
    let scored =
        candidates.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(&word, &name.to_lowercase()), name));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(score, name)| (name, score >= 0.6))
}

/// A newer Kubernetes may know keys that keelson does not, so only a likely slip is an error.
pub fn check_passed_key(parent: &str, key: &str, origin: &Origin, known: &[&str], found: &mut Diagnostics) {
    if known.contains(&key) {
        return;
    }
    let message = format!("unknown field `{parent}.{key}`");
    let is_slip = |name: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), &comparable(key)) <= 2;
    match nearest(key, known.iter().copied()).map(|(name, _)| name).filter(is_slip) {
        Some(name) => found.error(origin, message, format!("did you mean `{name}`?")),
        None => {
            let fix = "check that your Kubernetes version knows it";
            found.warning(origin, format!("{message} is passed on as it is"), fix);
        }
    }
}

/// No name is this long, and a comparison takes time and memory for each pair of letters.
fn comparable(word: &str) -> String {
    word.chars().take(100).collect::<String>().to_lowercase()
}
