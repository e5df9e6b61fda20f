//! What a table is made of. Runs are named `dataset/method[.variant]`.

/// A table or a set of figures, with the claims that rest on it.
pub struct Table {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its heading.
    pub title: &'static str,
    /// What a reader must know to judge it. Backticks mark code.
    pub about: &'static str,
    /// Its rows, under their headings.
    pub parts: &'static [Part],
    /// What is shown under the rows.
    pub exhibits: &'static [Exhibit],
    /// Each claim in words, and how it is judged.
    pub claims: &'static [(&'static str, Test)],
}

/// Rows that share their data and their metric.
pub struct Part {
    /// Its heading.
    pub heading: &'static str,
    /// The secondary scores that its rows show.
    pub also: &'static [&'static str],
    /// Its rows.
    pub rows: &'static [Row],
}

/// One method's figure.
#[derive(Clone, Copy)]
pub struct Row {
    /// The method's name or, where it is empty, that of its run.
    label: &'static str,
    /// The run behind our figure. Other authors' rows have none.
    pub run: Option<&'static str>,
    /// The published figure.
    pub paper: Option<f64>,
    /// Why the run may be missing.
    pub obstacle: Option<&'static str>,
    /// Whether the `cpu` profile stops its training early.
    pub short: bool,
}

/// Other authors' figure, as the paper gives it.
pub const fn cited(label: &'static str, paper: f64) -> Row {
    Row {
        label,
        run: None,
        ..run("").paper(paper)
    }
}

/// The figure of one of our runs.
pub const fn run(name: &'static str) -> Row {
    Row {
        label: "",
        run: Some(name),
        paper: None,
        obstacle: None,
        short: false,
    }
}

impl Row {
    /// With its published figure.
    pub const fn paper(mut self, figure: f64) -> Self {
        self.paper = Some(figure);
        self
    }

    /// Under a name other than its run's.
    pub const fn called(mut self, label: &'static str) -> Self {
        self.label = label;
        self
    }

    /// With the reason to give while it is not run.
    pub const fn unless(mut self, obstacle: &'static str) -> Self {
        self.obstacle = Some(obstacle);
        self
    }

    /// Marked as a short run.
    pub const fn short(mut self) -> Self {
        self.short = true;
        self
    }

    /// Its name in the table.
    pub fn label(&self) -> &'static str {
        match self.run {
            Some(run) if self.label.is_empty() => stem(run),
            _ => self.label,
        }
    }
}

/// A run's name without its dataset.
pub fn stem(run: &str) -> &str {
    run.split_once('/').map_or(run, |(_, stem)| stem)
}

/// A kind of curve in the result files.
pub struct Curve {
    /// Its key in a result's `curves`.
    pub key: &'static str,
    /// What its levels measure.
    pub axis: &'static str,
    /// What follows a level in a sentence.
    pub unit: &'static str,
    /// Whether its levels are spaced by powers of 2.
    pub doubling: bool,
}

/// Something other than a row.
pub enum Exhibit {
    /// One curve of each of these runs, in one plot.
    Curves(Curve, &'static [&'static str]),
    /// The same, of precision.
    Precision(Curve, &'static [&'static str]),
    /// Under these words, some of this run's secondary scores.
    Scores(&'static str, &'static str, &'static [&'static str]),
    /// Which filters of this run dominate at each rotation.
    Filters(&'static str),
    /// The objects to which these two runs give different classes.
    Disagreements([&'static str; 2]),
}

impl Exhibit {
    /// The runs that it shows.
    pub fn runs(&self) -> &[&'static str] {
        match self {
            Self::Curves(_, runs) | Self::Precision(_, runs) => runs,
            Self::Filters(run) | Self::Scores(_, run, _) => std::slice::from_ref(run),
            Self::Disagreements(runs) => runs,
        }
    }
}

/// What the results must show for a claim to hold.
pub enum Test {
    /// The first run scores more than the second.
    Beats(&'static str, &'static str),
    /// The two runs cannot be told apart.
    Matches(&'static str, &'static str),
    /// This run's vote scores more than its single passes.
    VotingHelps(&'static str),
    /// At no level of the curve is the run behind any of the others.
    KeepsUp(Curve, &'static str, &'static [&'static str]),
    /// At some level of the curve the run is behind one of the others.
    FallsBehind(Curve, &'static str, &'static [&'static str]),
    /// At no level of the curve is the run below its first level.
    Flat(Curve, &'static str),
    /// This run's dominant filters depend more on the rotation after training than before.
    FiltersSpread(&'static str),
}

impl Table {
    /// The rows of all its parts.
    pub fn rows(&self) -> impl Iterator<Item = &'static Row> {
        self.parts.iter().flat_map(|part| part.rows)
    }

    /// The runs that it shows, once each, in the order of their first mention.
    pub fn runs(&self) -> Vec<&'static str> {
        let exhibited = self.exhibits.iter().flat_map(Exhibit::runs);
        let mut runs = Vec::new();
        for run in self.rows().flat_map(|row| &row.run).chain(exhibited) {
            if !runs.contains(run) {
                runs.push(*run);
            }
        }
        runs
    }
}
