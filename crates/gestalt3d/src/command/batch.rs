//! Working through many files and the frames of bags in parallel, past any that are bad.

use std::{
    fmt::Display,
    iter::once,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, ensure};
use gestalt3d::ReadOptions;
use gestalt3d::formats::{self, Bag, Listing};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;

use super::item::{Item, Origin};
use super::note;
use super::reading::Reading;

/// The files for each thread between two printings.
const FILES_A_THREAD: usize = 16;

/// A frame waits for its turn in memory, so it counts as this many files.
const FILES_A_FRAME: usize = 8;

/// Files and bags to work through, and how many of their items have failed.
pub struct Batch {
    pub files: Vec<PathBuf>,
    options: ReadOptions,
    failed: usize,
    /// The files and frames so far.
    pub total: usize,
}

impl Batch {
    /// A folder that is not a bag stands for the shape files and bags at any depth in it.
    pub fn new(paths: &[PathBuf], reading: &Reading) -> Self {
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for path in paths {
            if !path.is_dir() || Bag::is_at(path) {
                files.push(path.clone());
                continue;
            }
            let listing = Listing::of(path);
            if let Some(text) = listing.note() {
                note(format_args!("note: {text}"));
            }
            errors.extend(listing.errors.into_iter().map(anyhow::Error::from));
            if listing.shapes.is_empty() {
                errors.push(anyhow!("{}: holds no shape file", shown(path)));
            }
            files.extend(listing.shapes);
        }
        errors
            .iter()
            .for_each(|error: &anyhow::Error| note(format_args!("error: {error:#}")));
        Self {
            files,
            options: reading.options(),
            failed: errors.len(),
            total: errors.len(),
        }
    }

    /// One file, or one bag.
    pub fn one(path: &Path, reading: &Reading) -> Self {
        Self {
            files: vec![path.into()],
            ..Self::new(&[], reading)
        }
    }

    /// Does `work` on each file and frame, and hands its outcome to `take` in their order. One that
    /// cannot be read, or whose work fails, is reported. An error from `take` ends the batch.
    pub fn each<T: Send>(
        &mut self,
        work: impl Fn(&Item) -> Result<T> + Sync,
        mut take: impl FnMut(&Origin, T) -> Result<()>,
    ) -> Result<()> {
        let bar = progress(self.files.len())?;
        let mut items = (self.files.iter()).flat_map(|file| items(file, &self.options, &bar));
        loop {
            let (mut round, mut load) = (Vec::new(), 0);
            while load < FILES_A_THREAD * rayon::current_num_threads()
                && let Some(item) = items.next()
            {
                let is_frame = item.as_ref().is_ok_and(|item| item.origin.frame.is_some());
                load += if is_frame { FILES_A_FRAME } else { 1 };
                round.push(item);
            }
            if round.is_empty() {
                bar.finish_and_clear();
                return Ok(());
            }
            let outcomes = round.into_par_iter().map(|item| {
                let item = item?;
                let value = work(&item).map_err(|error| with_place(error, &item.origin))?;
                anyhow::Ok((item.origin, value))
            });
            for outcome in outcomes.inspect(|_| bar.inc(1)).collect::<Vec<_>>() {
                self.total += 1;
                match outcome {
                    Ok((origin, value)) => bar.suspend(|| take(&origin, value))?,
                    Err(error) => {
                        self.failed += 1;
                        bar.suspend(|| note(format_args!("error: {error:#}")));
                    }
                }
            }
        }
    }

    /// An error if any file or frame failed.
    pub fn finish(self) -> Result<()> {
        ensure!(self.failed == 0, Failures(self.failed, self.total));
        Ok(())
    }
}

/// A file's one item, or a bag's frames, for which the bar grows.
fn items<'a>(
    file: &'a Path,
    options: &'a ReadOptions,
    bar: &ProgressBar,
) -> Box<dyn Iterator<Item = Result<Item<'a>, formats::Error>> + 'a> {
    if !options.names_bag(file) {
        return Box::new(once(Ok(Item::file(file, options))));
    }
    let frames = match Bag::open(file).and_then(|bag| bag.frames(options)) {
        Ok(frames) => frames,
        Err(error) => return Box::new(once(Err(error))),
    };
    let are_several = frames.total() > 1;
    if are_several {
        bar.inc_length(frames.total() - 1);
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    let item = move |(turn, frame): (usize, Result<_, _>)| {
        frame.map(|frame| Item::frame(file, frame, are_several.then_some(turn), options))
    };
    Box::new(frames.enumerate().map(item))
}

/// An error that names its file or frame. A reader's does already.
pub fn with_place(error: anyhow::Error, origin: &Origin) -> anyhow::Error {
    match error.is::<formats::Error>() {
        true => error,
        false => error.context(origin.to_string()),
    }
}

/// A bar for this many files, which a single one does not need.
pub fn progress(files: usize) -> Result<ProgressBar> {
    let target = match files {
        ..=1 => ProgressDrawTarget::hidden(),
        _ => ProgressDrawTarget::stderr(),
    };
    let bar = ProgressBar::with_draw_target(Some(files as u64), target);
    let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len}, {eta} left")?;
    Ok(bar.with_style(style.progress_chars("=> ")))
}

/// How many files failed, and of how many. Each has been reported.
#[derive(Debug)]
pub struct Failures(pub usize, pub usize);

impl Display for Failures {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} of {} inputs failed", self.0, self.1)
    }
}

/// A path on one line.
pub fn shown(path: &Path) -> String {
    plain(&path.to_string_lossy())
}

/// A user's text with its control characters spelt out, so that a terminal shows it as text.
pub fn plain(text: &str) -> String {
    let spell = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(spell).collect()
}
