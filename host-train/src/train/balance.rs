//! Epochs in which rare classes come more often than in the data, so that they are learnt too.

use std::collections::BTreeMap;

/// About as many examples as `shuffled` has. A common class gives its first ones, and a rare class
/// gives all of its own several times.
///
/// A class's share follows the square root of its size, which lies midway between the data's own
/// mix and an even one. With the data's mix, members never name a rare class that overlaps a common
/// one. With an even mix they name it confidently, and are mostly wrong.
pub fn balanced(shuffled: &[usize], classes: &[usize]) -> Vec<usize> {
    let mut by_class = BTreeMap::<usize, Vec<usize>>::new();
    for &example in shuffled {
        by_class.entry(classes[example]).or_default().push(example);
    }
    let weight = |examples: &Vec<usize>| (examples.len() as f64).sqrt();
    let per_weight = shuffled.len() as f64 / by_class.values().map(weight).sum::<f64>();
    let drawn = by_class.values().flat_map(|examples| {
        let count = (per_weight * weight(examples)).round() as usize;
        examples.iter().copied().cycle().take(count)
    });
    drawn.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_follow_the_square_roots_of_the_classes_sizes() {
        let classes = [vec![0; 900], vec![1; 100]].concat();
        let epoch = balanced(&Vec::from_iter(0..1000), &classes);
        let count = |class| epoch.iter().filter(|&&at| classes[at] == class).count();
        assert_eq!([0, 1].map(count), [750, 250]);
    }
}
