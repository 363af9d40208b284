//! Resampling by class, so that a rare class is learnt too.

use std::collections::BTreeMap;

/// The rule that gives a class's share of the resampled examples from its size.
#[derive(Clone, Copy)]
pub enum Mix {
    /// Every class has the same share.
    Even,
    /// Shares follow the square roots of the sizes, midway between the data's mix and an even one.
    SquareRoot,
}

/// Draws about as many indices as `examples` has, class after class. A common class gives evenly
/// spaced examples, and a rare class gives each of its examples several times.
pub fn resample(examples: &[usize], classes: &[usize], mix: Mix) -> Vec<usize> {
    let mut by_class = BTreeMap::<usize, Vec<usize>>::new();
    for &example in examples {
        by_class.entry(classes[example]).or_default().push(example);
    }
    let weight = |members: &Vec<usize>| match mix {
        Mix::Even => 1.0,
        Mix::SquareRoot => (members.len() as f64).sqrt(),
    };
    let per_weight = examples.len() as f64 / by_class.values().map(weight).sum::<f64>();
    let drawn = by_class.values().flat_map(|members| {
        let count = (per_weight * weight(members)).round() as usize;
        (0..count).map(move |index| members[index * members.len() / count])
    });
    drawn.collect()
}

/// The size of the rarest of `classes` over their mean size: 1 if all are equally common.
pub fn evenness(classes: &[usize]) -> f64 {
    let mut sizes = BTreeMap::<usize, usize>::new();
    for &class in classes {
        *sizes.entry(class).or_default() += 1;
    }
    let rarest = sizes.values().min().copied().unwrap_or(0);
    (rarest * sizes.len()) as f64 / classes.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mix_gives_its_shares_from_all_over_each_class() {
        let classes = [vec![0; 900], vec![1; 100]].concat();
        for (mix, expected) in [(Mix::SquareRoot, [750, 250]), (Mix::Even, [500, 500])] {
            let drawn = resample(&Vec::from_iter(0..1000), &classes, mix);
            let count = |class| drawn.iter().filter(|&&at| classes[at] == class).count();
            assert_eq!([0, 1].map(count), expected);
            assert!(drawn.contains(&898) && drawn.contains(&999));
        }
        assert_eq!(evenness(&classes), 0.2);
    }
}
