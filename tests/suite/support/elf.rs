//! What a program links.

use object::{Object, ObjectSymbol};

pub fn symbols(elf: &[u8]) -> Vec<String> {
    let file = object::File::parse(elf).unwrap();
    let names = file.symbols().map(|symbol| symbol.name().unwrap().into());
    names.collect()
}

/// Whether some symbol has `word` in it. A word of hexadecimal digits alone could be in a hash.
pub fn has(elf: &[u8], word: &str) -> bool {
    assert!(!word.chars().all(|c| c.is_ascii_hexdigit()), "{word}");
    symbols(elf).iter().any(|name| name.contains(word))
}
