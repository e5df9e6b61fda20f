//! Finding a part in a scene: voting, clustering, ICP, and a check against what the sensor saw.

mod check;
mod cluster;
mod drawing;
mod glance;
mod outline;
mod refine;
mod vote;

use gestalt3d_geometry::tree::Tree;
use gestalt3d_geometry::viewpoint::Viewpoints;
use gestalt3d_geometry::{Point, Pose, Shape, check_points};
use nalgebra::Translation3;
use rayon::prelude::*;

use crate::error::require;
use crate::surfel::{
    Rigid, Surfel, Vector, are_alike, extent, merge, points_of, positions, widened,
};
use crate::view::View;
use crate::{Error, Part, Result};

/// The most instances that one call may ask for.
const MAX_COUNT: usize = 1000;

/// One round refines this many poses for each instance that is wanted, and for three more.
const SHORTLIST: usize = 30;

/// The most rounds of refinement.
const ROUNDS: usize = 4;

/// No further round is needed once the wanted instances all have these log odds.
const SURE: f32 = 1.5;

/// How many of the best poses are polished, wherever they are.
const FINALISTS: usize = 6;

/// What [`Part::locate`] looks for. Every length follows from the part's diameter.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LocateSettings {
    /// The most instances to find, from 1 to 1,000. The default is 1.
    pub count: usize,
    /// The least [score](Instance::score) of an instance, from 0 to 1. The default is 0.4.
    pub min_score: f32,
}

impl LocateSettings {
    /// The default of [`min_score`](Self::min_score).
    pub const MIN_SCORE: f32 = 0.4;
}

impl Default for LocateSettings {
    fn default() -> Self {
        Self {
            count: 1,
            min_score: Self::MIN_SCORE,
        }
    }
}

/// One place where a part was found.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Takes the scaled part's coordinates to the scene's own.
    pub pose: Pose,
    /// How well the scene bears the pose out, from 0 to 1. It rises with how much of the part is
    /// seen and how closely it fits, and falls where the sensor saw through the part or the scene's
    /// surface runs on past its outline.
    pub score: f32,
    /// Where the scene was taken to be seen from, in its own coordinates.
    pub viewpoint: [f64; 3],
}

/// A pose between the part's and a view's inner frames, and how good it seems so far.
#[derive(Debug, Clone, Copy)]
struct Candidate {
    pose: Rigid,
    score: f32,
}

/// Some of a view's surfels, and a tree over them.
struct Patch {
    surfels: Vec<Surfel>,
    tree: Tree,
}

impl Patch {
    fn new(surfels: Vec<Surfel>) -> Result<Self> {
        Ok(Self {
            tree: Tree::new(&positions(&surfels))?,
            surfels,
        })
    }
}

/// A refined pose and the scene's surfels that it explains, in a view's frame or else the scene's local one.
struct Finding {
    candidate: Candidate,
    /// How much it explains, and how closely, on the scale of its score.
    fit: f32,
    explained: Vec<Surfel>,
    /// The sensor's place.
    eye: Vector,
}

impl Part {
    /// The part's instances in a scene, best first. There are none if it is not there.
    ///
    /// The scene's points may be in any order and any frame. It is looked at from its viewpoint, or
    /// from zero; if its points could not have been seen from there, the viewpoint is estimated.
    /// A mesh counts as a scan from all round. A line or a few points hold no part. A part that
    /// cannot fit the scene is an error.
    pub fn locate(&self, scene: &Shape, settings: &LocateSettings) -> Result<Vec<Instance>> {
        gestalt3d_geometry::Error::check_count(
            "the number of instances",
            settings.count,
            1..=MAX_COUNT,
        )?;
        require(
            (0.0..=1.0).contains(&settings.min_score),
            "the least score",
            "from 0 to 1",
        )?;
        let scene = points_of(scene)?;
        check_points(scene.points())?;
        let (viewpoints, coarseness) = match Viewpoints::of(&scene)? {
            Viewpoints::None => return Ok(Vec::new()),
            Viewpoints::Stated(viewpoint) => (vec![viewpoint], 1.5),
            // The pixels must be wide enough that no far surface shows between a near one's points.
            Viewpoints::Estimated(viewpoints) => (viewpoints, 2.5),
        };
        self.check_size(scene.points())?;
        let mut findings = Vec::new();
        for viewpoint in viewpoints {
            let view = View::new(
                scene.points(),
                viewpoint,
                self.diameter() as f32,
                coarseness,
            )?;
            findings.extend(self.search(&view, settings.count)?);
        }
        findings.retain(|finding| {
            probability(finding.candidate.score) >= settings.min_score.max(f32::MIN_POSITIVE)
        });
        findings.sort_by(|a, b| b.candidate.score.total_cmp(&a.candidate.score));
        let instance = |Finding { candidate, eye, .. }: &Finding| Instance {
            pose: Translation3::from(scene.origin())
                * widened(&candidate.pose, self.diameter())
                * Translation3::from(-self.middle),
            score: probability(candidate.score),
            viewpoint: scene.to_global((eye * self.diameter() as f32).into()),
        };
        let places = self.distinct(&findings, settings.count).into_iter();
        let mut instances =
            Vec::from_iter(places.map(|place| instance(self.best_fit(&findings, place))));
        instances.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(instances)
    }

    fn check_size(&self, scene: &[Point]) -> Result<()> {
        let (diameter, extent) = (self.diameter(), f64::from(extent(scene)));
        match diameter > 2.5 * extent {
            true => Err(Error::PartTooLarge { diameter, extent }),
            false => Ok(()),
        }
    }

    /// The best poses in one view. Each stage costs more than the last, and is given fewer.
    fn search(&self, view: &View, count: usize) -> Result<Vec<Finding>> {
        let pixels = view.foreground();
        let merged = merge(&pixels, self.step)?;
        let (references, coarse) = vote::voters(view, merged, self.step)?;
        let votes = vote::poses(self, &references, &coarse);
        let round = SHORTLIST * (3 + count);
        let candidates = cluster::shortlist(self, view, votes, ROUNDS * round);
        let mut rough: Vec<Finding> = Vec::new();
        for candidates in candidates.chunks(round) {
            rough.par_extend(
                candidates
                    .par_iter()
                    .map(|candidate| self.settle(view, &coarse, candidate.pose, refine::ROUGH)),
            );
            rough.sort_by(|a, b| b.candidate.score.total_cmp(&a.candidate.score));
            if self
                .distinct(&rough, count)
                .get(count - 1)
                .is_some_and(|last| last.candidate.score > SURE)
            {
                break;
            }
        }

        let best = self.finalists(&rough, count);
        let fine = Patch::new(pixels)?;
        let polish = |pose| {
            let mut finding = self.settle(view, &fine, pose, refine::FINE);
            finding.candidate.pose = view.to_scene * finding.candidate.pose;
            finding
                .explained
                .iter_mut()
                .for_each(|surfel| *surfel = surfel.moved(&view.to_scene));
            finding.eye = view.to_scene.translation.vector;
            finding
        };
        Ok(best.into_par_iter().map(polish).collect())
    }

    /// Refines a pose and checks it.
    fn settle(
        &self,
        view: &View,
        scene: &Patch,
        start: Rigid,
        schedule: refine::Schedule,
    ) -> Finding {
        let pose = refine::refine(self, view, scene, start, schedule);
        check::check(self, view, &pose)
    }

    /// The poses worth polishing: the best few, and the best at each of several other places.
    fn finalists(&self, findings: &[Finding], count: usize) -> Vec<Rigid> {
        let mut poses: Vec<Rigid> = Vec::new();
        for finding in findings {
            let pose = finding.candidate.pose;
            if poses.len() < FINALISTS
                && !poses
                    .iter()
                    .any(|other| are_alike(other, &pose, 0.03, 0.98))
            {
                poses.push(pose);
            }
        }
        for finding in self.distinct(findings, 2 * count + 2) {
            let pose = finding.candidate.pose;
            if !poses.contains(&pose) {
                poses.push(pose);
            }
        }
        poses
    }

    /// Up to `count` of the findings, which are in order, none on a surface that a better one explains.
    fn distinct<'a>(&self, findings: &'a [Finding], count: usize) -> Vec<&'a Finding> {
        let mut kept: Vec<&Finding> = Vec::new();
        for finding in findings {
            if kept.len() < count
                && !kept
                    .iter()
                    .any(|better| self.repeats(finding, &better.candidate.pose))
            {
                kept.push(finding);
            }
        }
        kept
    }

    /// The score says whether the part is at a place. Between poses there, such as a nearly
    /// symmetric part's, the fit tells better.
    fn best_fit<'a>(&self, findings: &'a [Finding], place: &'a Finding) -> &'a Finding {
        let is_rival = |other: &&Finding| {
            self.repeats(other, &place.candidate.pose) && self.repeats(place, &other.candidate.pose)
        };
        let merit = |finding: &Finding| finding.candidate.score + finding.fit;
        findings.iter().filter(is_rival).fold(place, |best, rival| {
            if merit(rival) > merit(best) {
                rival
            } else {
                best
            }
        })
    }

    fn repeats(&self, finding: &Finding, better: &Rigid) -> bool {
        let gap: Vector = finding.candidate.pose.translation.vector - better.translation.vector;
        let to_part = better.inverse();
        let is_shared = |surfel: &&Surfel| {
            let surfel = surfel.moved(&to_part);
            let nearest = self.field.nearest(&surfel);
            nearest.is_some_and(|index| {
                self.surface[index]
                    .position
                    .metric_distance(&surfel.position)
                    < 0.04
            })
        };
        gap.norm() < 1.5
            && 3 * finding.explained.iter().filter(is_shared).count() >= finding.explained.len()
    }
}

fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
