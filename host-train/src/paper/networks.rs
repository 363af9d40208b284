//! The 2024 paper's networks (appendix B).

use crate::fit::nn::LayerSpec::{Convolution, Dense, MaxPool};
use crate::fit::nn::{Architecture, Kernel, TensorShape};
use serde::Serialize;

/// One of the paper's three networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PaperNetwork {
    /// Two hidden layers of 200 units.
    Mlp,
    /// 20 and 50 filters of 5×5, each pooled, then 500 units.
    Cnn,
    /// ResNet-18, pretrained on ImageNet.
    Resnet18,
}

impl PaperNetwork {
    /// The network's layers; `None` for ResNet-18, which is not a plain chain.
    pub fn architecture(self, input: TensorShape, classes: usize) -> Option<Architecture> {
        let kernel = Kernel::new(5, 1);
        let pool = MaxPool(Some(Kernel::new(2, 2)));
        let hidden = match self {
            Self::Mlp => vec![Dense(200), Dense(200)],
            Self::Cnn => vec![
                Convolution(20, kernel),
                pool,
                Convolution(50, kernel),
                pool,
                Dense(500),
            ],
            Self::Resnet18 => return None,
        };
        Some(Architecture {
            input,
            hidden,
            classes,
        })
    }
}
