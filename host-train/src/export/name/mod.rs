//! Which names a model can have in C, where the name is a global symbol and a header's name.

mod words;

use anyhow::{Result, bail};

/// Fails if the C export of a model called `name` would clash with C, C++ or the C library. Only a
/// model of images defines `NAME_WIDTH`.
pub fn check_for_c(name: &str, takes_images: bool) -> Result<()> {
    // macOS and Windows find a header whatever its case.
    let header = name.to_lowercase();
    let width = name.to_uppercase() + "_WIDTH";
    let clash = if has(words::KEYWORDS, name) {
        "it is a keyword of C or C++".into()
    } else if has(words::PREDEFINED, name) {
        "C, C++ or the toolchain already gives it a meaning".into()
    } else if has(words::HEADERS, &header) {
        format!("{name}.h would hide the C library's <{header}.h>")
    } else if is_in_library(name) {
        "the C library defines or reserves it".into()
    } else if takes_images && is_integer_limit(&width) {
        format!("the C library defines {width} too")
    } else {
        return Ok(());
    };
    bail!("--name {name} cannot be used in C: {clash}; choose another, such as my_{header}_model")
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_in_library(name: &str) -> bool {
    let stems = (words::VARIANTS.split(' ')).filter_map(|end| name.strip_suffix(end));
    stems.chain([name]).any(|stem| has(words::LIBRARY, stem))
        || (words::PREFIXES.split(' ')).any(|start| name.starts_with(start))
        || name.ends_with("_t")
        || is_integer_limit(name)
        || is_format_macro(name)
}

/// Whether `name` is a macro like `INT_MAX`, `UINT_FAST8_MAX` or `SIZE_WIDTH`.
fn is_integer_limit(name: &str) -> bool {
    const TYPES: &str = "BITINT BOOL CHAR INT INTMAX INTPTR INT_FAST INT_LEAST LLONG LONG \
        LONG_LONG PTRDIFF SCHAR SHRT SIG_ATOMIC SIZE WCHAR WINT";
    let Some((kind, "MAX" | "MIN" | "WIDTH")) = name.rsplit_once('_') else {
        return false;
    };
    let signed = kind.strip_prefix('U').unwrap_or(kind);
    has(TYPES, signed.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// Whether `name` is a macro like `PRId32` or `SCNx8`.
fn is_format_macro(name: &str) -> bool {
    let rest = name.strip_prefix("PRI").or(name.strip_prefix("SCN"));
    rest.is_some_and(|rest| rest.starts_with(['b', 'd', 'i', 'o', 'u', 'x', 'X']))
}
