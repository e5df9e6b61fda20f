//! A table, its notes and its verdicts as a document.

use anyhow::Result;

use super::{
    claims::{Verdict, judge},
    estimate::{Estimate, signed},
    is_short,
    papers::{COPIES, TABLES},
    results::{Results, label, name, scored_on},
    table::{Part, Row, Table},
};
use crate::{
    document::{Block, Line, Sheet, literal},
    profile::Profile,
    record::Record,
};

/// How to read the figures.
pub fn legend() -> Block {
    Block::Paragraph(
        "Scores are accuracies in percent unless a table says otherwise, each from a run's last checkpoint. \
         Brackets hold a 95% interval, and ± a standard deviation over seeds. A claim is not confirmed where \
         the results lean its way by less than their interval."
            .into(),
    )
}

/// How many claims got each verdict, and which did not hold.
pub fn overview(results: &Results) -> Vec<Block> {
    let claims = TABLES.iter().flat_map(|table| {
        let claims = table.claims.iter();
        claims.map(|(claim, test)| {
            (
                judge(test, results).0,
                format!("{claim} (`{}`)", table.name),
            )
        })
    });
    let claims: Vec<_> = claims.collect();
    let with = |verdict| claims.iter().filter(move |claim| claim.0 == verdict);
    let [held, unconfirmed, failed, open] = [
        Verdict::Held,
        Verdict::Unconfirmed,
        Verdict::Failed,
        Verdict::Open,
    ]
    .map(|verdict| with(verdict).count());
    let mut blocks = vec![Block::Paragraph(format!(
        "The tables test {} claims. Held: {held}. Not confirmed: {unconfirmed}. Did not hold: {failed}. \
         Not judged, for want of results: {open}.",
        claims.len()
    ))];
    let failures = with(Verdict::Failed).map(|(verdict, claim)| (verdict.words(), claim.clone()));
    blocks.extend(list(failures.collect()));
    blocks
}

/// All that is shown of one table.
pub fn section(table: &Table, results: &Results) -> Result<Vec<Block>> {
    let mut about = table.about.to_owned();
    let compared = table.rows().filter(|row| row.paper.is_some());
    let records = compared.filter_map(|row| results.recorded(row.run?));
    let copies: Vec<_> = records.map(|record| record.data.copy.as_str()).collect();
    for (_, note) in COPIES.iter().filter(|(copy, _)| copies.contains(copy)) {
        about += &format!(" {note}");
    }
    let mut blocks = vec![
        Block::Heading(table.title, Some(table.name)),
        Block::Paragraph(about),
    ];

    if !table.parts.is_empty() {
        let lines = table.parts.iter().flat_map(|part| {
            let rows = part.rows.iter().map(|row| line(part, row, results));
            [Line::Heading(part.heading)].into_iter().chain(rows)
        });
        let header = [
            "Method",
            "Paper",
            "Ours",
            "Your runs",
            "Against the paper",
            "Remarks",
        ];
        blocks.push(Block::Sheet(Sheet::new(&header, lines)));
    }
    for exhibit in table.exhibits {
        blocks.extend(exhibit.blocks(table, results)?);
    }
    let verdicts = table.claims.iter().map(|(claim, test)| {
        let (verdict, evidence) = judge(test, results);
        (verdict.words(), format!("{claim}. {evidence}."))
    });
    blocks.extend(list(verdicts.chain(missing(table, results)).collect()));
    Ok(blocks)
}

/// The results that no table shows.
pub fn other_runs(results: &Results) -> Vec<Block> {
    let mut lines = Vec::new();
    for (heading, records) in ["Recorded", "Your runs"].into_iter().zip(results.others()) {
        lines.extend((!records.is_empty()).then_some(Line::Heading(heading)));
        lines.extend(records.into_iter().map(|record| {
            Line::Cells(vec![
                label(record),
                record.profile.name().into(),
                Estimate::of(record).to_string(),
                scored_on(record),
            ])
        }));
    }
    if lines.is_empty() {
        return Vec::new();
    }
    let sheet = Sheet::new(&["Run", "Profile", "Score", "Scored on"], lines);
    vec![Block::Heading("Other runs", None), Block::Sheet(sheet)]
}

fn list(items: Vec<(&'static str, String)>) -> Option<Block> {
    (!items.is_empty()).then_some(Block::List(items))
}

fn line(part: &Part, row: &Row, results: &Results) -> Line {
    let paper = row
        .paper
        .map_or(String::new(), |paper| format!("{paper:.1}"));
    let mut cells = vec![row.label().to_owned(), paper];
    if let Some(run) = row.run {
        let own = results
            .own(run)
            .map(|record| format!("{:.1} ({})", record.value, record.profile.name()));
        let own = own.collect::<Vec<_>>().join(", ");
        cells.extend(match results.recorded(run) {
            Some(record) => {
                let ours = Estimate::of(record);
                let against = row.paper.map(|paper| against(ours, paper));
                [
                    ours.to_string(),
                    own,
                    against.unwrap_or_default(),
                    remarks(part, record),
                ]
            }
            None => [
                "not run".into(),
                own,
                String::new(),
                row.obstacle.unwrap_or_default().into(),
            ],
        });
    }
    cells.resize(6, String::new());
    Line::Cells(cells)
}

fn against(ours: Estimate, paper: f64) -> String {
    let verdict = match (ours.high < paper, ours.low > paper) {
        (true, _) => "falls short",
        (_, true) => "exceeds it",
        _ => "within the interval",
    };
    format!("{}, {verdict}", signed(ours.value - paper))
}

/// What sets a result apart, and the secondary scores that its part shows.
pub fn remarks(part: &Part, record: &Record) -> String {
    let mut remarks = Vec::new();
    if is_short(record) {
        remarks.push(format!(
            "short run of {} samples",
            thousands(record.samples)
        ));
    }
    if record.profile != Profile::Cpu {
        remarks.push(format!("{} profile", record.profile.name()));
    }
    for &key in part.also {
        let value = record.secondary.get(key);
        remarks.extend(value.map(|value| format!("{}: {value:.1}", key.replace('_', " "))));
    }
    remarks.join("; ")
}

/// The reason for a run that has no obstacle.
pub const UNRECORDED: &str = "no result is recorded";

/// The runs that are still to be made, by reason, with the command that makes them.
fn missing(table: &Table, results: &Results) -> Vec<(&'static str, String)> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    let runs = table.runs();
    for &run in &runs {
        let reason = match results.recorded(run) {
            None => {
                let row = table.rows().find(|row| row.run == Some(run));
                row.and_then(|row| row.obstacle).unwrap_or(UNRECORDED)
            }
            Some(record) => {
                let mut exhibits = table.exhibits.iter().filter(|e| e.runs().contains(&run));
                if exhibits.all(|exhibit| exhibit.finds_its_data_in(record)) {
                    continue;
                }
                "the recorded result lacks some of what is shown here"
            }
        };
        match groups.iter_mut().find(|group| group.0 == reason) {
            Some(group) => group.1.push(run),
            None => groups.push((reason, vec![run])),
        }
    }
    let note = |(reason, group): (&str, Vec<&str>)| {
        let targets = if group == runs {
            table.name.into()
        } else {
            group.join(" ")
        };
        ("Not run", format!("{reason}. `experiments run {targets}`"))
    };
    groups.into_iter().map(note).collect()
}

/// What each recorded run cost to train.
pub fn costs(results: &Results) -> Vec<Block> {
    let mut machines = Vec::new();
    let mut lines = Vec::new();
    for record in &results.recorded {
        let machine = hardware(record);
        let number = machines
            .iter()
            .position(|known| *known == machine)
            .unwrap_or_else(|| {
                machines.push(machine);
                machines.len() - 1
            });
        lines.push(Line::Cells(vec![
            name(record),
            thousands(record.parameters as u64),
            thousands(record.samples),
            format!("{:.1}", record.cpu_minutes),
            format!("{:.1}%", record.input_share),
            record
                .hardware
                .peak_memory_mib
                .map(thousands)
                .unwrap_or_default(),
            (number + 1).to_string(),
        ]));
    }
    if lines.is_empty() {
        return Vec::new();
    }
    let header = [
        "Run",
        "Parameters",
        "Samples",
        "CPU minutes",
        "Input share",
        "Peak MiB",
        "Machine",
    ];
    let machines = machines
        .iter()
        .zip(1..)
        .map(|(machine, number)| format!("Machine {number}: {machine}."));
    vec![
        Block::Heading("Cost of training", None),
        Block::Paragraph(machines.collect::<Vec<_>>().join(" ")),
        Block::Sheet(Sheet::new(&header, lines)),
    ]
}

/// What a run computed on.
pub fn hardware(record: &Record) -> String {
    let hardware = &record.hardware;
    let precision = format!("{:?}", hardware.precision).to_lowercase();
    let (cpu, device, threads) = (&hardware.cpu, &hardware.device, hardware.threads);
    let plural = if threads == 1 { "" } else { "s" };
    literal(&format!(
        "{cpu}, {device}, {precision}, {threads} thread{plural}"
    ))
}

/// A count with commas.
pub fn thousands(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}
