//! The result files, by the name of their run.

use anyhow::Result;

use super::{project::Project, record::Record};
use crate::catalog::{run::Run, tables::TABLES, untrained::Tool};

/// The recorded results, and the user's own.
pub struct Results {
    /// Those in `docs/results/`.
    pub recorded: Vec<Record>,
    /// Those in `runs/`.
    pub own: Vec<Record>,
    /// The scores of the tools that train nothing and have tables of their own: the recorded, then the user's.
    untrained: [Vec<Record>; 2],
}

impl Results {
    /// Reads the recorded results alone.
    pub fn read_recorded(project: &Project) -> Result<Self> {
        Ok(Self::of_records(
            Record::read_all(&project.results())?,
            Vec::new(),
        ))
    }

    /// Reads both kinds.
    pub fn read(project: &Project) -> Result<Self> {
        Ok(Self::of_records(
            Record::read_all(&project.results())?,
            Record::read_all(&project.runs())?,
        ))
    }

    fn of_records(mut recorded: Vec<Record>, mut own: Vec<Record>) -> Self {
        let untrained = [&mut recorded, &mut own].map(|records| {
            records
                .extract_if(.., |record| {
                    Tool::ALL.iter().any(|tool| record.method == tool.method())
                })
                .collect()
        });
        Self {
            recorded,
            own,
            untrained,
        }
    }

    /// A tool's results, each with whether it is the user's.
    pub fn untrained(&self, tool: Tool) -> impl Iterator<Item = (bool, &Record)> {
        let all = [false, true].into_iter().zip(&self.untrained);
        let all =
            all.flat_map(|(is_own, records)| records.iter().map(move |record| (is_own, record)));
        all.filter(move |(_, record)| record.method == tool.method())
    }

    /// The recorded result of `run`.
    pub fn recorded(&self, run: &Run) -> Option<&Record> {
        self.recorded.iter().find(|record| fills(record, run))
    }

    /// The user's results for `run`, one for each profile. A study whose changes differ from the
    /// recorded one's is another study.
    pub fn own<'a>(&'a self, run: &Run) -> impl Iterator<Item = &'a Record> + use<'a> {
        let (recorded, run) = (self.recorded(run), *run);
        self.own.iter().filter(move |record| {
            fills(record, &run) && recorded.is_none_or(|known| same_study(known, record))
        })
    }

    /// Every result for `run`, the recorded one first, with the words that mark the user's.
    pub fn of<'a>(&'a self, run: &Run) -> impl Iterator<Item = (String, &'a Record)> + use<'a> {
        let recorded = self.recorded(run).map(|record| (String::new(), record));
        let own = self
            .own(run)
            .map(|record| (format!(" (yours, {})", record.profile.name()), record));
        recorded.into_iter().chain(own)
    }

    /// The results for two runs that belong together: both recorded, or the user's in one profile.
    pub fn pairs(&self, [first, second]: [&Run; 2]) -> Vec<(String, [&Record; 2])> {
        let pairs = self.of(first).filter_map(|(whose, record)| {
            let (_, other) = self.of(second).find(|other| other.0 == whose)?;
            Some((whose, [record, other]))
        });
        pairs.collect()
    }

    /// The recorded results, then the user's, that no table shows.
    pub fn others(&self) -> [Vec<&Record>; 2] {
        let runs = TABLES.iter().flat_map(|table| table.runs());
        let shown: Vec<_> = runs
            .flat_map(|run| self.recorded(run).into_iter().chain(self.own(run)))
            .collect();
        [&self.recorded, &self.own].map(|records| {
            let hidden =
                |record: &&Record| !shown.iter().any(|known| std::ptr::eq(*known, *record));
            records.iter().filter(hidden).collect()
        })
    }
}

/// Whether `record` is a result of `run` itself, and not of unnamed changes to it.
fn fills(record: &Record, run: &Run) -> bool {
    record.dataset == run.cell.dataset.name()
        && record.method == run.cell.method.name
        && record.variant.as_deref() == run.study
        && (record.variant.is_some() || record.changes.is_empty())
}

/// Whether two results have the same changes, but for the length that a profile gives a study.
fn same_study(a: &Record, b: &Record) -> bool {
    let counts = |change: &&String| a.profile == b.profile || !change.starts_with("samples=");
    a.changes
        .iter()
        .filter(counts)
        .eq(b.changes.iter().filter(counts))
}
