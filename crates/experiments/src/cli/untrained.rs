//! `experiments run` for the runs that train nothing.

use std::io::Write;

use anyhow::{Context as _, Result};

use crate::{
    catalog::untrained::{Tool, UntrainedRun},
    report::{page::write_page, tables::poses::CAVEAT, words::summary},
    results::project::RESULT,
    tasks::untrained,
    training::context::Context,
};

/// Scores one run, and keeps its result among the user's and, if asked to, in the docs.
pub fn execute(
    context: &Context,
    run: &UntrainedRun,
    is_recorded: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let (project, record) = (
        &context.project,
        untrained::run(context, run).context(*run)?,
    );
    record.write(&project.runs().join(run.to_string()).join(RESULT))?;
    if is_recorded {
        record.write(&project.results().join(format!("{run}.json")))?;
        write_page(project)?;
    }
    writeln!(out, "{}", summary(&record))?;
    if run.tool == Tool::Locate {
        writeln!(out, "  {CAVEAT}")?;
    }
    Ok(())
}
