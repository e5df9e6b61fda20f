//! `docs/results.md`, generated from the recorded result files.

use std::{cmp::Reverse, fmt::Write};

use anyhow::Result;

use super::{cells, fills, grid, label, papers::TABLES, scored_on, secondary};
use crate::{
    project::{Project, write_atomically},
    record::Record,
};

const INTRODUCTION: &str = "\
# Results

`cargo run -p experiments -- docs` writes this page from the files in [results/](results). Scores are
in percent, for the last checkpoint of one seed. The interval is Wilson's at 95%, for the number of
objects scored. [methods.md](methods.md) defines the scores and says where we depart from the papers.
";

/// A wider confusion matrix cannot be read on a page.
const MAX_MATRIX_CLASSES: usize = 16;

/// Rewrites `docs/results.md`.
pub fn write_page(project: &Project) -> Result<()> {
    let text = page(project)?;
    write_atomically(&project.results().with_extension("md"), |file| {
        file.write_all(text.as_bytes())
    })
}

/// What `docs/results.md` should hold.
pub fn page(project: &Project) -> Result<String> {
    let records = Record::read_all(&project.results())?;
    let mut text = String::from(INTRODUCTION);
    for table in TABLES {
        let rows = cells(table).map(|(cell, paper)| {
            let mut row = vec![cell.to_string(), paper];
            row.extend(match records.iter().find(|record| fills(record, cell)) {
                Some(record) => scores(record),
                None => [
                    "not run".into(),
                    String::new(),
                    format!("no run of `{cell}` is recorded"),
                ],
            });
            row
        });
        let rows = grid(
            &["Method", "Paper", "Ours", "Interval", "Other scores"],
            rows,
        );
        writeln!(text, "\n## {}\n\n{rows}", table.title)?;
    }
    let header = [
        "Run",
        "Parameters",
        "Samples",
        "CPU minutes",
        "Input share",
        "Peak MiB",
        "Hardware",
    ];
    writeln!(
        text,
        "\n## Cost of training\n\n{}",
        grid(&header, records.iter().map(cost))
    )?;
    for record in &records {
        write!(text, "\n{}", details(record))?;
    }
    Ok(text)
}

fn scores(record: &Record) -> [String; 3] {
    let (low, high) = wilson(record.value / 100.0, record.data.scored as f64);
    let interval = format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high);
    [
        format!("{:.1}", record.value),
        interval,
        secondary(&record.secondary),
    ]
}

fn wilson(share: f64, count: f64) -> (f64, f64) {
    let z2 = 1.96 * 1.96 / count;
    let half = (z2 * share * (1.0 - share) + z2 * z2 / 4.0).sqrt();
    (
        (share + z2 / 2.0 - half) / (1.0 + z2),
        (share + z2 / 2.0 + half) / (1.0 + z2),
    )
}

fn cost(record: &Record) -> Vec<String> {
    let hardware = &record.hardware;
    let precision = format!("{:?}", hardware.precision).to_lowercase();
    vec![
        format!("`{}/{}`", record.dataset, record.stem()),
        record.parameters.to_string(),
        record.samples.to_string(),
        format!("{:.1}", record.cpu_minutes),
        format!("{:.1}%", record.input_share),
        hardware
            .peak_memory_mib
            .map_or(String::new(), |peak| peak.to_string()),
        format!(
            "{}, {}, {precision}, threads: {}",
            hardware.cpu, hardware.device, hardware.threads
        ),
    ]
}

fn details(record: &Record) -> String {
    // A class's name is a folder's, and may hold anything.
    let escape = |c: char| {
        if c.is_alphanumeric() || c == '_' {
            c.into()
        } else {
            format!("&#{};", c as u32)
        }
    };
    let classes: Vec<String> = record
        .classes
        .iter()
        .map(|name| name.chars().map(escape).collect())
        .collect();
    let outcome = match classes.len() {
        ..=MAX_MATRIX_CLASSES => matrix(&classes, &record.confusion),
        _ => commonest_mistakes(&classes, &record.confusion),
    };
    format!(
        "## Confusion: `{}`\n\nThe `{}` profile, on {} of `{}`: {}.\n\n{outcome}\n",
        label(record),
        record.profile.name(),
        scored_on(record),
        record.data.copy,
        record.metric,
    )
}

fn matrix(classes: &[String], confusion: &[Vec<u64>]) -> String {
    let rows = classes.iter().zip(confusion).map(|(class, counts)| {
        let counts = counts.iter().map(|&count| {
            if count == 0 {
                String::new()
            } else {
                count.to_string()
            }
        });
        [class.clone()].into_iter().chain(counts).collect()
    });
    let header = Vec::from_iter(
        ["True / predicted"]
            .into_iter()
            .chain(classes.iter().map(String::as_str)),
    );
    grid(&header, rows)
}

fn commonest_mistakes(classes: &[String], confusion: &[Vec<u64>]) -> String {
    let mut mistakes = Vec::new();
    for (class, counts) in classes.iter().zip(confusion) {
        let wrong = classes
            .iter()
            .zip(counts)
            .filter(|(predicted, _)| *predicted != class);
        mistakes.extend(wrong.map(|(predicted, &count)| (count, class, predicted)));
    }
    mistakes.sort_by_key(|&(count, ..)| Reverse(count));
    let rows = mistakes.iter().take(10).map(|&(count, class, predicted)| {
        vec![class.clone(), predicted.clone(), count.to_string()]
    });
    grid(
        &["True class", "Taken for", "Count, for the ten highest"],
        rows,
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn wilson_s_interval_matches_a_case_worked_by_hand() {
        // 50 of 100: 0.5 ± 1.96 √(0.0025 + 0.000096) / 1.038416
        let (low, high) = super::wilson(0.5, 100.0);
        assert!((low - 0.4038).abs() < 1e-4 && (high - 0.5962).abs() < 1e-4);
    }
}
