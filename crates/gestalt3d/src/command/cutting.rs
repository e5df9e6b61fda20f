//! The options of every subcommand that cuts up a scene, and how its objects are reported.

use clap::ValueEnum;
use gestalt3d::{Rooms, Segment, Segmented, Segmenter, geometry::Support, models::Setting};
use serde_json::{Value, json};

use super::{choosing::unit, item::Origin};

#[derive(Clone, Copy, ValueEnum)]
enum SupportName {
    /// A floor or a tabletop
    Plane,
    /// Uneven ground
    Ground,
    /// Remove nothing
    None,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for cutting up a scene, in the file's unit")]
pub struct Cutting {
    /// What the objects stand on [default: ground under an uneven street, else a plane]
    #[arg(long)]
    support: Option<SupportName>,
    /// The widest gap within one object [default: 8 point spacings]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    tolerance: Option<f32>,
    /// The side of the voxels that are clustered [default: 2.5 point spacings]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    voxel: Option<f32>,
    /// The height up to which a point is part of the support [default: a plane's noise, or 0.25 m]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    clearance: Option<f32>,
    /// The fewest points of an object [default: 100, or 20 in a street or in a small cloud]
    #[arg(long, value_name = "N")]
    min_points: Option<usize>,
    /// Leave things that touch as one object
    #[arg(long)]
    keep_touching: bool,
    /// The scene's unit: m, cm, mm, ft, in, or the metres in one [default: by its size]
    #[arg(long, value_name = "UNIT", value_parser = unit)]
    unit: Option<f64>,
}

fn length(text: &str) -> Result<f32, &'static str> {
    let length = text
        .parse()
        .ok()
        .filter(|length: &f32| length.is_normal() && *length > 0.0);
    length.ok_or("expected a positive length")
}

impl Cutting {
    pub fn in_unit(&self, mut rooms: Rooms) -> Rooms {
        rooms.unit = self.unit;
        rooms
    }

    pub fn segmenter(&self, up: Option<[f64; 3]>, seed: u64) -> Segmenter {
        let mut segmenter = Segmenter::default();
        segmenter.support = match self.support {
            None => Support::Auto,
            Some(SupportName::Plane) => Support::Plane,
            Some(SupportName::Ground) => Support::Ground,
            Some(SupportName::None) => Support::None,
        };
        (segmenter.voxel, segmenter.tolerance) = (self.voxel, self.tolerance);
        (segmenter.clearance, segmenter.min_points) = (self.clearance, self.min_points);
        (segmenter.keep_touching, segmenter.unit) = (self.keep_touching, self.unit);
        (segmenter.up, segmenter.seed) = (up, seed);
        segmenter
    }
}

/// What was removed and what was left, for standard error.
pub fn summary(
    origin: &Origin,
    Segmented {
        scene,
        room,
        setting,
        ..
    }: &Segmented,
) -> String {
    let [x, y, z] = scene.up;
    let support = match scene.support {
        _ if room.is_some() => format!("in a room whose vertical is {x:.3},{y:.3},{z:.3}"),
        Support::Plane => format!("on a plane that faces {x:.3},{y:.3},{z:.3}"),
        Support::Ground => "on the ground".into(),
        _ => "and no supporting plane was removed".into(),
    };
    let objects = match scene.objects.len() {
        0 => "no objects".into(),
        1 => "1 object".into(),
        count => format!("{count} objects"),
    };
    let doubt = match setting {
        Some(why @ Setting::Unit(_)) => format!(" ({why}: give --unit to have it named as one)"),
        _ => String::new(),
    };
    format!("{origin}: {objects} {support}{doubt}")
}

/// An object's box and point count, as JSON and as text.
pub fn extent(
    Segment {
        indices,
        center,
        size,
        axes,
        ..
    }: &Segment,
) -> (Value, String) {
    let ([x, y, z], [length, width, height], points) = (center, size, indices.len());
    let digits = (2.0 - length.max(*height).log10().floor()).clamp(0.0, 9.0) as usize;
    (
        json!({ "center": center, "size": size, "axes": axes, "points": points }),
        format!(
            "{length:.digits$} x {width:.digits$} x {height:.digits$} at {x:.digits$} {y:.digits$} {z:.digits$}, {points} points"
        ),
    )
}
