//! Joining regions, the surest first, and asking again about those that grew.

use rayon::prelude::*;

use super::{
    CUES, Patchwork,
    contact::{Contact, Link},
    cues,
    region::Region,
    sight::Sight,
    whole,
};
use crate::{Point, Result, nearest_neighbors, segment::clusters::Groups};

/// Each pass has a network, and joins regions whose log-odds exceed a limit.
const PASSES: [(usize, f32); 3] = [(0, 3.0), (1, 1.5), (1, 0.0)];
/// Above these log-odds, a region need not wait to be asked again about a partner that it prefers.
const SURE: f32 = 4.0;
/// A region of fewer voxels is a crumb, which is never an object while it has a neighbour.
const CRUMB: f32 = 25.0;
/// A handle or a cap has under this share of its thing's voxels, and gets the benefit of this much doubt.
const FITTING: f32 = 0.15;
const DOUBT: f32 = 2.0;
/// The same doubt for two pieces that touch and are all of their cluster.
const ALONE: f32 = 3.5;
/// A region is tried with this many of the nearest, whether or not it touches them.
const NEAREST: usize = 10;

/// Whether two regions are one object.
pub struct Question<'a> {
    /// 0 for the network that knows only neighbours, and 1 for the other.
    pub network: usize,
    /// What that network is told.
    pub cues: &'a [f32],
    /// The larger region's voxels, and the smaller one's.
    pub voxels: [&'a [u32]; 2],
}

/// Answers with log-odds.
pub type Judge<'a> = dyn Fn(&Question) -> f32 + Sync + 'a;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    Grown,
    /// It was absorbed, or would rather join a region that has just changed.
    Spent,
}

struct Joining<'a> {
    work: &'a Patchwork,
    regions: Vec<Region>,
    links: Vec<Link>,
    groups: Groups,
}

impl Patchwork {
    /// The voxels of each object.
    pub fn join(&self, judge: &Judge) -> Result<Vec<Vec<u32>>> {
        let mut joining = Joining {
            work: self,
            regions: self
                .patches
                .iter()
                .map(|patch| Region::of(patch, self))
                .collect(),
            links: self.links.clone(),
            groups: Groups::new(self.patches.len()),
        };
        for (pass, (network, limit)) in PASSES.into_iter().enumerate() {
            if network > 0 {
                joining.link_nearby()?;
            }
            if pass == 1 {
                joining.links.iter_mut().for_each(|link| link.odds = None);
            }
            joining.run(network, judge, |_, link| link.odds > Some(limit));
        }
        joining.run(1, judge, |pair, link| {
            link.odds > Some(self.last_limit(pair, link))
        });
        let objects = joining.regions.into_iter().map(|region| region.voxels);
        Ok(objects.filter(|voxels| !voxels.is_empty()).collect())
    }

    /// Whether regions of different clusters may be the two ends of a thing whose middle is hidden.
    /// They must be on one support and near each other, and a wide gap must lie behind something.
    fn may_be_one(&self, a: &Region, b: &Region) -> bool {
        let (from, to) = (a.form.center, b.form.center);
        let widths = from.metric_distance(&to) / (a.sums.count.sqrt() + b.sums.count.sqrt());
        let is_covered = |sight: &Sight| {
            let mut stops = [0.35, 0.5, 0.65].into_iter();
            stops.all(|stop| sight.depth_behind(from.lerp(&to, stop)) > -2.0)
        };
        self.joins_clusters
            && (a.sums.base - b.sums.base).abs() < 4.0
            && (widths < 1.1 || (widths < 2.5 && self.sight.as_ref().is_some_and(is_covered)))
    }

    /// The log-odds above which what is left is joined. Cutting one thing in two is the worse mistake, so
    /// small pieces get the benefit of the doubt, and so do two that touch with nothing else near.
    fn last_limit(&self, [a, b]: [&Region; 2], link: &Link) -> f32 {
        let touches = link.contact.pairs > 0.0;
        let are_alone = a.sums.count + b.sums.count > 0.95 * self.clusters[a.cluster].voxels;
        let hangs = b.sums.low > b.sums.base + 2.0 && b.sums.high < a.sums.high;
        match b.sums.count {
            _ if a.cluster != b.cluster => 0.0,
            ..CRUMB if touches => f32::NEG_INFINITY,
            ..CRUMB => -SURE,
            count if are_alone && touches && hangs && count <= FITTING * a.sums.count => {
                -3.0 * DOUBT
            }
            _ if are_alone && touches => -ALONE,
            count if count > FITTING * a.sums.count => 0.0,
            _ if touches => -DOUBT,
            _ => -DOUBT / 2.0,
        }
    }
}

impl Joining<'_> {
    /// Joins regions until no link is `wanted`, which is given the larger region first.
    fn run(&mut self, network: usize, judge: &Judge, wanted: impl Fn([&Region; 2], &Link) -> bool) {
        loop {
            self.ask(network, judge);
            let chosen = self.links.iter().filter_map(|link| {
                let ends = by_size(&self.regions, link.ends);
                wanted(ends.map(|end| &self.regions[end]), link).then_some((link.odds?, ends))
            });
            let mut chosen = Vec::from_iter(chosen);
            if chosen.is_empty() {
                return;
            }
            chosen.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.merge(&chosen);
        }
    }

    /// Gives odds to the links that have none.
    fn ask(&mut self, network: usize, judge: &Judge) {
        for end in self.links.iter().flat_map(|link| link.ends) {
            self.regions[end].border = 0.0;
        }
        for link in &self.links {
            link.ends
                .iter()
                .for_each(|&end| self.regions[end].border += link.contact.pairs);
        }
        let (work, regions) = (self.work, &self.regions);
        let open = Vec::from_iter(self.links.iter_mut().filter(|link| link.odds.is_none()));
        let room = || Vec::with_capacity(CUES[network]);
        open.into_par_iter()
            .with_min_len(64)
            .for_each_init(room, |cues, link| {
                let (ends, mut contact) = (by_size(regions, link.ends), link.contact);
                if ends != link.ends {
                    contact.sides.reverse();
                }
                let pair = ends.map(|end| &regions[end]);
                cues.clear();
                cues::add(cues, work, pair, &contact);
                if network > 0 {
                    whole::add(cues, work, pair);
                }
                let voxels = pair.map(|region| &region.voxels[..]);
                link.odds = Some(
                    judge(&Question {
                        network,
                        cues,
                        voxels,
                    })
                    .max(f32::MIN),
                );
            });
    }

    /// Makes those of the `chosen` joins, in order, whose odds the earlier ones leave as they were.
    fn merge(&mut self, chosen: &[(f32, [usize; 2])]) {
        let mut states = vec![State::Free; self.regions.len()];
        let mut has_changed = vec![false; self.regions.len()];
        for &(odds, ends @ [large, small]) in chosen {
            let [host, guest] = self
                .regions
                .get_disjoint_mut(ends)
                .expect("a link has two ends");
            let has_room = match states[large] {
                State::Free => true,
                State::Grown => odds > SURE || host.sums.count > 8.0 * guest.sums.count,
                State::Spent => false,
            };
            if has_room && states[small] == State::Free {
                host.absorb(guest, self.work);
                self.groups.absorb(large, small);
                (states[large], states[small]) = (State::Grown, State::Spent);
                (has_changed[large], has_changed[small]) = (true, true);
            } else if odds < SURE && states[small] == State::Free {
                states[small] = State::Spent;
            }
        }
        for link in &mut self.links {
            if link.ends.iter().any(|&end| has_changed[end]) {
                *link = Link::new(link.ends.map(|end| self.groups.find(end)), link.contact);
            }
        }
        self.tidy();
    }

    /// Links regions that are near each other: all of them, and then those that are no crumbs.
    fn link_nearby(&mut self) -> Result<()> {
        for (least, nearest) in [(1.0, NEAREST / 3), (CRUMB, NEAREST)] {
            let numbers = Vec::from_iter(
                (0..self.regions.len()).filter(|&i| self.regions[i].voxels.len() as f32 >= least),
            );
            let centers = Vec::from_iter(
                numbers
                    .iter()
                    .map(|&i| Point::from(self.regions[i].form.center)),
            );
            let width = (nearest + 1).min(numbers.len()).max(1);
            for (row, &own) in nearest_neighbors(&centers, width)?
                .chunks(width)
                .zip(&numbers)
            {
                for other in row.iter().map(|&other| numbers[other as usize]) {
                    let [a, b] = [own, other].map(|end| &self.regions[end]);
                    if a.cluster == b.cluster || self.work.may_be_one(a, b) {
                        self.links.push(Link::new([own, other], Contact::default()));
                    }
                }
            }
        }
        self.tidy();
        Ok(())
    }

    /// Leaves one link between any two regions.
    fn tidy(&mut self) {
        let keys = self
            .links
            .iter()
            .enumerate()
            .filter(|(_, link)| link.ends[0] != link.ends[1]);
        let mut keys = Vec::from_iter(keys.map(|(index, link)| (link.ends, index)));
        keys.sort_unstable();
        let links = keys.chunk_by(|a, b| a.0 == b.0).map(|twins| {
            let mut link = self.links[twins[0].1].clone();
            twins[1..]
                .iter()
                .for_each(|&(_, twin)| link.contact += self.links[twin].contact);
            link
        });
        self.links = links.collect();
    }
}

fn by_size(regions: &[Region], [a, b]: [usize; 2]) -> [usize; 2] {
    match regions[a].sums.count >= regions[b].sums.count {
        true => [a, b],
        false => [b, a],
    }
}
