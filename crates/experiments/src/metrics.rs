//! From a network's answers to accuracies, in percent.

use std::collections::BTreeMap;

use gestalt3d_datasets::Dataset;
use gestalt3d_models::{Architecture, Design};
use gestalt3d_networks::Probabilities;

/// How predictions become one score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The share that are right.
    Accuracy,
    /// The mean of the classes' F1 scores, weighted by their numbers of objects.
    WeightedF1,
}

impl Measure {
    /// The one that the papers use for `dataset`.
    pub fn of(dataset: Dataset) -> Self {
        match dataset {
            Dataset::Sydney => Self::WeightedF1,
            _ => Self::Accuracy,
        }
    }

    /// What [`Metrics::value`] measures, in words.
    pub fn describe(self, design: &Design, passes: usize) -> String {
        let name = match self {
            Self::Accuracy => "accuracy",
            Self::WeightedF1 => "weighted F1",
        };
        match design {
            Design::Voxel(_) => format!("{name}, voted over {passes} rotations"),
            _ => format!("{name}, mean of {passes} draws"),
        }
    }

    fn score(self, predicted: &[usize], truth: &[usize], classes: usize) -> f64 {
        let pairs = predicted.iter().zip(truth);
        if self == Self::Accuracy {
            return percent(pairs.map(|(a, b)| a == b));
        }
        let [mut hits, mut claimed, mut support] = [(); 3].map(|()| vec![0.0; classes]);
        for (&predicted, &class) in pairs {
            hits[class] += f64::from(predicted == class);
            claimed[predicted] += 1.0;
            support[class] += 1.0;
        }
        100.0
            * mean(
                truth
                    .iter()
                    .map(|&c| 2.0 * hits[c] / (claimed[c] + support[c])),
            )
    }
}

/// A network's scores on some objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    /// The papers' figure: voted for a voxel network, the mean of single passes for the others.
    pub value: f64,
    /// The score of each pass alone.
    pub passes: Vec<f64>,
    /// For each divisor of the number of passes, the mean score of votes over that many, evenly spaced.
    pub by_votes: Vec<(usize, f64)>,
    /// Other scores by name.
    pub secondary: BTreeMap<String, f64>,
    /// The predictions behind `value`, counted as `[true class][predicted class]`.
    pub confusion: Vec<Vec<u64>>,
    /// Each object's voted class, with its mean probability.
    pub votes: Vec<(usize, f32)>,
}

impl Metrics {
    /// Scores `answers[pass][object]` against each object's true class. With each object's heading
    /// in steps, to which pass i adds i, the orientation outputs are scored too.
    pub fn new(
        architecture: &Architecture,
        answers: &[Vec<Probabilities>],
        truth: &[usize],
        headings: Option<&[usize]>,
        measure: Measure,
    ) -> Self {
        let classes = architecture.classes().len();
        let votes: Vec<_> = (0..truth.len())
            .map(|object| vote(answers.iter(), object, classes))
            .collect();
        let voted: Vec<_> = votes.iter().map(|&(class, _)| class).collect();
        let singles: Vec<Vec<_>> = answers
            .iter()
            .map(|pass| pass.iter().map(|a| best(&a.classes).0).collect())
            .collect();
        let score = |predicted: &Vec<usize>| measure.score(predicted, truth, classes);
        let passes: Vec<_> = singles.iter().map(score).collect();
        let counts = (1..=passes.len()).filter(|&count| passes.len().is_multiple_of(count));
        let by_votes = counts.map(|count| {
            let gap = passes.len() / count;
            let scores = (0..gap).map(|first| {
                let class = |object| vote(answers[first..].iter().step_by(gap), object, classes).0;
                score(&(0..truth.len()).map(class).collect())
            });
            (count, mean(scores))
        });
        let by_votes = by_votes.collect();

        let counted = match architecture.design() {
            Design::Voxel(_) => std::slice::from_ref(&voted),
            _ => &singles[..],
        };
        let mut confusion = vec![vec![0; classes]; classes];
        for (&predicted, &class) in counted.iter().flat_map(|pass| pass.iter().zip(truth)) {
            confusion[class][predicted] += 1;
        }
        let recalls = confusion.iter().enumerate().filter_map(|(class, row)| {
            let total: u64 = row.iter().sum();
            (total > 0).then(|| 100.0 * row[class] as f64 / total as f64)
        });

        let mut secondary = BTreeMap::from([
            ("voted".to_owned(), score(&voted)),
            ("single_pass".to_owned(), mean(passes.iter().copied())),
            ("class_mean".to_owned(), mean(recalls)),
        ]);
        if let Some(headings) = headings
            && architecture.orientation_label(0, 0).is_some()
        {
            let hits = answers.iter().enumerate().flat_map(|(rotation, pass)| {
                let objects = pass.iter().zip(truth).zip(headings);
                objects.map(move |((answer, &class), heading)| {
                    architecture.orientation_label(class, heading + rotation)
                        == Some(best(&answer.orientations).0)
                })
            });
            secondary.insert("orientation".to_owned(), percent(hits));
        }
        Self {
            value: mean(counted.iter().map(score)),
            passes,
            by_votes,
            secondary,
            confusion,
            votes,
        }
    }
}

/// ORION's equation 3: the class with the highest sum of scores over the passes.
fn vote<'a>(
    passes: impl ExactSizeIterator<Item = &'a Vec<Probabilities>> + Clone,
    object: usize,
    classes: usize,
) -> (usize, f32) {
    let sum = |class: usize| {
        passes
            .clone()
            .map(|pass| pass[object].classes[class])
            .sum::<f32>()
    };
    let (class, total) = best(&Vec::from_iter((0..classes).map(sum)));
    (class, total / passes.len() as f32)
}

/// The highest score, after its index.
pub fn best(scores: &[f32]) -> (usize, f32) {
    scores
        .iter()
        .copied()
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or_default()
}

fn percent(hits: impl Iterator<Item = bool>) -> f64 {
    100.0 * mean(hits.map(f64::from))
}

/// The arithmetic mean.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[cfg(test)]
mod tests {
    use gestalt3d_models::{SetNet, VoxelNet};

    use super::*;

    /// Two objects, of classes 0 and 1, in two passes. Object 0 is wrong in pass 0 and right in the
    /// vote; object 1 is always wrong.
    fn metrics(design: Design, orientations: Vec<usize>) -> Metrics {
        let answer = |first: f32, output: usize| Probabilities {
            classes: vec![first, 1.0 - first],
            orientations: (0..3).map(|i| f32::from(i == output)).collect(),
        };
        let answers = [
            vec![answer(0.4, 0), answer(0.8, 2)],
            vec![answer(0.9, 0), answer(0.7, 2)],
        ];
        let architecture = Architecture::new(design, vec!["a".into(), "b".into()], orientations);
        Metrics::new(
            &architecture.unwrap(),
            &answers,
            &[0, 1],
            Some(&[0, 0]),
            Measure::Accuracy,
        )
    }

    #[test]
    fn a_voxel_network_is_scored_by_its_vote() {
        let metrics = metrics(Design::Voxel(VoxelNet::orion()), vec![2, 1]);
        assert_eq!((metrics.value, metrics.passes), (50.0, vec![0.0, 50.0]));
        assert_eq!(metrics.confusion, [[1, 0], [1, 0]]);
        assert_eq!(metrics.by_votes, [(1, 25.0), (2, 50.0)]);
        assert_eq!(metrics.votes[1], (0, 0.75));
        // The true outputs are 0 then 1 for object 0, and 2 for object 1.
        assert_eq!(metrics.secondary["orientation"], 75.0);
    }

    #[test]
    fn f1_is_weighted_by_support() {
        // Class 0 has precision 1 and recall 2/3, class 1 has 1/2 and 1, and class 2 is absent.
        let f1 = Measure::WeightedF1.score(&[0, 0, 1, 1], &[0, 0, 0, 1], 3);
        assert!((f1 - (3.0 * 80.0 + 200.0 / 3.0) / 4.0).abs() < 1e-9);
    }

    #[test]
    fn a_set_network_is_scored_by_its_single_passes() {
        let metrics = metrics(Design::Sets(SetNet::paper()), vec![]);
        assert_eq!((metrics.value, metrics.secondary["voted"]), (25.0, 50.0));
        assert_eq!(metrics.confusion, [[1, 1], [2, 0]]);
        assert!(!metrics.secondary.contains_key("orientation"));
    }
}
