//! Tracing lines through an occupancy grid.

use crate::{Cell, OccupancyGrid};

/// What a line meets on its way through an [`OccupancyGrid`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Trace {
    /// The cells visited, from 1 to 63.
    pub length: u8,
    /// How many of them are occupied.
    pub hits: u8,
}

impl OccupancyGrid {
    /// Follows each line from its first cell by Bresenham's algorithm.
    ///
    /// As in PCL's ESF, the last cell is left out, unless it is also the first.
    pub fn trace(&self, lines: &[[Cell; 2]]) -> Vec<Trace> {
        let trace = |&[from, to]: &[Cell; 2]| {
            let (from, to) = (
                from.coordinates().map(i32::from),
                to.coordinates().map(i32::from),
            );
            let delta = [0, 1, 2].map(|axis| to[axis] - from[axis]);
            let length = delta
                .iter()
                .fold(1, |length, delta| delta.abs().max(length));
            let step = delta.map(|delta| (delta << 16) / length);
            let mut at =
                [0, 1, 2].map(|axis| (from[axis] << 16) + 32767 + i32::from(delta[axis] < 0));
            let mut hits = 0;
            for _ in 0..length {
                hits += u8::from(self.is_occupied(Cell(
                    (at[0] >> 16 << 12 | at[1] >> 16 << 6 | at[2] >> 16) as u32,
                )));
                at = [at[0] + step[0], at[1] + step[1], at[2] + step[2]];
            }
            Trace {
                length: length as u8,
                hits,
            }
        };
        lines.iter().map(trace).collect()
    }
}
