//! Where the points that were kept stood in their file.

use std::borrow::Cow;

/// Maps the points of [`Contents`](crate::Contents) back to the file's rows or pixels, dropped ones included.
///
/// ```
/// use gestalt3d_formats::{Contents, ReadOptions};
///
/// let contents = Contents::parse("a.xyz".as_ref(), b"1 2 3\nnan nan nan\n4 5 6\n", &ReadOptions::default())?;
/// assert_eq!(contents.order().spread(&[7, 8], 0), [7, 0, 8]);
/// # Ok::<(), gestalt3d_formats::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileOrder {
    /// The file's number of points, or an image's height and width.
    pub(crate) shape: Vec<usize>,
    /// Each point's row, unless all were kept.
    pub(crate) kept: Option<Vec<u32>>,
}

impl FileOrder {
    /// `[rows]` for a list of points, and `[height, width]` for a depth image.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// For each point that was kept, its place among the file's, from 0. Pixels count along rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        let count = self
            .kept
            .as_ref()
            .map_or(self.shape.iter().product(), Vec::len);
        (0..count).map(|point| self.row(point))
    }

    /// One entry of [`rows`](Self::rows). It may panic unless there is such a point.
    #[inline]
    pub fn row(&self, point: usize) -> usize {
        (self.kept.as_ref()).map_or(point, |kept| kept[point] as usize)
    }

    /// From a value for each of the file's points, those of the points that were kept.
    pub fn kept<'a, T: Clone>(&self, values: &'a [T]) -> Cow<'a, [T]> {
        match &self.kept {
            None => values.into(),
            Some(kept) => (kept.iter().filter_map(|&row| values.get(row as usize)))
                .cloned()
                .collect(),
        }
    }

    /// From a value for each point that was kept, one for each of the file's. The others get `blank`.
    pub fn spread<T: Clone>(&self, values: &[T], blank: T) -> Vec<T> {
        let mut all = vec![blank; self.shape.iter().product()];
        for (row, value) in self.rows().zip(values) {
            all[row] = value.clone();
        }
        all
    }

    /// Like [`spread`](Self::spread), in place, for `width` values a point.
    pub fn spread_rows<T: Copy>(&self, mut values: Vec<T>, width: usize, blank: T) -> Vec<T> {
        let mut end = width * self.shape.iter().product::<usize>();
        values.reserve_exact(end.saturating_sub(values.len()));
        values.resize(end, blank);
        let Some(kept) = &self.kept else {
            return values;
        };
        // No run of neighbouring rows moves toward the start, so the last goes first.
        let mut left = kept.len();
        for run in kept.chunk_by(|&a, &b| a + 1 == b).rev() {
            let start = run[0] as usize * width;
            left -= run.len();
            values.copy_within(left * width..(left + run.len()) * width, start);
            values[start + run.len() * width..end].fill(blank);
            end = start;
        }
        values[..end].fill(blank);
        values
    }

    /// A list of this many `points`, of which all but the `missing` ones were kept. Those are in order.
    pub fn without(points: usize, missing: &[u32]) -> Self {
        let mut order = Self::whole(points);
        if !missing.is_empty() {
            let mut missing = missing.iter().peekable();
            let kept = (0..points as u32).filter(|row| missing.next_if_eq(&row).is_none());
            order.kept = Some(kept.collect());
        }
        order
    }

    /// A list of this many `points`, all of which were kept.
    pub fn whole(points: usize) -> Self {
        Self {
            shape: vec![points],
            kept: None,
        }
    }

    pub(crate) fn retain(&mut self, keep: &[bool]) {
        sift(
            self.kept
                .get_or_insert_with(|| (0..keep.len() as u32).collect()),
            keep,
        );
    }
}

/// Keeps the marked values. It has no branch, since a sensor's holes follow no pattern.
pub(crate) fn sift<T: Copy>(values: &mut Vec<T>, keep: &[bool]) {
    let (slots, mut count) = (&mut values[..keep.len()], 0);
    for (index, &keep) in keep.iter().enumerate() {
        slots[count] = slots[index];
        count += usize::from(keep);
    }
    values.truncate(count);
    if count < keep.len() / 2 {
        values.shrink_to_fit();
    }
}
