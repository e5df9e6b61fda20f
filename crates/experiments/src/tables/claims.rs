//! Judges a claim by the recorded results.

use std::collections::BTreeSet;

use super::{
    estimate::{Estimate, correlation, signed},
    is_short,
    results::{Results, name},
    table::{Curve, Test, stem},
};
use crate::record::Record;

/// What the results say of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They bear it out.
    Held,
    /// They lean its way, by no more than chance could.
    Unconfirmed,
    /// They go against it.
    Failed,
    /// Those that could judge it are missing.
    Open,
}

impl Verdict {
    /// In words.
    pub fn words(self) -> &'static str {
        match self {
            Self::Held => "Held",
            Self::Unconfirmed => "Not confirmed",
            Self::Failed => "Did not hold",
            Self::Open => "Not judged",
        }
    }

    fn of_lead(lead: Estimate) -> Self {
        match (lead.low > 0.0, lead.value > 0.0) {
            (true, _) => Self::Held,
            (_, true) => Self::Unconfirmed,
            _ => Self::Failed,
        }
    }

    fn held_if(held: bool) -> Self {
        if held { Self::Held } else { Self::Failed }
    }
}

/// The verdict on a claim, and the evidence for it.
pub fn judge(test: &Test, results: &Results) -> (Verdict, String) {
    attempt(test, results).unwrap_or_else(|missing| (Verdict::Open, missing))
}

/// The error says what is missing.
fn attempt(test: &Test, results: &Results) -> Result<(Verdict, String), String> {
    let find = |run: &str| results.recorded(run).ok_or(format!("`{run}` is not run"));
    Ok(match test {
        Test::Beats(a, b) | Test::Matches(a, b) => {
            let pair = [find(a)?, find(b)?];
            let [a, b] = pair.map(Estimate::of);
            let lead = a.minus(b, correlation(pair).unwrap_or(0.0));
            let evidence = compared(a.value, b.value, lead);
            if let Some(short) = pair.into_iter().find(|record| is_short(record)) {
                return Err(format!("{evidence}, but `{}` is a short run", name(short)));
            }
            let verdict = match test {
                Test::Beats(..) => Verdict::of_lead(lead),
                _ => Verdict::held_if(lead.low <= 0.0 && lead.high >= 0.0),
            };
            (verdict, evidence)
        }
        Test::VotingHelps(run) => {
            let record = find(run)?;
            let score = |key: &str| {
                let value = record
                    .secondary
                    .get(key)
                    .ok_or(format!("`{run}` has no `{key}` score"));
                value.map(|&value| Estimate::wilson(value, record.data.scored))
            };
            let (voted, single) = (score("voted")?, score("single_pass")?);
            let lead = voted.minus(single, 0.0);
            (
                Verdict::of_lead(lead),
                compared(voted.value, single.value, lead),
            )
        }
        Test::KeepsUp(curve, run, rivals) | Test::FallsBehind(curve, run, rivals) => {
            let ours = points(find(run)?, curve)?;
            let mut gaps = Vec::new();
            for rival in *rivals {
                for (level, theirs) in points(find(rival)?, curve)? {
                    let same = ours.iter().find(|point| point.0 == level);
                    let rival = format!("`{}`", stem(rival));
                    gaps.extend(same.map(|&(_, ours)| Gap {
                        level,
                        ours,
                        theirs,
                        rival,
                    }));
                }
            }
            let (lead, evidence) = worst(gaps, curve)?;
            let verdict = match test {
                Test::KeepsUp(..) => Verdict::held_if(lead.high >= 0.0),
                _ if lead.high < 0.0 => Verdict::Held,
                _ if lead.value < 0.0 => Verdict::Unconfirmed,
                _ => Verdict::Failed,
            };
            (verdict, evidence)
        }
        Test::Flat(curve, run) => {
            let points = points(find(run)?, curve)?;
            let gaps = points[1..].iter().map(|&(level, ours)| Gap {
                level,
                ours,
                theirs: points[0].1,
                rival: format!("itself at {}{}", points[0].0, curve.unit),
            });
            let (lead, evidence) = worst(gaps.collect(), curve)?;
            (Verdict::held_if(lead.high >= 0.0), evidence)
        }
        Test::FiltersSpread(run) => {
            let shares = find(run)?
                .filters
                .as_ref()
                .ok_or(format!("`{run}` has no filters' shares"))?;
            let [before, after] =
                [&shares.before, &shares.after].map(|rows| (leaders(rows), variation(rows)));
            let verdict = match (after.0 > before.0, after.1 > before.1) {
                (true, true) => Verdict::Held,
                (false, false) => Verdict::Failed,
                _ => Verdict::Unconfirmed,
            };
            let evidence = format!(
                "Filters that lead at some rotation: {} before, {} after. A rotation's shares differ from the \
                 mean by {:.0}% before and {:.0}% after. One class, with no interval",
                before.0, after.0, before.1, after.1
            );
            (verdict, evidence)
        }
    })
}

fn compared(ours: f64, theirs: f64, lead: Estimate) -> String {
    let [value, low, high] = [lead.value, lead.low, lead.high].map(signed);
    format!("{ours:.1} against {theirs:.1}, a difference of {value} ({low} to {high})")
}

/// A curve's points, of which there is at least one.
fn points(record: &Record, curve: &Curve) -> Result<Vec<(f64, Estimate)>, String> {
    let points = record
        .curves
        .get(curve.key)
        .filter(|points| !points.is_empty());
    let points = points.ok_or(format!("`{}` has no `{}` curve", name(record), curve.key))?;
    let estimate = |&(level, value)| (level, Estimate::wilson(value, record.data.scored));
    Ok(points.iter().map(estimate).collect())
}

/// Two scores at one level of a curve.
struct Gap {
    level: f64,
    ours: Estimate,
    theirs: Estimate,
    rival: String,
}

/// The least of the leads, taking first those that are behind beyond their intervals.
fn worst(gaps: Vec<Gap>, curve: &Curve) -> Result<(Estimate, String), String> {
    let leads = gaps
        .iter()
        .map(|gap| (gap.ours.minus(gap.theirs, 0.0), gap));
    let (lead, gap) = leads
        .min_by(|(a, _), (b, _)| {
            (a.high >= 0.0)
                .cmp(&(b.high >= 0.0))
                .then(a.value.total_cmp(&b.value))
        })
        .ok_or(format!(
            "The `{}` curves have no levels to compare",
            curve.key
        ))?;
    let comparison = compared(gap.ours.value, gap.theirs.value, lead);
    let Gap { level, rival, .. } = gap;
    Ok((
        lead,
        format!(
            "It fares worst at {level}{}, beside {rival}: {comparison}",
            curve.unit
        ),
    ))
}

/// How many filters have the largest share at some rotation.
fn leaders(rows: &[Vec<f32>]) -> usize {
    let leader = |row: &Vec<f32>| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b]));
    BTreeSet::from_iter(rows.iter().filter_map(leader)).len()
}

/// The mean total variation distance between a rotation's shares and their mean, in percent.
fn variation(rows: &[Vec<f32>]) -> f32 {
    let count = rows.len().max(1) as f32;
    let mean = |filter: usize| rows.iter().filter_map(|row| row.get(filter)).sum::<f32>() / count;
    let shares = rows.iter().flat_map(|row| row.iter().enumerate());
    50.0 * shares
        .map(|(filter, share)| (share - mean(filter)).abs())
        .sum::<f32>()
        / count
}
