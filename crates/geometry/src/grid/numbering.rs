//! Numbers for a grid's occupied cells.

use rustc_hash::FxHashMap;

/// A table of every cell is quicker than a hash map while it has no more than this many for each point.
const CELLS_A_POINT: usize = 8;

/// Numbers cells from 0, in the order in which they first come.
pub(super) struct Numbering {
    count: u32,
    numbers: Numbers,
}

enum Numbers {
    /// Each cell's number plus one, or 0, with z fastest.
    Table {
        low: [i32; 3],
        sides: [usize; 3],
        table: Vec<u32>,
    },
    Map(FxHashMap<(i32, i32, i32), u32>),
}

impl Numbering {
    /// For this many `points`, whose cells lie between two corners. Coordinates may wrap around.
    pub fn new([low, high]: [[i32; 3]; 2], points: usize) -> Self {
        let sides = [0, 1, 2].map(|axis| (offset(high[axis], low[axis])).saturating_add(1));
        let cells = sides.into_iter().fold(1, usize::saturating_mul);
        let numbers = match cells / CELLS_A_POINT <= points {
            true => Numbers::Table {
                low,
                sides,
                table: vec![0; cells],
            },
            // Room from the start spares a small cloud most of the rehashing.
            false => Numbers::Map(FxHashMap::with_capacity_and_hasher(
                points.min(1 << 14) / 2,
                Default::default(),
            )),
        };
        Self { count: 0, numbers }
    }

    /// How many distinct cells have come.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// Appends each cell's number to `owners`.
    pub fn number(&mut self, cells: &[[i32; 3]], owners: &mut Vec<u32>) {
        let mut count = self.count;
        match &mut self.numbers {
            Numbers::Table { low, sides, table } => owners.extend(cells.iter().map(|cell| {
                let [x, y, z] = [0, 1, 2].map(|axis| offset(cell[axis], low[axis]));
                let number = &mut table[(x * sides[1] + y) * sides[2] + z];
                // No processor can guess which cells are new, so this has no branch.
                count += u32::from(*number == 0);
                *number = std::hint::select_unpredictable(*number == 0, count, *number);
                *number - 1
            })),
            Numbers::Map(map) => {
                // A sensor's next point is often in the same cell.
                let mut last = (None, 0);
                owners.extend(cells.iter().map(|&cell @ [x, y, z]| {
                    if Some(cell) != last.0 {
                        last = (Some(cell), *map.entry((x, y, z)).or_insert(count));
                        count += u32::from(last.1 == count);
                    }
                    last.1
                }));
            }
        }
        self.count = count;
    }
}

#[inline(always)]
fn offset(cell: i32, low: i32) -> usize {
    cell.wrapping_sub(low) as u32 as usize
}
