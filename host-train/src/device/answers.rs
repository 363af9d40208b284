//! Gathers a device's responses into traces.

use crate::evaluate::infer::Trace;
use anyhow::{Result, bail, ensure};
use credal_nostd::link::{self, Cost, Response};
use std::mem;

/// What a device said.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// Its model's checksum.
    pub checksum: u32,
    /// Each window's trace.
    pub traces: Vec<Trace>,
    /// The most that a decision took.
    pub cost: Cost,
}

impl Answers {
    /// Adds the windows in the answer to one request.
    pub(super) fn take(&mut self, responses: Vec<Response>) -> Result<()> {
        let (mut features, mut logits) = (Vec::new(), Vec::new());
        for response in responses {
            match response {
                Response::Features(chunk) => features.extend(chunk),
                Response::Logits(chunk) => logits.extend(chunk),
                Response::Report(report) => {
                    let (most, cost) = (&mut self.cost, report.cost);
                    most.instructions = most.instructions.max(cost.instructions);
                    most.cycles = most.cycles.max(cost.cycles);
                    most.stack_bytes = most.stack_bytes.max(cost.stack_bytes);
                    self.traces.push(Trace {
                        features: mem::take(&mut features),
                        logits: mem::take(&mut logits),
                        measures: report.measures,
                        decision: report.decision,
                    });
                }
                Response::Fault(fault) => bail!("the device refuses: {fault}"),
                other => bail!("the device sent {other:?} unasked"),
            }
        }
        Ok(())
    }
}

/// The checksum of the device's model, if it has one, from its answer to `Hello`.
pub(super) fn greeting(responses: &[Response]) -> Result<Option<u32>> {
    let &[Response::Hello { version, checksum }, ..] = responses else {
        bail!("the device did not say hello");
    };
    let ours = link::VERSION;
    ensure!(
        version == ours,
        "the device speaks version {version} of the link, and this program {ours}; build both from one release"
    );
    Ok(checksum)
}
