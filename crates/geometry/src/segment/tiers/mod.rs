//! Supports over and under the main one: a table above a floor, the floor under a table, and shelves.
//!
//! Places are in the scene's level frame. The constants are in metres.

mod finding;
mod panels;

use super::{clusters::Groups, pick, skin};
use crate::{Plane, Point, Result, UprightBox};
use panels::Panel;

/// A board's greatest thickness.
const BOARD: f32 = 0.04;
/// A leg's greatest thickness, which is also how far a leg or a panel may be from its tier's edge.
const LEG: f32 = 0.1;

/// One level surface.
struct Tier {
    plane: Plane,
    noise: f32,
    bounds: UprightBox,
    /// The range of its middle from the sensor, in metres.
    range: f32,
    panels: Vec<Panel>,
    /// The points that were struck out with it and its panels, if it belongs to an object.
    skin: Option<Vec<u32>>,
}

/// A scene's further supports.
#[derive(Default)]
pub(super) struct Tiers {
    /// From the lowest up.
    tiers: Vec<Tier>,
    /// The main support's height.
    main: Option<f32>,
    /// The cloud's units in a metre.
    metre: f32,
    cell: f32,
}

/// What a piece of the scene is to the tiers.
pub(super) enum Role {
    Object,
    /// A leg or a panel of the furniture with this number.
    Frame(usize),
    /// Part of a support, or something that lies under the main one and stands on no other.
    Nothing,
}

impl Tier {
    fn level(&self) -> f32 {
        self.bounds.center[2] as f32
    }

    /// How far a place lies beyond the ends, and beyond the sides. Negative within them.
    fn beyond(&self, place: Point) -> [f32; 2] {
        let offset = self.bounds.offset(place.map(f64::from));
        [0, 1].map(|axis| (offset[axis].abs() - self.bounds.size[axis] / 2.0) as f32)
    }

    fn covers(&self, place: Point, margin: f32) -> bool {
        self.beyond(place).iter().all(|&beyond| beyond < margin)
    }

    fn is_in_line_with(&self, other: &Self) -> bool {
        self.bounds.footprint_overlap(&other.bounds) > 0.2
    }
}

impl Tiers {
    /// The largest tier's plane, if there is any.
    pub fn largest(&self) -> Option<Plane> {
        let area = |tier: &&Tier| tier.bounds.size[0] * tier.bounds.size[1];
        Some(
            self.tiers
                .iter()
                .max_by(|a, b| area(a).total_cmp(&area(b)))?
                .plane,
        )
    }

    pub fn is_empty(&self) -> bool {
        self.tiers.is_empty()
    }

    /// How many of the lowest tiers are pieces of a floor under the main support.
    fn floors(&self) -> usize {
        let Some((lowest, main)) = self.tiers.first().zip(self.main) else {
            return 0;
        };
        let top = (lowest.level() + LEG * self.metre).min(main - BOARD * self.metre);
        self.tiers.partition_point(|tier| tier.level() < top)
    }

    /// Strikes out the points of the tiers and their panels. If there is a floor, it first brings back
    /// those between that and the main support that are inside the walls. `clearance` is the user's.
    pub fn strike(
        &mut self,
        points: &[Point],
        spacing: f32,
        clearance: Option<f32>,
        is_inside: &[bool],
        clear: &mut [bool],
    ) -> Result<()> {
        let (board, has_floor) = (BOARD * self.metre, self.floors() > 0);
        if let Some(main) = self.main.filter(|_| has_floor) {
            for ((clear, point), is_inside) in clear.iter_mut().zip(points).zip(is_inside) {
                *clear |= *is_inside && point[2] < main - board;
            }
        }
        let mut left =
            Vec::from_iter((0..points.len() as u32).filter(|&index| clear[index as usize]));
        for (number, tier) in self.tiers.iter_mut().enumerate() {
            let mut struck = Vec::new();
            let mut strike = |plane: Plane,
                              noise: f32,
                              clearance: Option<f32>,
                              is_own: &dyn Fn(Point) -> bool| {
                let own = Vec::from_iter(
                    left.iter()
                        .copied()
                        .filter(|&index| is_own(points[index as usize])),
                );
                let mut is_clear = vec![true; own.len()];
                skin::strike(
                    plane,
                    noise,
                    spacing,
                    clearance,
                    &pick(points, &own),
                    &mut is_clear,
                )?;
                for (index, _) in own
                    .into_iter()
                    .zip(is_clear)
                    .filter(|(_, is_clear)| !is_clear)
                {
                    clear[index as usize] = false;
                    struck.push(index);
                }
                left.retain(|&index| clear[index as usize]);
                Result::Ok(())
            };
            let (heights, margin) = (
                -board..2.0 * board + clearance.unwrap_or(0.0),
                2.5 * self.cell,
            );
            strike(
                tier.plane,
                tier.noise,
                clearance,
                &|point| match has_floor && number == 0 {
                    true => self.main.is_some_and(|main| point[2] < main),
                    false => {
                        heights.contains(&tier.plane.height(point)) && tier.covers(point, margin)
                    }
                },
            )?;
            for panel in &tier.panels {
                // A plane that is seen from the side is noisier than its sample shows.
                strike(panel.plane, 1.5 * panel.noise, None, &|point| {
                    panel.may_hold(tier, point, self.metre)
                })?;
            }
            tier.skin = tier.skin.take().map(|_| struck);
        }
        Ok(())
    }

    /// The number of the highest tier under a place.
    pub fn under(&self, place: Point) -> Option<usize> {
        let is_under =
            |tier: &Tier| tier.plane.height(place) >= 0.0 && tier.covers(place, LEG * self.metre);
        self.tiers.iter().rposition(is_under)
    }

    /// The height of the support under a place.
    pub fn base(&self, place: Point) -> Option<f32> {
        let under = self
            .under(place)
            .map(|tier| place[2] - self.tiers[tier].plane.height(place));
        let levels = under.into_iter().chain(self.main);
        let lowest = self.tiers.first().map(Tier::level);
        levels
            .filter(|&level| level <= place[2])
            .reduce(f32::max)
            .or(lowest)
            .or(self.main)
    }

    /// The struck points of each piece of furniture, by the number that [`Role::Frame`] gives it.
    pub fn furniture(&self) -> Vec<Vec<u32>> {
        let mut pieces = vec![Vec::new(); self.tiers.len()];
        for (tier, piece) in self.tiers.iter().zip(self.pieces()) {
            pieces[piece].extend(tier.skin.iter().flatten());
        }
        pieces
    }

    /// For each tier, the lowest one that is part of the same shelves.
    fn pieces(&self) -> Vec<usize> {
        let mut groups = Groups::new(self.tiers.len());
        for (number, tier) in self.tiers.iter().enumerate() {
            let is_with = |other: &Tier| other.skin.is_some() && other.is_in_line_with(tier);
            if let Some(lower) = self.tiers[..number].iter().position(is_with) {
                groups.join(lower, number);
            }
        }
        (0..self.tiers.len())
            .map(|number| groups.find(number))
            .collect()
    }

    /// What the piece with these `bounds` is.
    pub fn role(&self, bounds: &UprightBox) -> Role {
        let center = bounds.center.map(|x| x as f32);
        let [length, width, height] = bounds.size.map(|x| x as f32);
        let [low, high] = [-0.5, 0.5].map(|side| center[2] + side * height);
        let (board, leg) = (BOARD * self.metre, LEG * self.metre);
        let stands_on = |tier: &Tier| {
            let gap = tier.plane.height([center[0], center[1], low]);
            tier.covers(center, leg)
                && gap.abs() < board + 4.0 * tier.noise
                && height > 4.0 * tier.noise
        };
        let is_shelved = self.tiers.iter().skip(self.floors()).any(stands_on);
        let holds_up = |tier: &Tier| {
            let level = center[2] - tier.plane.height(center);
            let [end, side] = tier.beyond(center).map(|beyond| beyond > -leg);
            let [is_long, is_deep] =
                [0, 1].map(|axis| length > 0.7 * tier.bounds.size[axis] as f32);
            let is_rim = (high - level).abs() < board / 3.0 && tier.covers(center, 3.0 * leg);
            // Of a board at the height of the eye, only the edge is seen.
            let is_edge = is_long && height < 2.0 * board && !is_shelved;
            let is_leg = (end && (is_deep || (side && length < leg))) || height > 4.0 * length;
            let is_part = high > level - 1.5 * board
                || is_long
                || (!is_shelved && ((is_leg && width < leg) || height < board / 2.0));
            is_rim
                || (tier.covers(center, leg) && (is_edge || (low < level - board / 2.0 && is_part)))
        };
        if let Some(number) = self.tiers.iter().position(holds_up) {
            return match self.tiers[number].skin {
                Some(_) => Role::Frame(self.pieces()[number]),
                None => Role::Nothing,
            };
        }
        match self.main.is_none_or(|main| high > main) || self.tiers.iter().any(stands_on) {
            true => Role::Object,
            false => Role::Nothing,
        }
    }
}
