use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// A progress bar with the time left, on standard error. Where that is not a terminal, a line
/// every half minute.
pub struct Progress {
    bar: ProgressBar,
    logged: Cell<Instant>,
}

impl Progress {
    /// A bar for `total` units of work, of which `done` are done already. A `total` of 0 is unknown.
    pub fn new(task: impl Into<String>, done: u64, total: u64) -> Self {
        let template = match total {
            0 => "{prefix} {spinner} {human_pos}",
            _ => "{prefix} [{bar:30}] {percent:>3}%, {eta} left {msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::new(total).with_style(style.progress_chars("=> "));
        let bar = bar.with_prefix(task.into()).with_position(done);
        bar.reset_eta();
        Self {
            bar,
            logged: Cell::new(Instant::now()),
        }
    }

    /// Shows `note` after the bar.
    pub fn note(&self, note: String) {
        self.bar.set_message(note);
    }

    /// Sets the units done in all.
    pub fn set(&self, done: u64) {
        let bar = &self.bar;
        bar.set_position(done);
        if bar.is_hidden() && self.logged.get().elapsed() >= LOG_INTERVAL {
            self.logged.set(Instant::now());
            let state = match bar
                .length()
                .and_then(|total| (100 * done).checked_div(total))
            {
                Some(percent) => format!("{percent}%, {:#} left", HumanDuration(bar.eta())),
                None => done.to_string(),
            };
            eprintln!("{} {state} {}", bar.prefix(), bar.message());
        }
    }

    /// Counts `units` more as done.
    pub fn advance(&self, units: u64) {
        self.set(self.bar.position() + units);
    }
}
