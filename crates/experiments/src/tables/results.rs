//! The result files, by the name of their run.

use std::collections::BTreeMap;

use anyhow::Result;

use super::papers::TABLES;
use crate::{document::literal, project::Project, record::Record, settings::HeldOut};

/// The recorded results, and the user's own.
pub struct Results {
    /// Those in `docs/results/`.
    pub recorded: Vec<Record>,
    /// Those in `runs/`.
    pub own: Vec<Record>,
}

impl Results {
    /// Reads the recorded results alone.
    pub fn read_recorded(project: &Project) -> Result<Self> {
        Ok(Self {
            recorded: Record::read_all(&project.results())?,
            own: Vec::new(),
        })
    }

    /// Reads both kinds.
    pub fn read(project: &Project) -> Result<Self> {
        Ok(Self {
            own: Record::read_all(&project.runs())?,
            ..Self::read_recorded(project)?
        })
    }

    /// The recorded result of `run`.
    pub fn recorded(&self, run: &str) -> Option<&Record> {
        self.recorded.iter().find(|record| fills(record, run))
    }

    /// The user's results for `run`, one for each profile. A study whose changes differ from the
    /// recorded one's is another study.
    pub fn own(&self, run: &str) -> impl Iterator<Item = &Record> {
        let recorded = self.recorded(run);
        self.own.iter().filter(move |record| {
            fills(record, run) && recorded.is_none_or(|known| same_study(known, record))
        })
    }

    /// Every result for `run`, the recorded one first, with the words that mark the user's.
    pub fn of(&self, run: &str) -> impl Iterator<Item = (String, &Record)> {
        let recorded = self.recorded(run).map(|record| (String::new(), record));
        let own = self
            .own(run)
            .map(|record| (format!(" (yours, {})", record.profile.name()), record));
        recorded.into_iter().chain(own)
    }

    /// The results for two runs that belong together: both recorded, or the user's in one profile.
    pub fn pairs(&self, [first, second]: [&str; 2]) -> Vec<(String, [&Record; 2])> {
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
fn fills(record: &Record, run: &str) -> bool {
    name(record) == run && (record.variant.is_some() || record.changes.is_empty())
}

/// Whether two results have the same changes, but for the length that a profile gives a study.
fn same_study(a: &Record, b: &Record) -> bool {
    let counts = |change: &&String| a.profile == b.profile || !change.starts_with("samples=");
    a.changes
        .iter()
        .filter(counts)
        .eq(b.changes.iter().filter(counts))
}

/// `dataset/method[.variant]`.
pub fn name(record: &Record) -> String {
    literal(&format!("{}/{}", record.dataset, record.stem()))
}

/// A run's name, with its changes to the profile.
pub fn label(record: &Record) -> String {
    if record.changes.is_empty() {
        name(record)
    } else {
        format!("{} ({})", name(record), literal(&record.changes.join(" ")))
    }
}

/// How many objects were scored, and which.
pub fn scored_on(record: &Record) -> String {
    let split = if record.split == HeldOut::Test {
        "test"
    } else {
        "validation"
    };
    format!("{} {split} objects", record.data.scored)
}

/// An object to which two runs give different classes.
pub struct Disagreement<'a> {
    /// Its name within its dataset.
    pub name: &'a str,
    /// The index of its true class.
    pub class: usize,
    /// The class that each run gives it.
    pub predicted: [usize; 2],
}

/// Whether a result lists its mistakes, as the oldest do not.
pub fn lists_mistakes(record: &Record) -> bool {
    !record.mistakes.is_empty() || record.secondary.get("voted") == Some(&100.0)
}

/// The objects on which two runs differ, if both list their mistakes on the same objects.
pub fn disagreements(pair: [&Record; 2]) -> Option<Vec<Disagreement<'_>>> {
    let objects = pair.map(|r| (&r.data.sha256, r.data.scored, r.split, &r.classes));
    if objects[0] != objects[1] || !pair.into_iter().all(lists_mistakes) {
        return None;
    }
    let mut objects = BTreeMap::new();
    for (side, record) in pair.into_iter().enumerate() {
        for mistake in &record.mistakes {
            let object = objects.entry(&mistake.name).or_insert(Disagreement {
                name: &mistake.name,
                class: mistake.class,
                predicted: [mistake.class; 2],
            });
            object.predicted[side] = mistake.predicted;
        }
    }
    let objects = objects.into_values();
    Some(
        objects
            .filter(|o| o.predicted[0] != o.predicted[1])
            .collect(),
    )
}
