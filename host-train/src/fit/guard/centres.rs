//! k-means in integers, so that the centres are those that the device holds.

use crate::support::seed::Random;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

const MAX_ROUNDS: usize = 30;

/// Up to `count` centres of `points`, whose values fit `i8`: k-means++, then Lloyd's rounds.
pub fn k_means(points: &[Vec<i16>], count: usize, random: &mut Random) -> Vec<Vec<i8>> {
    let mut centres = vec![points[random.random_range(0..points.len())].clone()];
    let mut distances = vec![u64::MAX; points.len()];
    while centres.len() < count {
        for (least, point) in distances.iter_mut().zip(points) {
            *least = (*least).min(distance(point, &centres[centres.len() - 1]).into());
        }
        // Making the distribution fails once every point is a centre.
        let Ok(chances) = WeightedIndex::new(&distances) else {
            break;
        };
        centres.push(points[random.sample(chances)].clone());
    }

    for _ in 0..MAX_ROUNDS {
        let mut clusters = vec![Vec::new(); centres.len()];
        for point in points {
            clusters[nearest(point, &centres)].push(point);
        }
        let moved: Vec<_> = clusters
            .iter()
            .filter(|c| !c.is_empty())
            .map(|c| mean(c))
            .collect();
        if moved == centres {
            break;
        }
        centres = moved;
    }
    centres
        .iter()
        .map(|centre| centre.iter().map(|&x| x as i8).collect())
        .collect()
}

/// The index of the cluster of each of `points`, among up to `count`.
pub fn clusters(points: &[Vec<i8>], count: usize, random: &mut Random) -> Vec<usize> {
    let widened = |point: &Vec<i8>| Vec::from_iter(point.iter().copied().map(i16::from));
    let points = Vec::from_iter(points.iter().map(widened));
    let centres = Vec::from_iter(k_means(&points, count, random).iter().map(widened));
    points
        .iter()
        .map(|point| nearest(point, &centres))
        .collect()
}

fn nearest(point: &[i16], centres: &[Vec<i16>]) -> usize {
    let nearest = (0..centres.len()).min_by_key(|&centre| distance(point, &centres[centre]));
    nearest.unwrap_or(0)
}

/// The squared distance. Wrapping arithmetic, which cannot wrap here, lets the loop vectorise in any profile.
fn distance(a: &[i16], b: &[i16]) -> u32 {
    let gaps = a.iter().zip(b).map(|(&a, &b)| i32::from(a.wrapping_sub(b)));
    gaps.fold(0, |sum, gap| sum.wrapping_add(gap.wrapping_mul(gap) as u32))
}

fn mean(points: &[&Vec<i16>]) -> Vec<i16> {
    let sum = |axis: usize| {
        points
            .iter()
            .map(|point| f64::from(point[axis]))
            .sum::<f64>()
    };
    (0..points[0].len())
        .map(|axis| (sum(axis) / points.len() as f64).round() as i16)
        .collect()
}
