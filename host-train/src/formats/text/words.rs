//! Splits the name of a column or a file into words.

/// Splits a name such as `host_time (ms)` or `hostTime2` into its words, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars());
    let is_joined = |a: &char, b: &char| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let words = letters.chunk_by(is_joined);
    words
        .filter(|word| word[0].is_alphabetic())
        .map(|word| String::from_iter(word).to_lowercase())
        .collect()
}
