//! What stands under a table's rows: curves, filters, and where two networks disagree.

use anyhow::Result;

use super::{
    results::{Results, disagreements},
    table::{Curve, Exhibit, Table, stem},
};
use crate::{
    document::{Block, Figure, Line, Sheet, literal},
    plots::{self, Lines, Series},
    record::Record,
};

impl Exhibit {
    /// The name of its figure in `table`, if it is one.
    pub fn figure(&self, table: &Table) -> Option<String> {
        match self {
            Self::Curves(curve, _) | Self::Precision(curve, _) => {
                Some(format!("{}-{}", table.name, curve.key))
            }
            Self::Filters(_) => Some(format!("{}-filters", table.name)),
            Self::Disagreements(_) | Self::Scores(..) => None,
        }
    }

    /// Whether `record`, a result of one of its runs, has what it shows.
    pub fn finds_its_data_in(&self, record: &Record) -> bool {
        match self {
            Self::Curves(curve, _) | Self::Precision(curve, _) => {
                record.curves.contains_key(curve.key)
            }
            Self::Scores(_, _, keys) => keys.iter().any(|&key| record.secondary.contains_key(key)),
            Self::Filters(_) => record.filters.is_some(),
            Self::Disagreements(_) => super::results::lists_mistakes(record),
        }
    }

    /// As much of it as the results allow.
    pub fn blocks(&self, table: &Table, results: &Results) -> Result<Vec<Block>> {
        let name = self.figure(table).unwrap_or_default();
        let mut blocks = Vec::new();
        match self {
            Self::Curves(curve, runs) => {
                blocks.extend(curves(name, "Accuracy", curve, runs, results)?)
            }
            Self::Precision(curve, runs) => {
                blocks.extend(curves(name, "Precision", curve, runs, results)?)
            }
            Self::Scores(about, run, keys) => {
                for (whose, record) in results
                    .of(run)
                    .filter(|(_, record)| self.finds_its_data_in(record))
                {
                    let mut scores = record.secondary.clone();
                    scores.retain(|key, _| keys.contains(&key.as_str()));
                    blocks.push(Block::Paragraph(format!(
                        "{about}{whose}: {}.",
                        super::secondary(&scores)
                    )));
                }
            }
            Self::Filters(run) => {
                for (whose, record) in results.of(run) {
                    if let Some(shares) = &record.filters {
                        let title = format!(
                            "Leading filters for {}, by rotation{whose}",
                            literal(&shares.class)
                        );
                        let svg = plots::filter_shares(&title, shares)?;
                        let name = name.clone();
                        blocks.push(Block::Figure(Figure {
                            name,
                            title,
                            svg,
                            numbers: None,
                        }));
                    }
                }
            }
            Self::Disagreements(runs) => {
                for (whose, pair) in results.pairs(*runs) {
                    blocks.extend(disagreement(&whose, pair));
                }
            }
        }
        Ok(blocks)
    }
}

fn disagreement(whose: &str, pair: [&Record; 2]) -> Option<Block> {
    let objects = disagreements(pair)?;
    let right = [0, 1].map(|side| {
        objects
            .iter()
            .filter(|o| o.predicted[side] == o.class)
            .count()
    });
    let [first, second] = pair.map(Record::stem);
    Some(Block::Paragraph(format!(
        "`{first}` and `{second}`{whose} disagree on {} of {} objects. The first is right on {} of them, the \
         second on {}, and neither on {}.",
        objects.len(),
        pair[0].data.scored,
        right[0],
        right[1],
        objects.len() - right[0] - right[1],
    )))
}

fn curves(
    name: String,
    score: &str,
    curve: &Curve,
    runs: &[&str],
    results: &Results,
) -> Result<Option<Block>> {
    let mut series = Vec::new();
    for (colour, run) in runs.iter().enumerate() {
        for (whose, record) in results.of(run) {
            series.extend(record.curves.get(curve.key).map(|points| Series {
                name: format!("{}{whose}", stem(run)),
                colour,
                dashed: !whose.is_empty(),
                points: points.clone(),
            }));
        }
    }
    if series.is_empty() {
        return Ok(None);
    }
    let title = format!("{score} against {}", curve.key.replace('_', " "));
    let plot = Lines {
        title: &title,
        axes: [curve.axis, &format!("{score} (%)")],
        doubling: curve.doubling,
        series: &series,
    };
    let (svg, numbers) = (plot.svg()?, Some(numbers(curve, &series)));
    Ok(Some(Block::Figure(Figure {
        name,
        title,
        svg,
        numbers,
    })))
}

/// A line for each series, and a column for each of up to ten levels.
fn numbers(curve: &Curve, series: &[Series]) -> Sheet {
    let mut levels: Vec<_> = series
        .iter()
        .flat_map(|s| &s.points)
        .map(|point| point.0)
        .collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let gap = levels.len().div_ceil(10).max(1);
    let levels = Vec::from_iter(levels.into_iter().skip(gap - 1).step_by(gap));
    let header = [curve.axis.to_owned()]
        .into_iter()
        .chain(levels.iter().map(f64::to_string));
    let lines = series.iter().map(|series| {
        let cells = levels.iter().map(|&level| {
            let point = series.points.iter().find(|point| point.0 == level);
            point.map_or(String::new(), |(_, value)| format!("{value:.1}"))
        });
        Line::Cells([series.name.clone()].into_iter().chain(cells).collect())
    });
    Sheet::new(&Vec::from_iter(header), lines)
}
