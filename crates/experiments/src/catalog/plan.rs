//! A run with the user's choices, and so with every setting decided.

use anyhow::{Context, Result};
use gestalt3d_datasets::Dataset;
use gestalt3d_models::{Design, Provenance};

use super::{
    cell::Cell,
    change::Change,
    profile::Profile,
    run::{Bundle, Length, Run, Weights},
    settings::{HeldOut, Settings},
};

/// What the user adds to a [`Run`].
#[derive(Clone, clap::Args)]
pub struct Choices {
    /// The budget
    #[arg(long, value_enum, default_value = "cpu")]
    pub profile: Profile,
    /// Change a setting. An unknown key lists the known ones
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub changes: Vec<String>,
    /// Keep this run apart from the cell's main one
    #[arg(long, value_name = "NAME", value_parser = parse_variant)]
    pub variant: Option<String>,
    /// Train this many seeds, counting up from `seed` [default: the run's own number, 1 or 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100))]
    pub seeds: Option<u64>,
}

/// One run, ready to start.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The named run, or the cell's main one. Under the user's own name, it has no kept weights.
    pub run: Run,
    /// The study's name, the user's, or both.
    pub variant: Option<String>,
    /// The budget.
    pub profile: Profile,
    /// The study's changes to the profile, then the user's.
    pub changes: Vec<String>,
    /// The profile with those changes.
    pub settings: Settings,
    /// How many seeds are trained.
    pub seeds: u64,
    /// The run whose final weights this one starts from.
    pub start: Option<Box<Plan>>,
}

impl Plan {
    /// Refuses changes that the method does not have or that are out of range.
    pub fn new(mut run: Run, choices: &Choices) -> Result<Self> {
        let (cell, profile) = (run.cell, choices.profile);
        let mut base = cell.settings(profile)?;
        // Only these courses have samples with cues.
        if let (Design::Graph(net), Some(Bundle::Everyday | Bundle::Furniture)) =
            (&mut base.design, run.bundle)
        {
            net.cues = true;
        }
        let is_study = run.length == Length::Study;
        let mut changes = run.changes.concat();
        if is_study {
            let samples = base.training.samples.min(profile.study_samples());
            changes.splice(
                ..0,
                [Change::Split(HeldOut::Validation), Change::Samples(samples)],
            );
        } else if profile == Profile::Quick {
            changes.retain(|change| !matches!(change, Change::Samples(_)));
        }
        let changes = changes.iter().map(Change::to_string);
        let changes = Vec::from_iter(changes.chain(choices.changes.iter().cloned()));

        if choices.variant.is_some() {
            run.weights = Weights::None;
        }
        let names = Vec::from_iter(
            [run.study, choices.variant.as_deref()]
                .into_iter()
                .flatten(),
        );
        let start = run.start.map(|start| {
            let here = Cell {
                dataset: cell.dataset,
                ..start.cell
            };
            Self::new(start.moved_to(here), choices).map(Box::new)
        });
        let seeds = match cell.dataset.folds() {
            _ if profile == Profile::Quick || is_study => 1,
            Some(_) => run.seeds.max(3),
            None => run.seeds,
        };
        Ok(Self {
            run,
            variant: (!names.is_empty()).then(|| names.join(".")),
            profile,
            settings: base.with(&changes).context(cell)?,
            changes,
            seeds: choices.seeds.unwrap_or(seeds),
            start: start.transpose()?,
        })
    }

    /// What it trains on and is scored on.
    pub fn dataset(&self) -> Dataset {
        self.run.cell.dataset
    }

    /// `dataset/method[.variant]`: the name of its recorded result.
    pub fn name(&self) -> String {
        match &self.variant {
            Some(variant) => format!("{}.{variant}", self.run.cell),
            None => self.run.cell.to_string(),
        }
    }

    /// Where its model comes from, as yet without a score.
    pub fn provenance(&self) -> Provenance {
        let mut provenance = Provenance::default();
        provenance.method = self.run.cell.method.to_string();
        provenance.dataset = self.dataset().name().into();
        provenance.terms = self.dataset().terms().into();
        provenance
    }
}

fn parse_variant(name: &str) -> Result<String, String> {
    let plain = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if !plain || !(1..=64).contains(&name.len()) {
        return Err("a variant's name is 1 to 64 letters, digits, '-', '_' or '.'".into());
    }
    Ok(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::named;

    #[test]
    fn the_authors_network_differs_from_the_paper_profile_only_in_its_length() {
        let choices = Choices {
            profile: Profile::Cpu,
            changes: Vec::new(),
            variant: None,
            seeds: None,
        };
        let run = named::M10_AUTHORS;
        let ours = Plan::new(*run, &choices).unwrap().settings;
        let mut theirs = run.cell.settings(Profile::Paper).unwrap();
        theirs.training.samples = ours.training.samples;
        assert_eq!(ours, theirs);
    }

    #[test]
    fn every_named_run_has_valid_settings_in_every_profile() {
        for profile in [Profile::Quick, Profile::Cpu, Profile::Paper] {
            let choices = Choices {
                profile,
                changes: Vec::new(),
                variant: None,
                seeds: None,
            };
            for &&run in named::NAMED {
                let name = run.to_string();
                assert_eq!(named::parse(&name), Ok(run), "{name} is named twice");
                assert_eq!(Plan::new(run, &choices).unwrap().name(), name);
            }
        }
    }
}
