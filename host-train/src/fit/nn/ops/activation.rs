//! The function that follows a layer's weighted sums.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActivationFunction {
    Identity,
    Relu,
}

impl ActivationFunction {
    /// The lowest output that the function gives.
    #[inline]
    pub fn floor(self) -> f32 {
        match self {
            Self::Identity => f32::NEG_INFINITY,
            Self::Relu => 0.0,
        }
    }

    /// The gradient of the sum behind `output`, given that of `output`.
    #[inline]
    pub fn backward(self, output: f32, gradient: f32) -> f32 {
        if output > self.floor() { gradient } else { 0.0 }
    }
}
