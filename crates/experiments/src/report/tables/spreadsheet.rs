//! The tables as CSV: a line for each figure and each point of a curve, unrounded.

use anyhow::Result;

use super::{exhibits::has_its_data, rows::remarks, sections::UNRECORDED};
use crate::{
    catalog::{
        tables::{Exhibit, Table},
        untrained::Tool,
    },
    report::{
        document::literal,
        words::{name, secondary},
    },
    results::{
        estimate::{Estimate, Seeds},
        record::Record,
        store::Results,
    },
};

const HEADER: &str = "table,part,method,run,level,paper,source,value,low,high,seed_deviation,objects,profile,remarks\n";

#[derive(Clone, Default)]
struct Line {
    table: &'static str,
    part: &'static str,
    method: String,
    run: String,
    level: Option<f64>,
    paper: Option<f64>,
    source: &'static str,
    estimate: Option<Estimate>,
    seeds: Option<Seeds>,
    objects: Option<usize>,
    profile: String,
    remarks: String,
}

impl Line {
    fn measured(&self, own: bool, record: &Record, estimate: Estimate) -> Self {
        Self {
            source: if own { "own" } else { "recorded" },
            estimate: Some(estimate),
            objects: Some(record.data.scored),
            profile: record.profile.name().into(),
            ..self.clone()
        }
    }

    fn fields(self) -> [String; 14] {
        let number = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
        [
            self.table.into(),
            self.part.into(),
            guarded(&self.method),
            guarded(&self.run),
            number(self.level),
            number(self.paper),
            self.source.into(),
            number(self.estimate.map(|e| e.value)),
            number(self.estimate.map(|e| e.low)),
            number(self.estimate.map(|e| e.high)),
            number(self.seeds.map(|seeds| seeds.deviation)),
            number(self.objects.map(|count| count as f64)),
            self.profile,
            guarded(&self.remarks),
        ]
    }

    fn not_run(&self, reason: &str) -> Self {
        let remarks = format!("{reason}: experiments run {}", self.run);
        Self {
            source: "not run",
            remarks,
            ..self.clone()
        }
    }
}

/// Writes `tables`, those of `tools` and, on request, the runs that are in no table.
pub fn write<'a>(
    tables: impl Iterator<Item = &'a Table>,
    tools: &[Tool],
    with_others: bool,
    results: &Results,
) -> Result<String> {
    let mut lines = Vec::new();
    for table in tables {
        lines.extend(rows(table, results));
        lines.extend(curves(table, results));
    }
    for &tool in tools {
        lines.extend(tool_rows(tool, results));
    }
    for (own, records) in [false, true]
        .into_iter()
        .zip(results.others())
        .filter(|_| with_others)
    {
        lines.extend(records.into_iter().map(|record| {
            let line = Line {
                method: record.stem(),
                run: name(record),
                remarks: record.changes.join(" "),
                seeds: Seeds::of(record),
                ..Line::default()
            };
            line.measured(own, record, Estimate::of(record))
        }));
    }
    let (mut writer, mut text) = (csv_core::Writer::new(), Vec::from(HEADER));
    for fields in lines.into_iter().map(Line::fields) {
        for (number, field) in (1..).zip(&fields) {
            // Room for every byte doubled, two quotes and what ends the field.
            let mut buffer = vec![0; 2 * field.len() + 4];
            let (.., length) = writer.field(field.as_bytes(), &mut buffer);
            let (_, ending) = if number < fields.len() {
                writer.delimiter(&mut buffer[length..])
            } else {
                writer.terminator(&mut buffer[length..])
            };
            text.extend(&buffer[..length + ending]);
        }
    }
    Ok(String::from_utf8(text)?)
}

fn rows(table: &Table, results: &Results) -> Vec<Line> {
    let mut lines = Vec::new();
    for (part, row) in table
        .parts
        .iter()
        .flat_map(|part| part.rows.iter().map(move |row| (part, row)))
    {
        let line = Line {
            table: table.name,
            part: part.heading,
            method: row.label(),
            run: row.run.map(ToString::to_string).unwrap_or_default(),
            paper: row.paper,
            source: "published",
            ..Line::default()
        };
        let Some(run) = row.run else {
            lines.push(line);
            continue;
        };
        if results.recorded(run).is_none() {
            lines.push(line.not_run(row.obstacle.unwrap_or(UNRECORDED)));
        }
        lines.extend(results.of(run).filter_map(|(whose, record)| {
            let estimate = Estimate::of_figure(record, row.figure)?;
            Some(Line {
                remarks: remarks(record, Some(part.also)),
                seeds: Seeds::of(record),
                ..line.measured(!whose.is_empty(), record, estimate)
            })
        }));
    }
    lines
}

fn tool_rows(tool: Tool, results: &Results) -> impl Iterator<Item = Line> {
    results.untrained(tool).map(move |(own, record)| {
        let line = Line {
            table: tool.table(),
            method: record.stem(),
            run: name(record),
            remarks: secondary(&record.secondary),
            ..Line::default()
        };
        line.measured(own, record, Estimate::of(record))
    })
}

fn curves(table: &Table, results: &Results) -> Vec<Line> {
    let mut lines = Vec::new();
    for exhibit in table.exhibits {
        let Exhibit::Curves(curve, runs) = exhibit else {
            continue;
        };
        for &run in *runs {
            let line = Line {
                table: table.name,
                part: curve.key,
                method: run.stem(),
                run: run.to_string(),
                ..Line::default()
            };
            if !results
                .recorded(run)
                .is_some_and(|record| has_its_data(exhibit, record))
            {
                lines.push(line.not_run("no curve is recorded"));
            }
            for (whose, record) in results.of(run) {
                let points = record.curves.get(curve.key).into_iter().flatten();
                lines.extend(points.map(|&(level, value)| Line {
                    level: Some(level),
                    ..line.measured(
                        !whose.is_empty(),
                        record,
                        Estimate::wilson(value, record.data.scored),
                    )
                }));
            }
        }
    }
    lines
}

/// Text that a spreadsheet will not take for a formula.
fn guarded(text: &str) -> String {
    let text = literal(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}
