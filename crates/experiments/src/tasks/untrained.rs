//! What the runs that train nothing share.

use anyhow::Result;
use gestalt3d_datasets::Split;
use gestalt3d_networks::Precision;

use super::{pose, scene::clutter};
use crate::{
    catalog::{
        settings::HeldOut,
        untrained::{Tool, UntrainedRun},
    },
    results::{
        machine::{Hardware, commit},
        record::{DataCopy, Record},
    },
    training::context::Context,
};

/// Scores a tool, with its defaults, on one side of a dataset.
pub fn run(context: &Context, run: &UntrainedRun) -> Result<Record> {
    let source = context.search.find(run.dataset)?;
    let hardware = Hardware {
        device: "cpu".into(),
        ..Hardware::current(context.device, Precision::F32)
    };
    let data = DataCopy::of(&source, run.dataset, 0)?;
    let mut record = Record::untrained(run.dataset, run.tool.method(), hardware, data);
    record.variant = run.variant().map(Into::into);
    record.commit = commit(&context.project.root);
    if run.split == Split::Train {
        record.split = HeldOut::Validation;
    }
    match run.tool {
        Tool::Locate => pose::measure(&source.poses(run.split)?, run.dataset, &mut record)?,
        Tool::Segment => clutter::measure(&source.clutter(run.split)?, &mut record)?,
    }
    Ok(record.of_one_trial())
}
