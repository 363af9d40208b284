//! The device's end of the link: samples in; features, logits and decisions out.

use crate::Meter;
use core::mem;
use credal_nostd::link::{
    self, CHUNK, Chunk, Cost, Decoder, Fault, MAX_FRAME, Measures, Report, Request, Response,
};
use credal_nostd::{Classifier, Decision, Model, ModelError};
use embedded_io::{Read, Write};
use zerocopy::IntoBytes;

/// Answers the requests on `port` with the model in `file`, until `port` ends.
///
/// `memory` holds one sample, and the classifier's scratch.
pub fn serve<P: Read + Write, M: Meter>(
    port: &mut P,
    meter: M,
    file: &[u8],
    memory: &mut [i16],
) -> Result<(), P::Error> {
    let mut parsed = Err(ModelError::NotAModel);
    let stack_bytes = M::stack(&mut || parsed = Model::parse(file));
    let mut session = match &parsed {
        Ok(model) => Session::new(model, meter, memory, stack_bytes),
        Err(error) => {
            defmt::error!("no model: {}", error);
            Err(Fault::BadModel)
        }
    };

    let mut decoder = Decoder::new();
    let mut bytes = [0; MAX_FRAME];
    while let count @ 1.. = port.read(&mut bytes)? {
        for &byte in bytes.iter().take(count) {
            match (decoder.push(byte), &mut session) {
                (None, _) => continue,
                (Some(Ok(request)), Ok(session)) => session.answer(&request, port)?,
                (Some(Ok(_)), Err(fault)) => send(port, &Response::Fault(*fault))?,
                (Some(Err(_)), _) => send(port, &Response::Fault(Fault::BadFrame))?,
            }
            send(port, &Response::Done)?;
        }
    }
    port.flush()
}

/// A classifier, and the sample and the cost that are under way.
struct Session<'a, M> {
    model: &'a Model<'a>,
    classifier: Classifier<'a>,
    meter: M,
    sample: &'a mut [i16],
    filled: usize,
    instructions: u64,
    deepest_call: u32,
}

impl<'a, M: Meter> Session<'a, M> {
    fn new(
        model: &'a Model<'a>,
        meter: M,
        memory: &'a mut [i16],
        deepest_call: u32,
    ) -> Result<Self, Fault> {
        defmt::info!(
            "model {=u32:08x}: {=usize} members, {=usize} classes, {=usize} bytes of scratch",
            model.checksum(),
            model.members(),
            model.classes(),
            model.scratch_bytes(),
        );
        let (sample, scratch) =
            (memory.split_at_mut_checked(model.channels())).ok_or(Fault::OutOfMemory)?;
        Ok(Self {
            model,
            classifier: Classifier::new(model, scratch.as_mut_bytes())
                .map_err(|_| Fault::OutOfMemory)?,
            meter,
            sample,
            filled: 0,
            instructions: 0,
            deepest_call,
        })
    }

    fn answer<P: Write>(&mut self, request: &Request, port: &mut P) -> Result<(), P::Error> {
        match request {
            Request::Hello => {
                let (version, checksum) = (link::VERSION, self.model.checksum());
                send(port, &Response::Hello { version, checksum })
            }
            Request::Reset => {
                self.classifier.reset();
                (self.filled, self.instructions) = (0, 0);
                Ok(())
            }
            Request::Samples(values) => values.iter().try_for_each(|&value| {
                self.take(value)
                    .map_or(Ok(()), |decision| self.report(decision, port))
            }),
            _ => send(port, &Response::Fault(Fault::BadFrame)),
        }
    }

    /// Takes one channel's value, and pushes the sample once it is whole.
    fn take(&mut self, value: i16) -> Option<Decision> {
        *self.sample.get_mut(self.filled)? = value;
        self.filled += 1;
        if self.filled < self.sample.len() {
            return None;
        }
        self.filled = 0;

        let remaining = self.classifier.remaining();
        let (mut pushed, mut instructions) = (None, 0);
        let mut push = || {
            let mut work = || {
                if let Ok(Some(decision)) = self.classifier.push(self.sample) {
                    pushed = Some(decision);
                }
            };
            instructions = self.meter.instructions(&mut work);
        };
        if remaining == 1 {
            self.deepest_call = self.deepest_call.max(M::stack(&mut push));
        } else {
            push();
        }
        // A recording's first window is longer than a hop.
        if remaining <= self.model.hop() {
            self.instructions += instructions;
        }
        pushed
    }

    fn report<P: Write>(&mut self, decision: Decision, port: &mut P) -> Result<(), P::Error> {
        defmt::debug!("{}", decision);
        let Ok(measures) = Measures::all(self.classifier.set()) else {
            return send(port, &Response::Fault(Fault::BadModel));
        };
        // An application keeps these two on its stack, above the calls.
        let held = size_of::<Model<'_>>() + size_of::<Classifier<'_>>();
        let cost = Cost {
            instructions: mem::take(&mut self.instructions),
            stack_bytes: self.deepest_call + held as u32,
        };
        send_run(port, self.classifier.features(), Response::Features)?;
        send_run(port, self.classifier.logits(), Response::Logits)?;
        let report = Report {
            decision,
            measures,
            cost,
        };
        send(port, &Response::Report(report))
    }
}

fn send_run<P: Write, T: Copy>(
    port: &mut P,
    values: &[T],
    message: fn(Chunk<T>) -> Response,
) -> Result<(), P::Error> {
    let mut chunks = values.chunks(CHUNK).flat_map(Chunk::from_slice);
    chunks.try_for_each(|chunk| send(port, &message(chunk)))
}

fn send<P: Write>(port: &mut P, response: &Response) -> Result<(), P::Error> {
    let mut buffer = [0; MAX_FRAME];
    // Every response fits a frame.
    port.write_all(link::encode(response, &mut buffer).unwrap_or_default())
}
