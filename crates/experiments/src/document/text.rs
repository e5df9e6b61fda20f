//! A document for the terminal.

use super::{Block, Sheet};

/// Writes `blocks` as plain text.
pub fn write(blocks: &[Block]) -> String {
    let grid = |sheet: &Sheet| sheet.grid(|cell| cell.replace('`', ""), |text| format!("{text}:"));
    let block = |block: &Block| {
        Some(match block {
            Block::Heading(title, Some(name)) => format!("== {title} ({name}) =="),
            Block::Heading(title, None) => format!("== {title} =="),
            Block::Paragraph(text) => text.clone(),
            Block::List(items) => {
                let items = items.iter().map(|(lead, rest)| format!("- {lead}: {rest}"));
                items.collect::<Vec<_>>().join("\n")
            }
            Block::Sheet(sheet) => grid(sheet),
            Block::Figure(figure) => {
                format!("{}\n{}", figure.title, grid(figure.numbers.as_ref()?))
            }
        })
    };
    Vec::from_iter(blocks.iter().filter_map(block)).join("\n\n") + "\n"
}
