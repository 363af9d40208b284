//! The settings of the ensembles behind Figure 2 and Table 2.

use super::PaperNetwork;
use super::datasets::ImageSet;
use serde::Serialize;

/// The settings that decide the ensembles' results, besides the seed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct EnsembleStudy {
    /// The data set that the members learn from.
    pub data: ImageSet,
    pub network: PaperNetwork,
    pub members: usize,
    /// Passes over the data.
    pub epochs: usize,
    /// Images in a step.
    pub batch: usize,
    /// The side that images are scaled to, if they are.
    pub size: Option<usize>,
    /// The most images that are taken from the training split.
    pub training_images: Option<usize>,
    /// The most images that are taken from each test split.
    pub test_images: usize,
}

impl EnsembleStudy {
    /// The paper's settings, or `quick` ones that only show that everything works.
    pub fn new(data: ImageSet, network: Option<PaperNetwork>, quick: bool) -> Self {
        let network = network.unwrap_or(if data == ImageSet::Food101 {
            PaperNetwork::Resnet18
        } else {
            PaperNetwork::Cnn
        });
        let (members, epochs, batch, size, training_images, test_images) = match (network, quick) {
            (PaperNetwork::Resnet18, false) => (5, 5, 256, Some(224), None, 10_000),
            (PaperNetwork::Resnet18, true) => (2, 2, 16, Some(64), Some(160), 100),
            (PaperNetwork::Mlp | PaperNetwork::Cnn, false) => (5, 20, 64, None, None, 10_000),
            (PaperNetwork::Mlp | PaperNetwork::Cnn, true) => (5, 1, 64, None, Some(3000), 1000),
        };
        Self {
            data,
            network,
            members,
            epochs,
            batch,
            size: size.or((data == ImageSet::Food101).then_some(32)),
            training_images,
            test_images,
        }
    }
}
