//! Lines of `name:value` cells, as programs print them for a serial plotter or for people.

use crate::formats::text::DELIMITERS;

/// Only so many of the last bytes of a name are kept.
const LONGEST_NAME: usize = 128;

/// Splits a line such as `x:1,y:2`, `x = 1 y = 2`, `X: 1 g, Y: 2 g` or `acc: 1,2,3` into the names
/// and the values of its columns. A name with several values is numbered from the second on.
pub fn parse(line: &[u8]) -> (Vec<Vec<u8>>, Vec<&[u8]>) {
    let mut names = Vec::new();
    let mut values = Vec::new();
    let mut name = Vec::new();
    let pieces = between_marks(line);
    for (index, piece) in pieces.iter().enumerate() {
        let is_last = index + 1 == pieces.len();
        let (own, rest) = leading_values(piece, index > 0, is_last);
        for (number, &value) in (1..).zip(&own) {
            names.push(match (index, number) {
                (0, _) => format!("column{number}").into(),
                (_, 1) => name.clone(),
                _ => [&name, format!(" {number}").as_bytes()].concat(),
            });
            values.push(value);
        }
        // A unit may come before the delimiter, and the next name comes after it.
        let next = rest.rsplit(|byte| DELIMITERS.contains(byte)).next();
        let next = unquoted(next.unwrap_or_default());
        name = match own.is_empty() && index > 0 {
            true => [&name, b" ".as_slice(), next].concat(),
            false => next.into(),
        };
        // A name is copied for each of its values, so a long one would cost memory by the square.
        name.drain(..name.len().saturating_sub(LONGEST_NAME));
    }
    (names, values)
}

/// Whether `line` gives a name to a number.
pub fn has_pair(line: &[u8]) -> bool {
    let pieces = between_marks(line);
    (pieces[1..].iter()).any(|piece| number(first_word(piece.trim_ascii_start())).is_some())
}

/// Whether `line` has no decimal points, and no name with more than two numbers.
pub fn may_have_decimal_commas(line: &[u8]) -> bool {
    let (names, values) = parse(line);
    !values.iter().any(|value| value.contains(&b'.'))
        && !names.iter().any(|name| name.ends_with(b" 3"))
}

/// `line` with a point for each comma between two digits.
pub fn with_points(line: &[u8]) -> Vec<u8> {
    let mut pointed = line.to_vec();
    for (at, around) in line.windows(3).enumerate() {
        if matches!(around, [b'0'..=b'9', b',', b'0'..=b'9']) {
            pointed[at + 1] = b'.';
        }
    }
    pointed
}

/// Cuts `line` at each colon or equals sign that follows a name. Those in a time follow a number.
fn between_marks(line: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut in_name = false;
    for (at, byte) in line.iter().enumerate() {
        if in_name && b":=".contains(byte) {
            pieces.push(&line[start..at]);
            start = at + 1;
            in_name = false;
        } else if !is_gap(byte) && (at == start || is_gap(&line[at - 1])) {
            in_name = !matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.');
        }
    }
    pieces.push(&line[start..]);
    pieces
}

/// The values at the start of `piece`, and the rest of it. A piece that `follows_name` may start
/// with a word as its value, unless that word is itself the next name.
fn leading_values(piece: &[u8], follows_name: bool, is_last: bool) -> (Vec<&[u8]>, &[u8]) {
    let mut values = Vec::new();
    let mut rest = piece.trim_ascii_start();
    while let word = first_word(rest)
        && let Some(value) = number(word)
    {
        values.push(value);
        let gaps = rest[word.len()..].iter().take_while(|byte| is_gap(byte));
        rest = &rest[word.len() + gaps.count()..];
    }
    if values.is_empty() && follows_name {
        let end = rest.iter().position(|byte| DELIMITERS.contains(byte));
        let end = end.unwrap_or(if is_last {
            rest.len()
        } else {
            first_word(rest).len()
        });
        if is_last || !rest[end..].trim_ascii().is_empty() {
            return (vec![unquoted(&rest[..end])], &rest[end..]);
        }
    }
    (values, rest)
}

fn is_gap(byte: &u8) -> bool {
    *byte == b' ' || DELIMITERS.contains(byte)
}

fn first_word(text: &[u8]) -> &[u8] {
    text.split(is_gap).next().unwrap_or_default()
}

/// The number that `word` is, without any brackets around it or any unit behind it.
fn number(word: &[u8]) -> Option<&[u8]> {
    let word = match word {
        [b'[' | b'(', rest @ ..] | rest => rest,
    };
    let is_number =
        |text: &&[u8]| str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok());
    let digits = word
        .iter()
        .rposition(u8::is_ascii_digit)
        .map_or(0, |last| last + 1);
    [word, &word[..digits]].into_iter().find(is_number)
}

fn unquoted(text: &[u8]) -> &[u8] {
    match text.trim_ascii() {
        [b'"' | b'\'', inner @ .., b'"' | b'\''] | inner => inner,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_of_printing_pairs_give_their_columns() {
        for (line, expected) in [
            ("x:0.7,y:-1,z:2e3", "x=0.7|y=-1|z=2e3"),
            ("x1 = 1 x2 = nan", "x1=1|x2=nan"),
            ("Accel X: 1 m/s^2, \tY: 2 m/s^2", "Accel X=1|Y=2"),
            (
                "Humidity: 45.0%  Temp (C): 23.5°C",
                "Humidity=45.0|Temp (C)=23.5",
            ),
            (
                "acc: 1,2,3 gyro: (4, 5)",
                "acc=1|acc 2=2|acc 3=3|gyro=4|gyro 2=5",
            ),
            ("1200,x:1,y:,z:3", "column1=1200|x=1|y=|z=3"),
            (
                "time:9:15:02.5;label:sit up;x:1",
                "time=9:15:02.5|label=sit up|x=1",
            ),
            ("<inf> imu: x=1 y=2", "<inf> imu x=1|y=2"),
            (r#""x": 1, "label": "walk""#, "x=1|label=walk"),
        ] {
            let (names, values) = parse(line.as_bytes());
            let pairs = names
                .iter()
                .zip(values)
                .map(|(name, value)| [name, value].join(&b'='));
            let found = Vec::from_iter(pairs).join(&b'|');
            assert_eq!(String::from_utf8_lossy(&found), expected);
        }
    }
}
