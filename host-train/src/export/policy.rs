//! A policy for an ensemble's bare outputs, as source code. The limits are the device's integers.

use credal_nostd::{Limit, Loss, Policy};

/// A `const` for `credal-nostd`, under the comment `note`.
pub fn rust(policy: &Policy, note: &str) -> String {
    let limit = |Limit { loss, max }: Limit| {
        format!(
            "    credal_nostd::Limit {{
        loss: credal_nostd::Loss::{loss:?},
        max: credal_nostd::Score::from_bits({:#010x}), // {max}
    }},",
            max.to_bits()
        )
    };
    let epistemic = limit(policy.epistemic);
    let aleatoric = limit(policy.aleatoric);
    format!(
        "/// {note}
pub const POLICY: credal_nostd::Policy = credal_nostd::Policy::new(
{epistemic}
{aleatoric}
);
"
    )
}

/// A C header of constants, under the comment `note`.
pub fn c(policy: &Policy, note: &str) -> String {
    let limit = |name: &str, Limit { loss, max }: Limit| {
        let code = Loss::ALL.iter().take_while(|&&known| known != loss).count();
        format!(
            "#define CREDAL_POLICY_{name}_LOSS {code} /* {} */
#define CREDAL_POLICY_{name}_LIMIT {:#010x}u /* {max} */",
            loss.name(),
            max.to_bits()
        )
    };
    let epistemic = limit("EU", policy.epistemic);
    let aleatoric = limit("AU", policy.aleatoric);
    format!(
        "/* {note} */
#ifndef CREDAL_POLICY_H
#define CREDAL_POLICY_H

/* Accept while EU and upper AU are at most their limits, which count steps of 2^-20. */
{epistemic}
{aleatoric}

#endif
"
    )
}
