//! Pooling. Padding takes no part in it, and the output keeps the input's scale.

use super::Sweep;
use crate::rows::{rows, rows_mut};

/// Each channel's greatest value in each patch.
pub fn max_pool(sweep: &Sweep, input: &[i8], output: &mut [i8]) {
    for (patch, greatest) in sweep.patches().zip(rows_mut(output, sweep.channels)) {
        greatest.fill(i8::MIN);
        for run in patch.runs() {
            for pixel in rows(run.of(input), sweep.channels) {
                (greatest.iter_mut().zip(pixel)).for_each(|(most, &x)| *most = x.max(*most));
            }
        }
    }
}

/// Each channel's mean in each patch, rounded half away from zero.
pub fn average_pool(sweep: &Sweep, input: &[i8], output: &mut [i8]) {
    for (patch, means) in sweep.patches().zip(rows_mut(output, sweep.channels)) {
        for (channel, mean) in means.iter_mut().enumerate() {
            let (mut sum, mut count) = (0_i32, 0_i32);
            for run in patch.runs() {
                for &x in rows(run.of(input), sweep.channels).filter_map(|pixel| pixel.get(channel))
                {
                    (sum, count) = (sum + i32::from(x), count + 1);
                }
            }
            let rounded = sum + sum.signum() * (count / 2);
            *mean = rounded.checked_div(count).unwrap_or(0) as i8;
        }
    }
}
