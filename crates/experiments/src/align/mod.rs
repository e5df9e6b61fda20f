//! `experiments align`: headings and orientation counts for objects that come without them.

mod footprint;
mod sydney;

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use gestalt3d_datasets::Dataset;
use gestalt3d_descriptors::align;
use gestalt3d_geometry::{Point, Shape, sample_surface};
use rayon::prelude::*;
use serde_json::json;

use crate::{cache::own_seed, cell::parse_dataset, cli::Context};
pub use sydney::{sydney_heading, sydney_orientations};

/// The points taken from a mesh, which are as many as the alignment uses.
const SAMPLES: usize = 4096;

/// The objects' names and their clouds, by class.
type Classes = BTreeMap<String, (Vec<String>, Vec<Vec<Point>>)>;

/// The arguments of `experiments align`.
#[derive(clap::Args)]
pub struct Align {
    /// A dataset, or a folder with a subfolder of upright (z up) shape files for each class
    #[arg(value_name = "FOLDER|DATASET")]
    objects: PathBuf,
    /// Count each class's looks among this many equal turns [default: 12, or 18 for sydney]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=360))]
    rotations: Option<u16>,
    /// Print a JSON object a line
    #[arg(long)]
    json: bool,
}

impl Align {
    /// Prints a line for each object, with its heading and its class's orientation count.
    pub fn execute(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let name = self.objects.to_str();
        let dataset = name.and_then(|name| parse_dataset(name).ok());
        let classes = match dataset {
            Some(dataset) => read_dataset(context, dataset)?,
            None => read_folder(&self.objects)?,
        };
        let is_sydney = dataset == Some(Dataset::Sydney);
        let usual = if is_sydney { 18 } else { 12 };
        let rotations = self.rotations.unwrap_or(usual).into();

        if !self.json {
            writeln!(out, "file\tclass\theading_degrees\torientations")?;
        }
        for (class, (files, clouds)) in classes {
            let alignment = match is_sydney {
                true => sydney::derive(&class, &clouds, rotations),
                false => align(&clouds, rotations).with_context(|| format!("aligning {class}"))?,
            };
            let count = alignment.orientations;
            for (file, heading) in files.iter().zip(alignment.headings) {
                let degrees = (f64::from(heading).to_degrees() * 10.0).round() % 3600.0 / 10.0;
                if self.json {
                    let line = json!({
                        "file": file, "class": class,
                        "heading_degrees": degrees, "orientations": count,
                    });
                    writeln!(out, "{line}")?;
                } else {
                    writeln!(out, "{file}\t{class}\t{degrees:.1}\t{count}")?;
                }
            }
        }
        Ok(())
    }
}

fn points(shape: Shape) -> gestalt3d_geometry::Result<Vec<Point>> {
    let seed = own_seed(&shape);
    let cloud = match shape {
        Shape::Cloud(cloud) => cloud,
        Shape::Mesh(mesh) => sample_surface(&mesh, SAMPLES, seed)?,
    };
    Ok(cloud.into_points())
}

fn read_dataset(context: &Context, dataset: Dataset) -> Result<Classes> {
    let mut classes = Classes::new();
    for object in context.search.find(dataset)?.read(points)? {
        let (names, clouds) = classes.entry(object.class).or_default();
        names.push(object.name);
        clouds.push(object.value);
    }
    Ok(classes)
}

fn read_folder(folder: &Path) -> Result<Classes> {
    ensure!(
        folder.is_dir(),
        "{} is neither a folder nor one of {}",
        folder.display(),
        Dataset::ALL.map(Dataset::name).join(", ")
    );
    let read = |path: &PathBuf| -> Result<_> {
        let name = path.display().to_string();
        let cloud = points(gestalt3d_formats::read(path)?).context(name.clone())?;
        Ok((name, cloud))
    };
    let classes = gestalt3d_formats::list_classes(folder)?.into_iter();
    classes
        .map(|(class, paths)| Ok((class, paths.par_iter().map(read).collect::<Result<_>>()?)))
        .collect()
}
