//! The training loop.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use gestalt3d_datasets::Progress;
use gestalt3d_models::{Architecture, Arrays, Batch};
use gestalt3d_networks::{Device, Label, Loss, Trainer};

use super::{checkpoint::Checkpoint, data::objects::Objects, feed::Feed, growth::inherit};
use crate::{
    catalog::settings::Settings,
    results::{history::History, machine::Hardware},
};

/// One network to train.
pub struct Job<'a> {
    /// Its name in the progress bar.
    pub name: &'a str,
    /// The network.
    pub architecture: &'a Architecture,
    /// How it is trained.
    pub settings: &'a Settings,
    /// Weights to start from. Tensors that they lack start at random, and narrower ones are widened.
    pub start: Option<&'a Arrays>,
    /// Where its state is kept.
    pub checkpoint: &'a Checkpoint,
    /// The time between checkpoints.
    pub interval: Duration,
    /// Where it computes.
    pub device: Device,
    /// The code that it runs.
    pub commit: Option<String>,
}

impl Job<'_> {
    /// Trains to the last step, from the checkpoint if there is one, and gives the final weights.
    pub fn train(&self, objects: &Objects) -> Result<(Arrays, History)> {
        let mut feed = Feed::new(objects, self.settings)?;
        self.train_on(|step| {
            let (batch, labels) = feed.batch(step)?;
            Ok((batch, labels, std::mem::take(&mut feed.busy)))
        })
    }

    /// The same from any `feed`, which gives a step's batch and labels, and the CPU time that they took.
    pub fn train_on(
        &self,
        feed: impl FnMut(u64) -> Result<(Batch, Vec<Label>, Duration)>,
    ) -> Result<(Arrays, History)> {
        self.train_with(feed, |trainer, batch, labels| trainer.step(batch, labels))
    }

    /// The same with any kind of labels, which `learn` takes a step on.
    pub fn train_with<L>(
        &self,
        mut feed: impl FnMut(u64) -> Result<(Batch, L, Duration)>,
        learn: impl Fn(&mut Trainer, &Batch, &L) -> gestalt3d_networks::Result<Loss>,
    ) -> Result<(Arrays, History)> {
        let (mut trainer, mut history) = self.start()?;
        let steps = self.settings.training.steps();
        let progress = Progress::new(self.name.trim_end(), history.steps, steps);
        let (mut clock, mut cpu) = (Instant::now(), ProcessTime::now());

        let (mut batch, mut labels, mut busy) = feed(history.steps)?;
        for step in history.steps..steps {
            let loss = learn(&mut trainer, &batch, &labels)?;
            // A GPU works on this step while the next batch is made.
            history.input_seconds += busy.as_secs_f64();
            (batch, labels, busy) = feed(step + 1)?;
            let mean = history.note(loss.value()?, steps);
            progress.note(format!("(loss {mean:.3})"));
            progress.set(history.steps);

            if clock.elapsed() >= self.interval || history.steps == steps {
                history.seconds += clock.elapsed().as_secs_f64();
                history.cpu_seconds += cpu.elapsed().as_secs_f64();
                history.hardware = Some(Hardware::current(
                    self.device,
                    self.settings.training.precision,
                ));
                history.commit.clone_from(&self.commit);
                (clock, cpu) = (Instant::now(), ProcessTime::now());
                let state = trainer
                    .state()
                    .with_context(|| format!("diverged by step {}", step + 1))?;
                self.checkpoint.save(&history, &state)?;
            }
        }
        Ok((trainer.weights()?, history))
    }

    fn start(&self) -> Result<(Trainer, History)> {
        let (architecture, training) = (self.architecture.clone(), self.settings.training.clone());
        let Some((history, state)) = self.checkpoint.load()? else {
            let mut trainer = Trainer::new(architecture.clone(), training.clone(), self.device)?;
            if let Some(weights) = self.start {
                let mut state = trainer.state()?;
                inherit(&mut state, weights);
                trainer = Trainer::resume(architecture, training, self.device, &state, 0)?;
            }
            return Ok((trainer, History::default()));
        };
        eprintln!(
            "{}: resuming after step {} of {}",
            self.name.trim_end(),
            history.steps,
            training.steps()
        );
        Ok((
            Trainer::resume(architecture, training, self.device, &state, history.steps)?,
            history,
        ))
    }
}
