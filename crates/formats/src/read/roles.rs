//! Which of a file's fields or columns hold the coordinates, the normal, the intensity and the colour.

use crate::error::{Cause, excerpt, malformed};
use crate::positions::either;
use crate::{Contents, Positions};

/// x, y, z, the normal's x, y, z, the intensity, red, green, blue, and those three packed into 32 bits.
pub const ROLES: usize = 11;
pub const NORMAL: usize = 3;
pub const INTENSITY: usize = 6;
pub const COLOR: usize = 7;
pub const PACKED: usize = 10;

/// Each role's names as [`plain`] gives them, the most certain first.
const NAMES: [&[&str]; ROLES] = [
    &[
        "x",
        "xm",
        "xmm",
        "posx",
        "positionx",
        "pointx",
        "coordx",
        "xcoord",
        "xcoordinate",
        "points0",
        "easting",
        "east",
    ],
    &[
        "y",
        "ym",
        "ymm",
        "posy",
        "positiony",
        "pointy",
        "coordy",
        "ycoord",
        "ycoordinate",
        "points1",
        "northing",
        "north",
    ],
    &[
        "z",
        "zm",
        "zmm",
        "posz",
        "positionz",
        "pointz",
        "coordz",
        "zcoord",
        "zcoordinate",
        "points2",
        "elevation",
        "elev",
        "altitude",
        "height",
    ],
    &["nx", "normalx", "normals0"],
    &["ny", "normaly", "normals1"],
    &["nz", "normalz", "normals2"],
    &[
        "intensity",
        "scalarintensity",
        "intensities",
        "reflectance",
        "reflectivity",
        "remission",
        "i",
    ],
    &["red", "diffusered", "colorred", "colorr", "r", "rf"],
    &["green", "diffusegreen", "colorgreen", "colorg", "g", "gf"],
    &["blue", "diffuseblue", "colorblue", "colorb", "b", "bf"],
    &["rgb", "rgba"],
];

/// For each role, the field that has it. The coordinates always have one; a normal and a colour have all three or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roles(pub [Option<usize>; ROLES]);

/// Sydney's columns are time, intensity, laser, x, y, z, azimuth, range and point id.
pub const SYDNEY: Roles = Roles::from_column(3, Some(1));

/// A name in lower case, without punctuation or a unit in brackets.
pub fn plain(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name).to_lowercase();
    name.chars()
        .take_while(|c| !"([".contains(*c))
        .filter(|c| c.is_alphanumeric())
        .collect()
}

/// Whether a name is that of a coordinate or a normal, in metres or in degrees.
pub fn is_positional(name: &[u8]) -> bool {
    let angles = ["lat", "latitude", "lon", "long", "longitude", "azimuth"];
    NAMES[..INTENSITY]
        .concat()
        .iter()
        .chain(&angles)
        .any(|known| *known == plain(name))
}

/// The first of the fields with each role's most certain name.
fn find(names: &[String]) -> [Option<usize>; ROLES] {
    NAMES.map(|aliases| {
        aliases
            .iter()
            .find_map(|alias| names.iter().position(|name| name == alias))
    })
}

impl Roles {
    /// The coordinates in three fields from `x` on, and perhaps an intensity.
    pub const fn from_column(x: usize, intensity: Option<usize>) -> Self {
        let mut roles = [None; ROLES];
        (roles[0], roles[1], roles[2]) = (Some(x), Some(x + 1), Some(x + 2));
        roles[INTENSITY] = intensity;
        Self(roles)
    }

    /// Gives three roles from `role` on to as many fields from `first` on.
    pub fn with_three(mut self, role: usize, first: Option<usize>) -> Self {
        (0..3).for_each(|step| self.0[role + step] = first.map(|first| first + step));
        self
    }

    /// Adds the colour that the fields' names show, if those fields have no role yet.
    pub fn with_named_color<T: AsRef<[u8]>>(mut self, fields: &[T]) -> Self {
        let names = Vec::from_iter(fields.iter().map(|field| plain(field.as_ref())));
        let [.., red, green, blue, packed] =
            find(&names).map(|field| field.filter(|&field| self.of(field).is_none()));
        self.0[COLOR..].copy_from_slice(&match [red, green, blue].contains(&None) {
            true => [None, None, None, packed],
            false => [red, green, blue, None],
        });
        self
    }

    /// Gives up the colour unless each of its fields `is_fit`, which is also told whether it is packed.
    pub fn with_color_if(mut self, is_fit: impl Fn(usize, bool) -> bool) -> Self {
        if !(COLOR..ROLES)
            .all(|role| self.0[role].is_none_or(|field| is_fit(field, role == PACKED)))
        {
            self.0[COLOR..].fill(None);
        }
        self
    }

    pub fn named<T: AsRef<[u8]>>(fields: &[T]) -> Result<Self, Cause> {
        let names: Vec<String> = fields.iter().map(|field| plain(field.as_ref())).collect();
        let mut roles = find(&names);
        roles[COLOR..].fill(None);
        if roles[..NORMAL].contains(&None) {
            let fields: Vec<_> = fields
                .iter()
                .take(12)
                .map(|field| excerpt(field.as_ref()))
                .collect();
            return Err(malformed!("there are no x, y, z fields among {fields:?}"));
        }
        for &field in roles[..NORMAL].iter().flatten() {
            if names[field + 1..].contains(&names[field]) {
                return Err(malformed!("two fields are named {:?}", names[field]));
            }
        }
        if roles[NORMAL..INTENSITY].contains(&None) {
            roles[NORMAL..INTENSITY].fill(None);
        }
        // Before the coordinates, `i` is an index.
        roles[INTENSITY] =
            roles[INTENSITY].filter(|&field| names[field] != "i" || Some(field) > roles[0]);
        Ok(Self(roles).with_named_color(fields))
    }

    pub fn of(&self, field: usize) -> Option<usize> {
        self.0.iter().position(|&holder| holder == Some(field))
    }

    /// The names of the fields that have no role, but for padding.
    pub fn unread<T: AsRef<[u8]>>(&self, fields: &[T]) -> Vec<String> {
        let idle = fields
            .iter()
            .enumerate()
            .filter(|&(field, name)| self.of(field).is_none() && !plain(name.as_ref()).is_empty());
        idle.map(|(_, name)| excerpt(name.as_ref())).collect()
    }

    /// Empty contents with these roles, and room for `room` points.
    pub fn contents(&self, single: bool, room: usize) -> Result<Contents, Cause> {
        let mut contents = Contents::new(if single {
            Positions::Single(Vec::new())
        } else {
            Positions::Double(Vec::new())
        });
        let no_memory =
            |_| Cause::Unsupported(format!("there is not enough memory for {room} points"));
        either!(&mut contents.positions, points => points.try_reserve_exact(room))
            .map_err(no_memory)?;
        if self.0[NORMAL].is_some() {
            contents
                .normals
                .insert(Vec::new())
                .try_reserve_exact(room)
                .map_err(no_memory)?;
        }
        if self.0[INTENSITY].is_some() {
            contents
                .intensity
                .insert(Vec::new())
                .try_reserve_exact(room)
                .map_err(no_memory)?;
        }
        if self.0[COLOR].is_some() {
            contents.shades = Some(Vec::new());
        } else if self.0[PACKED].is_some() {
            contents.colors = Some(Vec::new());
        }
        Ok(contents)
    }
}

impl Contents {
    /// Adds a point with a value for each role, of which it keeps those that it has. A packed colour
    /// must have been [unpacked](Roles::unpack).
    #[inline]
    pub(crate) fn push(&mut self, values: [f64; ROLES]) {
        let [x, y, z, nx, ny, nz, intensity, color @ .., _] = values;
        self.positions.push([x, y, z]);
        if let Some(normals) = &mut self.normals {
            normals.push([nx as f32, ny as f32, nz as f32]);
        }
        if let Some(intensities) = &mut self.intensity {
            intensities.push(intensity as f32);
        }
        if let Some(shades) = &mut self.shades {
            shades.push(color.map(|value| value as f32));
        } else if let Some(colors) = &mut self.colors {
            colors.push(color.map(|value| value as u8));
        }
    }
}
