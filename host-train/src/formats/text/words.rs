//! Splits the name of a column or a file into words.

/// Splits a name such as `host_time (ms)` or `hostTime2` into its words and its numbers, in lower case.
pub fn tokens(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars());
    let is_joined = |a: &char, b: &char| match a.is_alphabetic() {
        true => b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()),
        false => a.is_ascii_digit() && b.is_ascii_digit(),
    };
    let tokens = letters.chunk_by(is_joined);
    tokens
        .filter(|token| token[0].is_alphabetic() || token[0].is_ascii_digit())
        .map(|token| String::from_iter(token).to_lowercase())
        .collect()
}

/// The [`tokens`] of a name, without its numbers.
pub fn words(name: &str) -> Vec<String> {
    let mut words = tokens(name);
    words.retain(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    words
}
