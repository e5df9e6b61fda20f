//! The tables of the runs that train nothing.

use super::{clutter, poses};
use crate::{
    catalog::untrained::{Tool, named},
    report::{
        document::{Block, Line, Sheet},
        words::name,
    },
    results::{record::Record, store::Results},
};

/// A tool's recorded results, then the user's, and the runs that have neither.
pub fn section(tool: Tool, results: &Results) -> Vec<Block> {
    let (title, about, header, cells): (_, _, _, fn(&Record) -> [String; 4]) = match tool {
        Tool::Locate => (
            poses::TITLE,
            format!("{} {}", poses::ABOUT, poses::CAVEAT),
            poses::HEADER,
            poses::cells,
        ),
        Tool::Segment => (
            clutter::TITLE,
            clutter::ABOUT.into(),
            clutter::HEADER,
            clutter::cells,
        ),
    };
    let lines = Vec::from_iter(results.untrained(tool).map(|(is_own, record)| {
        let whose = if is_own { " (yours)" } else { "" };
        Line::Cells(
            [name(record) + whose]
                .into_iter()
                .chain(cells(record))
                .collect(),
        )
    }));
    let mut blocks = vec![
        Block::Heading(title, Some(tool.table())),
        Block::Paragraph(about),
    ];
    if !lines.is_empty() {
        blocks.push(Block::Sheet(Sheet::new(&header, lines)));
    }
    let runs = named(tool.table()).into_iter().map(|run| run.to_string());
    let missing = runs.filter(|run| {
        results
            .untrained(tool)
            .all(|(is_own, record)| is_own || record.name() != *run)
    });
    blocks.extend(Block::list(missing.map(|run| {
        (
            "Not run",
            format!("no result is recorded. `experiments run {run}`"),
        )
    })));
    blocks
}
