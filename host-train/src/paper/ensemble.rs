//! The ensembles behind Figure 2 and Table 2: trained once, for both.

use super::runs::Run;
use super::{Net, Predictions, Runs};
use crate::nn::{self, Learner, Network, ResNet, Shape};
use crate::seed::{self, Purpose};
use crate::sets::{Images, Set, Sources, Split};
use crate::tensor_file::{self, Versioned};
use crate::train::{Curve, Lesson, Schedule, Trainer, store};
use crate::ui::Ui;
use crate::{files, job};
use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The name of their folder.
pub(super) const EXPERIMENT: &str = "ensemble";
/// The authors' code trains on this share of the training images.
const TRAINING_SHARE: f64 = 0.9;
/// This many of those, and of the others, quantise and calibrate the device's model.
const EXPORT_IMAGES: [usize; 2] = [4000, 1000];

/// All that decides what the ensembles come to, but for the seed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Study {
    /// What they learn from.
    pub data: Set,
    /// Each member.
    pub network: Net,
    /// Their number.
    pub members: usize,
    /// Passes over the data.
    pub epochs: usize,
    /// Images in a step.
    pub batch: usize,
    /// The side that images are scaled to, if they are.
    pub size: Option<usize>,
    /// The most that are taken from the training split.
    pub training_images: Option<usize>,
    /// The most that are taken from each test split.
    pub test_images: usize,
}

impl Study {
    /// The paper's settings, or `quick` ones that only show that everything works.
    pub fn new(data: Set, network: Option<Net>, quick: bool) -> Self {
        let network = network.unwrap_or(if data == Set::Food101 {
            Net::Resnet18
        } else {
            Net::Cnn
        });
        let (members, epochs, batch, size, training_images, test_images) = match (network, quick) {
            (Net::Resnet18, false) => (5, 5, 256, Some(224), None, 10_000),
            (Net::Resnet18, true) => (2, 2, 16, Some(64), Some(160), 100),
            (_, false) => (5, 20, 64, None, None, 10_000),
            (_, true) => (5, 1, 64, None, Some(3000), 1000),
        };
        Self {
            data,
            network,
            members,
            epochs,
            batch,
            size: size.or((data == Set::Food101).then_some(32)),
            training_images,
            test_images,
        }
    }
}

/// The makings of each run's ensemble.
pub struct Ensembles<'a> {
    /// The settings.
    pub study: Study,
    /// Where the images come from.
    pub sources: &'a Sources,
    /// A file of ResNet-18's weights, in place of the published one.
    pub weights: Option<PathBuf>,
    /// Where the members train.
    pub device: Device,
    /// For progress.
    pub ui: &'a Ui,
}

enum Member {
    Chain(Network),
    ResNet(Box<ResNet>),
}

impl Member {
    fn learner(&self) -> &dyn Learner {
        match self {
            Self::Chain(network) => network,
            Self::ResNet(network) => &**network,
        }
    }
}

/// One run's ensemble.
pub(super) struct Trained {
    members: Vec<Member>,
    /// The training split's images that it has learnt from, and those that it has not.
    sides: [Vec<usize>; 2],
}

/// A file of members that no device can run.
#[derive(Serialize, Deserialize)]
struct HostOnly {
    labels: Vec<String>,
}

impl Versioned for HostOnly {
    const VERSION: u32 = 1;
}

impl Ensembles<'_> {
    /// The training and the test images; and claims the folder of `runs` for them.
    pub(super) fn open(&self, runs: &Runs) -> Result<[Images; 2]> {
        let study = self.study;
        let training = self.sources.load(study.data, Split::Train, self.ui)?;
        let mut shape = training.shape;
        if let Some(side) = study.size {
            shape = Shape::new(side, side, shape.channels);
        }
        match study.network.architecture(shape, training.labels.len()) {
            Some(architecture) => drop(architecture.stages().context("change --size")?),
            None => shape.channels = 3,
        }
        let test = self.sources.load(study.data, Split::Test, self.ui)?;
        ensure!(
            training.spread(2).len() == 2,
            "one training image is too few"
        );
        let mut settings = serde_json::to_value(study)?;
        settings["images_in_splits"] = [&training, &test]
            .map(|images| images.classes.len())
            .as_slice()
            .into();
        settings["weights"] = (self.weights.as_ref())
            .and_then(|path| path.file_name()?.to_str())
            .into();
        if study.network == Net::Resnet18 && runs.selection != super::Selection::None {
            self.pretrained(training.labels.len())?;
        }
        runs.claim(EXPERIMENT, &settings)?;
        Ok([training, test].map(|images| images.shaped(shape)))
    }

    /// The ensemble of `run`, trained on as far as its checkpoints leave to do.
    pub(super) fn train(&self, run: &Run, images: &Images) -> Result<Trained> {
        let (study, device, classes) = (self.study, &self.device, images.labels.len());
        let mut chosen = images.spread(study.training_images.unwrap_or(usize::MAX));
        chosen.shuffle(&mut seed::stream(run.seed, Purpose::Split, 0));
        let unseen = chosen.split_off((TRAINING_SHARE * chosen.len() as f64) as usize);
        let lesson = Lesson {
            inputs: images,
            classes: &images.classes,
            chosen: &chosen,
        };
        let architecture = study.network.architecture(images.shape, classes);
        let pretrained = match architecture {
            Some(_) => HashMap::new(),
            None => self.pretrained(classes)?,
        };

        let schedule = Schedule::plain(study.epochs, study.batch, Curve::CosineByEpoch);
        let steps = study.members * study.epochs * schedule.batches(chosen.len());
        let bar = self.ui.bar(format!("Run {}", run.number), steps);
        let members = nn::each_member(study.members, device, |index| {
            let seed = seed::derive(run.seed, Purpose::Member, index);
            let random = &mut seed::stream(seed, Purpose::Weights, 0);
            let member = match &architecture {
                Some(architecture) => Member::Chain(Network::random(architecture, random, device)?),
                None => Member::ResNet(ResNet::new(&pretrained, classes, random, device)?.into()),
            };
            let checkpoint = run.folder.join(format!("checkpoint-{index}.safetensors"));
            Trainer::new(member.learner(), schedule, seed, device)?.finish_with_checkpoint(
                &checkpoint,
                lesson,
                &bar,
            )?;
            Ok(member)
        })?;
        Ok(Trained {
            members,
            sides: [chosen, unseen],
        })
    }

    /// ResNet-18's weights, once they have been seen to fit.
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

    /// The logits of `trained` for a sample of `images`, which are of `set`, and that sample. They
    /// are saved, and the device's measures of them are checked.
    pub(super) fn predict(
        &self,
        run: &Run,
        trained: &Trained,
        set: Set,
        images: &Images,
    ) -> Result<(Predictions, Vec<usize>)> {
        let mut sample = images.spread(usize::MAX);
        sample.shuffle(&mut seed::stream(run.seed, Purpose::Draw, 0));
        sample.truncate(self.study.test_images);
        sample.sort_unstable();
        let members = Vec::from_iter(trained.members.iter().map(Member::learner));
        let predictions = Predictions::new(&members, images, &sample, &self.device)?;
        files::write_all(&[(
            run.folder.join(format!("logits-{set}.npy")),
            predictions.npy()?,
        )])?;
        self.ui.say(format_args!(
            "Run {}: on {} images of {set}, the device's measures are within {:.1e} of the reference",
            run.number,
            sample.len(),
            predictions.check_against_reference()?
        ));
        Ok((predictions, sample))
    }
}

impl Trained {
    /// Writes the members into `folder`, and a model too if the device can run them.
    pub fn export(&self, folder: &Path, images: &Images, ui: &Ui) -> Result<()> {
        let chains = self.members.iter().map(|member| match member {
            Member::Chain(network) => Some(network.to_cpu()),
            Member::ResNet(_) => None,
        });
        let (labels, float_path) = (images.labels.clone(), folder.join(store::FILE_NAME));
        let Some(chains) = chains.collect::<Option<Result<Vec<_>>>>() else {
            let variables = store::named(
                self.members
                    .iter()
                    .map(|member| member.learner().variables()),
            );
            return files::write_all(&[(
                float_path,
                tensor_file::to_bytes(variables, HostOnly { labels })?,
            )]);
        };
        let side = |side: usize| {
            let indices = &self.sides[side];
            images.dataset(&indices[..indices.len().min(EXPORT_IMAGES[side])])
        };
        let trained = job::adopt(chains?, labels, [side(0)?, side(1)?], ui)?;
        files::write_all(&[
            (float_path, trained.float.to_bytes(&trained.model)?),
            (folder.join("model.credal"), trained.model),
        ])
    }
}
