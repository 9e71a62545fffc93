//! "Did you mean" hints for misspelt words.

/// The known word that `word` is probably a misspelling of.
pub fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word.to_lowercase();
    // Most words are spelt right, and distances are slow to work out.
    if let Some(exact) = known.iter().find(|it| **it == word) {
        return Some(exact);
    }
    let distances = known.iter().map(|it| (strsim::damerau_levenshtein(&word, it), *it));
    distances.min().filter(|(distance, it)| *distance <= it.len().div_ceil(4)).map(|(_, it)| it)
}

/// A likely fix for a word that is not among the known ones.
pub fn suggest(word: &str, known: &[&str]) -> String {
    match nearest(word, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}
