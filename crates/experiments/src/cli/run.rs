//! `experiments run`: which runs this process takes, and where their results go.

use std::{
    io::Write,
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use crate::{
    catalog::{
        self,
        named::{self, NAMED},
        plan::{Choices, Plan},
        run::Weights,
        tables,
        untrained::{self, UNTRAINED, UntrainedRun},
        usage::UsageError,
    },
    report::{page::write_page, words::summary},
    results::{project::Project, record::Record},
    tasks::{course, recording},
    training::{
        context::Context,
        lock::{self, Held},
        runner::Runner,
    },
};

/// The arguments of `experiments run`.
#[derive(clap::Args)]
pub struct Run {
    /// Tables, such as orion-1, or runs: DATASET/METHOD or DATASET/METHOD.STUDY
    #[arg(required = true, value_name = "TABLE|RUN", value_parser = parse_target)]
    targets: Vec<Target>,
    #[command(flatten)]
    choices: Choices,
    /// Deal the runs out to N processes, and take the share of the I-th, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = parse_shard)]
    shard: (usize, usize),
    /// Replace the recorded result in docs/results, and any weights committed with it
    #[arg(long)]
    record: bool,
    /// Train nothing: score the committed weights again, and keep the recorded training's history
    #[arg(long, conflicts_with_all = ["changes", "variant", "seeds", "profile"])]
    rescore: bool,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    checkpoint_every: u64,
}

/// The runs that one name stands for.
#[derive(Clone)]
struct Target {
    trained: Vec<catalog::run::Run>,
    untrained: Vec<UntrainedRun>,
}

impl Run {
    /// Takes this shard's runs in turn. Mistakes in the settings of any are reported before the
    /// first starts. Of several runs, one that fails or that another process holds is passed over.
    pub fn execute(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let plans = self.plans(&context.project)?;
        let (index, shards) = self.shard;
        for run in self
            .untrained_runs()?
            .iter()
            .skip(index - 1)
            .step_by(shards)
        {
            super::untrained::execute(context, run, self.record, out)?;
        }
        let mut failed = Vec::new();
        for plan in plans.iter().skip(index - 1).step_by(shards) {
            // libtorch reports faults such as a full GPU by a panic.
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.run(context, plan)));
            let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("stopped by the fault above")));
            match outcome.with_context(|| plan.name()) {
                Ok(record) => writeln!(out, "{}", summary(&record))?,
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

    /// The runs that score `locate` and `segment`, which take no option about training.
    fn untrained_runs(&self) -> Result<Vec<UntrainedRun>> {
        let is_named = |run: &UntrainedRun| {
            self.targets
                .iter()
                .any(|target| target.untrained.contains(run))
        };
        let runs = Vec::from_iter(UNTRAINED.into_iter().filter(is_named));
        let Choices {
            changes,
            variant,
            seeds,
            ..
        } = &self.choices;
        if let Some(run) = runs.first()
            && (self.rescore || !changes.is_empty() || variant.is_some() || seeds.is_some())
        {
            bail!(UsageError(format!(
                "{run} trains nothing, so it takes no --set, --variant, --seeds or --rescore"
            )));
        }
        Ok(runs)
    }

    /// Every run that was named, once.
    fn plans(&self, project: &Project) -> Result<Vec<Plan>> {
        let mut plans = Vec::new();
        for &run in self.targets.iter().flat_map(|target| &target.trained) {
            let plan = Plan::new(run, &self.choices)?;
            if self.rescore && run.weights == Weights::None {
                let kept = NAMED.iter().filter(|run| run.weights != Weights::None);
                let kept = Vec::from_iter(kept.map(ToString::to_string)).join(", ");
                bail!(UsageError(format!(
                    "--rescore needs committed weights: {kept}"
                )));
            }
            if self.record && self.rescore {
                recording::check_rescored(project, &plan)?;
            } else if self.record {
                recording::check(project, &plan, &self.choices)?;
            }
            if !plans.contains(&plan) {
                plans.push(plan);
            }
        }
        Ok(plans)
    }

    fn run(&self, context: &Context, plan: &Plan) -> Result<Record> {
        let _lock = lock::claim(&context.project.folder(plan))?;
        let (model, record) = if self.rescore {
            course::rescore(context, plan)?
        } else {
            let interval = Duration::from_secs(self.checkpoint_every);
            course::run(&Runner { context, interval }, plan)?
        };
        if self.record {
            recording::keep(&context.project, plan, &model, &record)?;
            write_page(&context.project)?;
        }
        Ok(record)
    }
}

fn parse_target(name: &str) -> Result<Target, String> {
    let untrained = untrained::named(name);
    let trained = if untrained.is_empty() {
        parse_runs(name)?
    } else {
        Vec::new()
    };
    Ok(Target { trained, untrained })
}

/// The trained runs that a table's name or a run's stands for.
fn parse_runs(name: &str) -> Result<Vec<catalog::run::Run>, String> {
    match tables::named(name) {
        Some(table) => Ok(table.runs().into_iter().copied().collect()),
        None if name.contains('/') => Ok(vec![named::parse(name)?]),
        None => Err(format!(
            "expected DATASET/METHOD, such as modelnet10/orion, or a table: {}",
            tables::names().join(", ")
        )),
    }
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/');
    let numbers = numbers.and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
    let valid = numbers.filter(|(index, shards)| (1..=*shards).contains(index));
    valid.ok_or("expected I/N with I from 1 to N, such as 2/4")
}
