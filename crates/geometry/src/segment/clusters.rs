//! Euclidean clustering.

use std::{cmp::Reverse, ops::Range};

use rayon::prelude::*;

use crate::{Point, Result, grid::downsample::cells_of, shape::point::distance_squared};

/// A cell's diagonal is just under the tolerance, so its points all belong together, and a point's
/// neighbours are at most two cells away.
const CELLS_A_TOLERANCE: f32 = 1.74;

/// The steps to the columns of cells that come after a cell and may touch it. The nearest are first, so
/// that most cells are already joined when the others are looked at.
const COLUMNS: [[i32; 2]; 13] = [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, -1],
    [1, 1],
    [0, 2],
    [2, 0],
    [1, -2],
    [1, 2],
    [2, -1],
    [2, 1],
    [2, -2],
    [2, 2],
];

/// Fewer cells are not worth another thread.
const TASK_CELLS: usize = 2048;

/// Groups the points that chains of steps no longer than `tolerance` connect, as PCL's
/// `EuclideanClusterExtraction` does. Each group lists its indices in order, and the largest is first.
pub fn euclidean_clusters(points: &[Point], tolerance: f32) -> Result<Vec<Vec<u32>>> {
    let places = cells_of(points, tolerance / CELLS_A_TOLERANCE)?;
    let keyed = (places.into_iter().zip(0..)).map(|(place, index)| key(place) << 32 | index);
    let mut order: Vec<i128> = keyed.collect();
    // The parallel sort is the slower of the two on one thread.
    match points.len() > TASK_CELLS && rayon::current_num_threads() > 1 {
        true => order.par_sort_unstable(),
        false => order.sort_unstable(),
    }
    let cells = Cells::new(points, &order);

    let length = TASK_CELLS.max(cells.keys.len().div_ceil(rayon::current_num_threads()));
    let starts = (0..cells.keys.len()).into_par_iter().step_by(length);
    let run = |start: usize| start..cells.keys.len().min(start + length);
    let links: Vec<_> = starts
        .map(|start| cells.links(run(start), tolerance))
        .collect();
    let mut groups = Groups::new(cells.keys.len());
    for [a, b] in links.into_iter().flatten() {
        groups.join(a as usize, b as usize);
    }

    let (mut numbers, mut owners) = (vec![0; cells.keys.len()], vec![0; points.len()]);
    let mut sizes = Vec::new();
    for cell in 0..cells.keys.len() {
        // A set's lowest member comes first, and gives it its number.
        let (first, members) = (groups.find(cell), &order[cells.members(cell)]);
        if first == cell {
            numbers[cell] = sizes.len();
            sizes.push(0);
        }
        sizes[numbers[first]] += members.len();
        for &member in members {
            owners[member as u32 as usize] = numbers[first] as u32;
        }
    }
    let mut clusters = Vec::from_iter(sizes.into_iter().map(Vec::with_capacity));
    for (owner, index) in owners.into_iter().zip(0..) {
        clusters[owner as usize].push(index);
    }
    clusters.sort_by_key(|cluster| (Reverse(cluster.len()), cluster[0]));
    Ok(clusters)
}

/// Keys order as their cells do, with z fastest, and the key of a sum is the sum of the keys.
fn key([x, y, z]: [i32; 3]) -> i128 {
    (i128::from(x) << 64) + (i128::from(y) << 32) + i128::from(z)
}

/// The occupied cells in order, and their points.
struct Cells {
    keys: Vec<i128>,
    /// Where each cell's points start, and where the last one's end.
    starts: Vec<u32>,
    points: Vec<Point>,
}

impl Cells {
    /// Each entry of the sorted `order` is a cell's key, and a point's index in its low 32 bits.
    fn new(points: &[Point], order: &[i128]) -> Self {
        let (mut keys, mut starts) = (Vec::new(), vec![0]);
        for members in order.chunk_by(|a, b| a >> 32 == b >> 32) {
            starts.push(starts[keys.len()] + members.len() as u32);
            keys.push(members[0] >> 32);
        }
        let sorted = order.iter().map(|&entry| points[entry as u32 as usize]);
        Self {
            keys,
            starts,
            points: sorted.collect(),
        }
    }

    fn members(&self, cell: usize) -> Range<usize> {
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    /// Enough pairs of touching cells to connect those of a `run` to all the later ones that they touch.
    fn links(&self, run: Range<usize>, tolerance: f32) -> Vec<[u32; 2]> {
        let farthest = self.keys[run.end - 1] + key([2, 2, 2]);
        let keys = &self.keys[run.start..self.keys.partition_point(|&key| key <= farthest)];
        let (mut groups, mut links) = (Groups::new(keys.len()), Vec::new());
        let points = |cell: usize| &self.points[self.members(run.start + cell)];
        let mut pairs = Vec::new();
        for [dx, dy] in COLUMNS {
            let own = &keys[..run.len()];
            let steps = [
                key([dx, dy, if [dx, dy] == [0, 0] { 1 } else { -2 }]),
                key([dx, dy, 2]),
            ];
            first_neighbors(own, keys, steps, &mut pairs);
            for &[cell, first] in &pairs {
                let (cell, high) = (cell as usize, own[cell as usize] + steps[1]);
                for other in (first as usize..keys.len()).take_while(|&other| keys[other] <= high) {
                    if groups.find(cell) != groups.find(other)
                        && touch([points(cell), points(other)], tolerance * tolerance)
                    {
                        groups.join(cell, other);
                        links.push([cell, other].map(|end| (run.start + end) as u32));
                    }
                }
            }
        }
        links
    }
}

/// Pairs each of the `own` keys with the first of `keys` that lies from `low` to `high` beyond it, if any does.
///
/// Both lists are sorted, so this is a merge. No processor can guess its turns, so it has no branches.
fn first_neighbors(own: &[i128], keys: &[i128], [low, high]: [i128; 2], pairs: &mut Vec<[u32; 2]>) {
    pairs.resize(own.len(), [0; 2]);
    let (mut cell, mut other, mut count) = (0, 0, 0);
    while cell < own.len() && other < keys.len() {
        let step = keys[other] - own[cell];
        let is_behind = step < low;
        pairs[count] = [cell as u32, other as u32];
        count += usize::from(!is_behind & (step <= high));
        cell += usize::from(!is_behind);
        other += usize::from(is_behind);
    }
    pairs.truncate(count);
}

/// Whether some point of one set is within the root of `reach` of some point of the other. Crowded
/// sets are halved until their bounds settle it, so they do not cost every pair.
fn touch([a, b]: [&[Point]; 2], reach: f32) -> bool {
    let [few, many] = if a.len() <= b.len() { [a, b] } else { [b, a] };
    if few.len() * many.len() <= 1024 {
        return few
            .iter()
            .any(|&a| many.iter().any(|&b| distance_squared(a, b) <= reach));
    }
    let ([low, high], [from, to]) = (bounds(many), bounds(few));
    let gap = [0, 1, 2].map(|i| (low[i] - to[i]).max(from[i] - high[i]).max(0.0));
    if distance_squared(gap, [0.0; 3]) > reach {
        return false;
    }
    if distance_squared(few[0], many[0]) <= reach {
        return true;
    }
    let longer = |&a: &usize, &b: &usize| (high[a] - low[a]).total_cmp(&(high[b] - low[b]));
    let axis = (0..3).max_by(longer).unwrap_or(0);
    let (mut many, half) = (many.to_vec(), many.len() / 2);
    many.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis]));
    touch([few, &many[..half]], reach) || touch([few, &many[half..]], reach)
}

fn bounds(points: &[Point]) -> [Point; 2] {
    [f32::min, f32::max].map(|pick| {
        let further = |a: Point, b: &Point| [0, 1, 2].map(|axis| pick(a[axis], b[axis]));
        points.iter().fold(points[0], further)
    })
}

/// Disjoint sets, each named by one member: the lowest, where they are only joined.
pub(crate) struct Groups(Vec<usize>);

impl Groups {
    pub fn new(members: usize) -> Self {
        Self((0..members).collect())
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Puts the set named `guest` into the one named `host`.
    pub fn absorb(&mut self, host: usize, guest: usize) {
        self.0[guest] = host;
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}
