//! The ensembles behind Figure 2 and Table 2: trained once, for both.

use super::adopt::adopt;
use super::datasets::{self, ImageSet, ImageSplit, Images, Sources};
use super::resnet::ResNet;
use super::runs::ExperimentRun;
use super::{EnsembleStudy, PaperNetwork, Predictions, Runs, Selection, checkpoint};
use crate::fit::nn::{self, Learner, Network, TensorShape};
use crate::fit::train::{RateCurve, Schedule, Trainer, TrainingSet};
use crate::model::weights;
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::seed::{self, Purpose};
use crate::support::tensor_file::{self, Versioned};
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use credal_nostd::tooling::limits;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The name of the ensembles' folder within `--out`.
pub(super) const EXPERIMENT: &str = "ensemble";
/// The name of the device's model in a run's folder.
const MODEL_FILE: &str = "model.credal";
/// The authors' code trains on this share of the training images.
const TRAINING_SHARE: f64 = 0.9;
/// ResNets whose batches hold more values take gigabytes each, and so train in turn.
const MOST_VALUES_SIDE_BY_SIDE: usize = 1 << 21;
/// The most training images that quantise the device's model.
const MOST_QUANTISING: usize = 4000;
/// The most held-out images that calibrate the device's model.
const MOST_CALIBRATING: usize = 1000;

/// Everything needed to train each run's ensemble.
pub struct Ensembles<'a> {
    pub study: EnsembleStudy,
    pub sources: Sources,
    /// A file of ResNet-18's weights, in place of the published one.
    pub weights: Option<PathBuf>,
    pub device: Device,
    pub ui: &'a Ui,
}

enum MemberNetwork {
    Chain(Network),
    ResNet(Box<ResNet>),
}

impl MemberNetwork {
    fn learner(&self) -> &dyn Learner {
        match self {
            Self::Chain(network) => network,
            Self::ResNet(network) => &**network,
        }
    }
}

/// One run's trained members, and the images that they learnt from.
pub(super) struct TrainedEnsemble {
    members: Vec<MemberNetwork>,
    /// The indices of the training split's images that the members learnt from.
    learnt: Vec<usize>,
    /// The indices of the training split's images that the members have not seen.
    held_out: Vec<usize>,
}

/// The metadata of a weights file whose members no device can run.
#[derive(Serialize, Deserialize)]
struct HostOnly {
    labels: Vec<String>,
}

impl Versioned for HostOnly {
    const VERSION: u32 = 1;
}

/// The name of the file in a run's folder that holds the logits for `set`.
fn logits_file(set: ImageSet) -> String {
    format!("logits-{set}.npy")
}

impl Ensembles<'_> {
    /// Fails if the files that [`TrainedEnsemble::export`] writes may not replace those in the runs' folders.
    pub(super) fn check_export(&self, runs: &Runs) -> Result<()> {
        if self.study.network != PaperNetwork::Resnet18 {
            runs.check_output(EXPERIMENT, MODEL_FILE, OutputKind::Model)?;
        }
        runs.check_output(EXPERIMENT, weights::FILE_NAME, OutputKind::Weights)
    }

    /// Fails if the logits for the test images, or for one of the `other` sets, may not replace the
    /// files in the runs' folders.
    pub(super) fn check_logits(&self, runs: &Runs, other: &[ImageSet]) -> Result<()> {
        let mut sets = other.iter().chain([&self.study.data]);
        sets.try_for_each(|&set| {
            runs.check_output(EXPERIMENT, &logits_file(set), OutputKind::Logits)
        })
    }

    /// Loads the training and the test images, and claims the folder of `runs` for them.
    pub(super) fn open(&self, runs: &Runs) -> Result<[Images; 2]> {
        let study = self.study;
        let training = self.sources.load(study.data, ImageSplit::Train, self.ui)?;
        let mut shape = training.shape;
        if let Some(side) = study.size {
            shape = TensorShape::new(side, side, shape.channels);
        }
        match study.network.architecture(shape, training.labels.len()) {
            Some(architecture) => {
                architecture.stages().context("change --size")?;
                ensure!(
                    shape.height * shape.width <= limits::WINDOW,
                    "a device takes images of up to {} pixels; lower --size",
                    limits::WINDOW
                );
            }
            None => shape.channels = 3,
        }
        let test = self.sources.load(study.data, ImageSplit::Test, self.ui)?;
        ensure!(
            training.spread(2).len() == 2,
            "one training image is too few"
        );
        if study.network == PaperNetwork::Resnet18 && runs.selection != Selection::None {
            self.pretrained(training.labels.len())?;
        }
        let mut settings = serde_json::to_value(study)?;
        settings["checksum_of_the_images"] = (training.checksum() + &test.checksum()).into();
        let weights = (self.weights.as_ref())
            .map(|path| datasets::sha256_of(path).with_context(|| path.display().to_string()));
        settings["sha256_of_the_weights"] = weights.transpose()?.into();
        runs.claim(EXPERIMENT, &settings)?;
        Ok([training, test].map(|images| images.shaped(shape)))
    }

    /// Trains the ensemble of `run`, resuming from its checkpoints.
    pub(super) fn train(&self, run: &ExperimentRun, images: &Images) -> Result<TrainedEnsemble> {
        let study = self.study;
        let device = &self.device;
        let classes = images.labels.len();
        let mut chosen = images.spread(study.training_images.unwrap_or(usize::MAX));
        chosen.shuffle(&mut seed::stream(run.seed, Purpose::Split, 0));
        let unseen = chosen.split_off((TRAINING_SHARE * chosen.len() as f64) as usize);
        let training_set = TrainingSet {
            inputs: images,
            classes: &images.classes,
            chosen: &chosen,
        };
        let architecture = study.network.architecture(images.shape, classes);
        let pretrained = match architecture {
            Some(_) => HashMap::new(),
            None => self.pretrained(classes)?,
        };

        let schedule = Schedule::plain(study.epochs, study.batch, RateCurve::CosineByEpoch);
        let steps = study.members * study.epochs * schedule.batches(chosen.len());
        let bar = self.ui.bar(format!("Run {}", run.number), steps);
        let member = |index| {
            let seed = seed::derive(run.seed, Purpose::Member, index);
            let random = &mut seed::stream(seed, Purpose::Weights, 0);
            let member = match &architecture {
                Some(architecture) => {
                    MemberNetwork::Chain(Network::random(architecture, random, device)?)
                }
                None => {
                    MemberNetwork::ResNet(ResNet::new(&pretrained, classes, random, device)?.into())
                }
            };
            let path = run.folder.join(format!("checkpoint-{index}.safetensors"));
            let trainer = Trainer::new(member.learner(), schedule, seed, device)?;
            checkpoint::finish(trainer, &path, training_set, &bar)?;
            Ok(member)
        };
        let is_large = architecture.is_none()
            && study.batch * images.shape.values() > MOST_VALUES_SIDE_BY_SIDE;
        let members = match is_large {
            true => (0..study.members).map(member).collect(),
            false => nn::each_member(study.members, device, member),
        }?;
        Ok(TrainedEnsemble {
            members,
            learnt: chosen,
            held_out: unseen,
        })
    }

    /// Reads ResNet-18's pretrained weights, and checks that they fit the network.
    fn pretrained(&self, classes: usize) -> Result<HashMap<String, Tensor>> {
        let path =
            (self.weights.clone()).map_or_else(|| self.sources.resnet_weights(self.ui), Ok)?;
        let read = || {
            let tensors =
                candle_core::safetensors::load_buffer(&std::fs::read(&path)?, &Device::Cpu)
                    .map_err(|_| anyhow::anyhow!("it is not a whole safetensors file"))?;
            ResNet::new(
                &tensors,
                classes,
                &mut seed::stream(0, Purpose::Weights, 0),
                &Device::Cpu,
            )?;
            anyhow::Ok(tensors)
        };
        read().with_context(|| path.display().to_string())
    }

    /// The logits of `trained` for a sample of `images`, which are of `set`, and that sample. The
    /// logits are saved, and the device's measures of them are checked.
    pub(super) fn predict(
        &self,
        run: &ExperimentRun,
        trained: &TrainedEnsemble,
        set: ImageSet,
        images: &Images,
    ) -> Result<(Predictions, Vec<usize>)> {
        let mut sample = images.spread(usize::MAX);
        sample.shuffle(&mut seed::stream(run.seed, Purpose::Draw, 0));
        sample.truncate(self.study.test_images);
        sample.sort_unstable();
        let members = Vec::from_iter(trained.members.iter().map(MemberNetwork::learner));
        let predictions = Predictions::new(&members, images, &sample, &self.device)?;
        files::write_all(&[(run.folder.join(logits_file(set)), predictions.npy()?)])?;
        self.ui.say(format_args!(
            "Run {}: on {} images of {set}, the device's measures are within {:.1e} of the reference",
            run.number,
            sample.len(),
            predictions.check_against_reference()?
        ));
        Ok((predictions, sample))
    }
}

impl TrainedEnsemble {
    /// Writes the members into `folder`, and a model too if the device can run them.
    pub fn export(&self, folder: &Path, images: &Images, ui: &Ui) -> Result<()> {
        let chains = self.members.iter().map(|member| match member {
            MemberNetwork::Chain(network) => Some(network.to_cpu()),
            MemberNetwork::ResNet(_) => None,
        });
        let labels = images.labels.clone();
        let float_path = folder.join(weights::FILE_NAME);
        let Some(chains) = chains.collect::<Option<Result<Vec<_>>>>() else {
            let variables = weights::named(
                self.members
                    .iter()
                    .map(|member| member.learner().variables()),
            );
            return files::write_all(&[(
                float_path,
                tensor_file::to_bytes(variables, HostOnly { labels })?,
            )]);
        };
        let first =
            |indices: &[usize], most: usize| images.dataset(&indices[..indices.len().min(most)]);
        let training = first(&self.learnt, MOST_QUANTISING)?;
        let calibration = first(&self.held_out, MOST_CALIBRATING)?;
        let trained = adopt(chains?, labels, [training, calibration], ui)?;
        files::write_all(&[
            (float_path, trained.float.to_bytes(&trained.model)?),
            (folder.join(MODEL_FILE), trained.model),
        ])
    }
}
