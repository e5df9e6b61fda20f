//! `experiments run`: which runs this process takes, and where their results go.

use std::{
    fs,
    io::Write,
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use gestalt3d_models::Model;

use crate::{
    cli::Context,
    kitti,
    lock::{self, Held},
    plan::{Choices, Plan, Target},
    project::{KEPT_WEIGHTS, write_atomically},
    record::Record,
    settings::UsageError,
    tables,
    trials::Runner,
};

/// The arguments of `experiments run`.
#[derive(clap::Args)]
pub struct Run {
    /// Tables, such as orion-1, or runs: DATASET/METHOD or DATASET/METHOD.STUDY
    #[arg(required = true, value_name = "TABLE|RUN", value_parser = Target::parse_all)]
    targets: Vec<Vec<Target>>,
    #[command(flatten)]
    choices: Choices,
    /// Deal the runs out to N processes, and take the share of the I-th, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = parse_shard)]
    shard: (usize, usize),
    /// Replace the recorded result in docs/results
    #[arg(long)]
    record: bool,
    /// Train nothing: score the committed weights again, and keep the recorded training's history
    #[arg(long, conflicts_with_all = ["changes", "variant", "seeds", "profile"])]
    rescore: bool,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    checkpoint_every: u64,
}

impl Run {
    /// Takes this shard's runs in turn. Mistakes in the settings of any are reported before the
    /// first starts. Of several runs, one that fails or that another process holds is passed over.
    pub fn execute(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let plans = self.plans()?;
        let (index, shards) = self.shard;
        let mut failed = Vec::new();
        for plan in plans.iter().skip(index - 1).step_by(shards) {
            // libtorch reports faults such as a full GPU by a panic.
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.run(context, plan)));
            let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("stopped by the fault above")));
            match outcome.with_context(|| plan.name()) {
                Ok(record) => writeln!(out, "{}", tables::summary(&record))?,
                Err(error) if plans.len() == 1 => return Err(error),
                Err(error) if error.is::<Held>() => eprintln!("skipping {error:#}"),
                Err(error) => {
                    eprintln!("error: {error:#}");
                    failed.push(plan.name());
                }
            }
        }
        ensure!(
            failed.is_empty(),
            "these runs failed: {}",
            failed.join(", ")
        );
        Ok(())
    }

    /// Every run that was named, once.
    fn plans(&self) -> Result<Vec<Plan>> {
        let choices = &self.choices;
        if self.record && !choices.changes.is_empty() && choices.variant.is_none() {
            let problem =
                "--record with --set needs --variant NAME: a table's cell holds its profile";
            bail!(UsageError(problem.into()));
        }
        let mut plans = Vec::new();
        for &target in self.targets.iter().flatten() {
            let plan = Plan::new(target, choices)?;
            if self.rescore && !is_kept(&trained_by(&plan)) {
                let kept = KEPT_WEIGHTS.map(|(run, _)| run).join(", ");
                bail!(UsageError(format!(
                    "--rescore needs committed weights: {kept}"
                )));
            }
            if !plans.contains(&plan) {
                plans.push(plan);
            }
        }
        Ok(plans)
    }

    fn run(&self, context: &Context, plan: &Plan) -> Result<Record> {
        let project = &context.project;
        let (name, folder) = (plan.name(), plan.folder(project));
        let recorded = project.results().join(format!("{name}.json"));
        let runner = Runner {
            context,
            interval: Duration::from_secs(self.checkpoint_every),
        };
        let _lock = lock::claim(&folder)?;
        let (model, record) = if self.rescore {
            let model = Model::load(&project.weights(&trained_by(plan)))?;
            runner.rescore(plan, model, Record::read(&recorded)?)?
        } else {
            runner.run(plan)?
        };
        if self.record {
            record.write(&recorded)?;
            if is_kept(&name) {
                let path = project.weights(&name);
                path.parent().map(fs::create_dir_all).transpose()?;
                model.save(&path)?;
            }
            if name == "kitti/orion" {
                let picture = fs::read(folder.join(kitti::PICTURE))?;
                write_atomically(&project.scans(), |file| file.write_all(&picture))?;
            }
            tables::write_page(project)?;
        }
        Ok(record)
    }
}

fn is_kept(name: &str) -> bool {
    KEPT_WEIGHTS.iter().any(|(run, _)| *run == name)
}

/// The run whose network `plan` scores. Two of KITTI's rows use the detector's in other ways.
fn trained_by(plan: &Plan) -> String {
    match plan.name().as_str() {
        "kitti/orion.plain" | "kitti/orion.search" => "kitti/orion".into(),
        own => own.into(),
    }
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/');
    let numbers = numbers.and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
    let valid = numbers.filter(|(index, shards)| (1..=*shards).contains(index));
    valid.ok_or("expected I/N with I from 1 to N, such as 2/4")
}
