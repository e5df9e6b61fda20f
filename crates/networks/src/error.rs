/// What can stop training or scoring.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// CUDA was asked for and cannot be used.
    #[error("CUDA is not available: {0}")]
    NoCuda(String),
    /// The loss became NaN or infinite.
    #[error("the loss at step {step} is {loss}: training diverged; try a lower `learning_rate`")]
    Diverged {
        /// The step, counted from 1.
        step: u64,
        /// The loss.
        loss: f64,
    },
    /// A training batch has one object only, or labels that do not fit it.
    #[error("invalid batch: {0}")]
    Batch(String),
    /// Settings or weights are invalid.
    #[error(transparent)]
    Model(#[from] gestalt3d_models::Error),
    /// libtorch failed.
    #[error(transparent)]
    Torch(#[from] tch::TchError),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
