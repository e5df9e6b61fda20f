//! The command line. It only parses and prints.

mod align;
mod eval;
mod report;
mod run;
mod tables;
mod train;
mod untrained;

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    path::PathBuf,
    thread,
};

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};
use gestalt3d_datasets::{Dataset, Search};
use gestalt3d_networks::{Device, DeviceChoice, tune_process};

use self::{align::Align, eval::Eval, report::Report, run::Run, tables::Tables, train::Train};
use crate::{
    catalog::cell::parse_dataset,
    report::{export::main_tables, page::write_page},
    results::{project::Project, store::Results},
    training::context::Context,
};

const EXAMPLES: &str = "\
Examples:
  experiments                                          the papers' tables and ours, in brief
  experiments tables robustness                        any table in full
  experiments run modelnet10/orion --profile quick     train and score one cell
  experiments run modelnet10/orion --set gamma=0.3 --set split=validation --variant gamma30
  experiments run orion-2 --shard 1/4                  a quarter of a table's runs
  experiments train my-shapes --method learned -o mine.safetensors
  experiments eval modelnet10/learned modelnet10 --rotate so3";

/// Trains and scores the networks of the ORION and L-ESF + L-SHOT papers. Without a command, prints
/// the papers' tables beside our results.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// A folder that holds datasets, searched before datasets/
    #[arg(long, global = true, env = "GESTALT3D_DATA", value_name = "PATH")]
    data: Option<PathBuf>,
    /// Download missing archives from this address instead of their official ones
    #[arg(long, global = true, env = "GESTALT3D_MIRROR", value_name = "URL")]
    mirror: Option<String>,
    /// Where the networks compute
    #[arg(long, global = true, value_enum, default_value = "auto")]
    device: DeviceName,
    /// CPU threads [default: every core]. Use 1 while anything else is running
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Train and score cells of the tables. A run that was stopped carries on
    Run(Run),
    /// Score a trained model, and print each object's prediction
    Eval(Eval),
    /// Train a network on your own folder of shapes
    Train(Train),
    /// Find each object's heading and each class's orientation count, without supervision
    Align(Align),
    /// Find a dataset or download it, and print where it is. Exits with 3 if it cannot be had
    Fetch {
        #[arg(value_parser = parse_dataset)]
        dataset: Dataset,
    },
    /// Print some or all of the tables, as text, Markdown, CSV or LaTeX
    Tables(Tables),
    /// Write all the results as one self-contained web page
    Report(Report),
    /// Rewrite docs/results.md and its figures from the recorded result files
    Docs,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Auto,
    Cpu,
    Cuda,
}

impl Cli {
    /// Carries out the command.
    pub fn execute(self) -> Result<()> {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = self.threads.map_or(cores, usize::from);
        tune_process(threads);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .use_current_thread()
            .build_global()?;

        let project = Project::find()?;
        let search = Search {
            data: self.data,
            home: project.datasets(),
            mirror: self.mirror,
        };
        let computes = matches!(
            self.command,
            Some(Command::Run(_) | Command::Eval(_) | Command::Train(_))
        );
        let device = match self.device {
            DeviceName::Cuda => Device::find(DeviceChoice::Cuda)?,
            DeviceName::Auto if computes => {
                Device::find(DeviceChoice::Cuda).unwrap_or_else(|why| {
                    eprintln!("note: using the CPU, because {why}");
                    Device::CPU
                })
            }
            DeviceName::Auto | DeviceName::Cpu => Device::CPU,
        };
        let context = Context {
            project,
            search,
            device,
        };

        let out = &mut io::stdout();
        match self.command {
            None => write!(out, "{}", main_tables(&Results::read(&context.project)?))?,
            Some(Command::Run(run)) => run.execute(&context, out)?,
            Some(Command::Eval(eval)) => eval.execute(&context, out)?,
            Some(Command::Train(train)) => train.execute(&context, out)?,
            Some(Command::Tables(tables)) => tables.execute(&context.project, out)?,
            Some(Command::Report(report)) => report.execute(&context, out)?,
            Some(Command::Align(align)) => align.execute(&context, out)?,
            Some(Command::Docs) => write_page(&context.project)?,
            Some(Command::Fetch { dataset }) => match context.search.find(dataset)?.path() {
                Some(path) => writeln!(out, "{}", path.display())?,
                None => writeln!(out, "{} needs no files", dataset.name())?,
            },
        }
        Ok(())
    }
}
