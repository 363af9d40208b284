//! Shrinks the ensemble, before any training, until it fits the memory that the user has.

use super::assemble::Assembly;
use super::split::Split;
use crate::dataset::{Grouped, Seen};
use crate::device::Footprint;
use crate::fit::guard::{self, FittedGuard};
use crate::fit::nn::{Architecture, LayerSpec};
use crate::fit::quantize;
use crate::model::notes::Notes;
use crate::pipeline::Settings;
use crate::support::ui::{Ui, count};
use anyhow::{Result, bail};
use credal_nostd::Model;
use credal_nostd::tooling::{self, OwnedGraph, OwnedModel};

/// The widths that are tried, in quarters of the usual ones. Any narrower costs more accuracy than
/// a member less does.
const QUARTERS: [usize; 3] = [4, 3, 2];
/// One member has no epistemic uncertainty.
const FEWEST_MEMBERS: usize = 2;

/// The most members that fit, each as wide as it then can be.
pub fn fit(
    usual: &Architecture,
    split: &Split,
    assembly: &Assembly<'_>,
    ui: &Ui,
) -> Result<(usize, Architecture)> {
    let settings = assembly.settings;
    let budget = settings.budget;
    if budget.flash.is_none() && budget.ram.is_none() {
        return Ok((settings.members, usual.clone()));
    }
    let shapes = QUARTERS.map(|quarters| narrowed(usual, quarters, settings));
    let mut last = Vec::new();
    for members in (FEWEST_MEMBERS.min(settings.members)..=settings.members).rev() {
        for shape in &shapes {
            last = blank(shape, members, split, assembly)?;
            let footprint = Footprint::of(&Model::parse(&last)?, budget.board);
            let flash = footprint.flash();
            let ram = footprint.ram();
            if budget.flash.is_none_or(|most| flash <= most)
                && budget.ram.is_none_or(|most| ram <= most)
            {
                let layers =
                    Vec::from_iter(shape.hidden.iter().map(LayerSpec::to_string)).join(",");
                ui.say(format_args!(
                    "Fitting {} of {layers}: at most {flash} bytes of flash and {ram} of RAM on a {}",
                    count(members, "member"),
                    budget.board.core()
                ));
                return Ok((members, shape.clone()));
            }
        }
    }
    bail!(shortfall(&Model::parse(&last)?, settings)?)
}

/// `usual` with so many `quarters` of its widths, but for the layers that the user has named.
fn narrowed(usual: &Architecture, quarters: usize, settings: &Settings) -> Architecture {
    let narrow = |width: usize| (width * quarters / 4).next_multiple_of(4).min(width);
    let layer = |&layer: &LayerSpec| match layer {
        LayerSpec::Dense(units) if settings.hidden.is_none() && !is_named(layer, settings) => {
            LayerSpec::Dense(narrow(units))
        }
        LayerSpec::Convolution(filters, kernel) if settings.layers.is_none() => {
            LayerSpec::Convolution(narrow(filters), kernel)
        }
        _ => layer,
    };
    Architecture {
        hidden: usual.hidden.iter().map(layer).collect(),
        ..usual.clone()
    }
}

fn is_named(layer: LayerSpec, settings: &Settings) -> bool {
    settings
        .layers
        .iter()
        .flatten()
        .any(|&named| named == layer)
}

/// A model file that is as large as the trained one can be.
fn blank(
    shape: &Architecture,
    members: usize,
    split: &Split,
    assembly: &Assembly<'_>,
) -> Result<Vec<u8>> {
    let data = &split.training.data;
    let graph = quantize::side_by_side(vec![quantize::blank(shape)?; members]);
    let windows = |groups: &Grouped| groups.data.windows(assembly.plan.windowing).len();
    let guard = FittedGuard::blank(
        guard::input::of_trained(shape, data.form, &graph),
        guard::input::width(shape)?,
        windows(&split.training) + windows(&split.calibration),
        shape.classes,
    );
    let mut model = assembly.model(graph, guard, data);
    let notes = Notes {
        target: assembly.settings.target,
        seen: " ".repeat(Seen::SKETCH_BYTES),
        ..Notes::of(&model)?
    };
    notes.store(&mut model);
    Ok(model.to_bytes()?)
}

/// Why even `smallest` does not fit.
fn shortfall(smallest: &Model<'_>, settings: &Settings) -> Result<String> {
    let budget = settings.budget;
    let member_bytes = OwnedModel::of(smallest)?
        .graph()
        .map_or(0, OwnedGraph::file_bytes);
    let samples = tooling::scratch_plan(smallest).window;
    let footprint = Footprint::of(smallest, budget.board);
    let mut causes = Vec::new();
    if let Some(most) = budget.flash.filter(|&most| most < footprint.flash()) {
        causes.push(format!(
            "{} bytes of flash, but --flash is {most}: {} for the code, {} for the members, and {} \
             for the guard, the features and the names",
            footprint.flash(),
            footprint.code,
            member_bytes,
            footprint.model - member_bytes,
        ));
    }
    if let Some(most) = budget.ram.filter(|&most| most < footprint.ram()) {
        causes.push(format!(
            "{} bytes of RAM, but --ram is {most}: {} for the input's samples, {} for the other \
             scratch memory, and {} for the stack",
            footprint.ram(),
            samples,
            footprint.scratch - samples,
            footprint.stack,
        ));
    }
    Ok(format!(
        "no ensemble fits on a {}. The smallest, of {}, takes {}. Allow more, --ignore channels, or \
         lower --window, --size, --hidden or the filters of --layers",
        budget.board.core(),
        count(smallest.members(), "member"),
        causes.join("; and ")
    ))
}
