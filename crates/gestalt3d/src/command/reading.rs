//! The options of every subcommand that reads a shape file.

use std::path::{Path, PathBuf};

use gestalt3d::formats::{
    Cause, Columns, Decimal, DepthUnit, Error, Format, FrameRange, Intrinsics, Kind, Sensor,
    check_output,
};
use gestalt3d::{Contents, ReadOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Options for files that do not explain themselves")]
pub struct Reading {
    /// Read as if the file had this extension, such as ply or csv
    #[arg(long, value_name = "EXTENSION")]
    format: Option<Format>,
    /// Text, NPY, .bin: the columns of x,y,z[,nx,ny,nz][,intensity], by name or counted from 1
    #[arg(long, value_name = "X,Y,Z")]
    columns: Option<Columns>,
    /// Text: pass over this many lines at the top
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,
    /// Text: the decimal mark
    #[arg(long, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// .bin: kitti, nuscenes, sydney, the floats in a point such as 6, or its doubles such as 3xf64 [default: from the values]
    #[arg(long, value_name = "NAME|N")]
    sensor: Option<Sensor>,
    /// Depth image: the camera in pixels, or a file with its matrix [default: from intrinsics.txt or scene_camera.json near the image, or a bag's CameraInfo]
    #[arg(long, value_name = "FX,FY,CX,CY|FILE")]
    intrinsics: Option<Intrinsics>,
    /// Depth image: mm, cm, m, sunrgbd, the steps in a metre (5000) or the metres in a step (0.0001) [default: from the layout, or mm]
    #[arg(long, value_name = "UNIT")]
    depth_unit: Option<DepthUnit>,
    /// Bag: the topic with the clouds or depth images [default: the only one]
    #[arg(long, value_name = "NAME")]
    topic: Option<String>,
    /// Bag: one frame, counted from 0, or a range such as 10:20, or ::5 for every fifth [default: all]
    #[arg(long, alias = "frames", value_name = "N|START:END:STEP")]
    frame: Option<FrameRange>,
}

impl Reading {
    /// [`check_output`], with the files that these options name among the inputs. Every output goes through it.
    pub fn guard<'a>(
        &'a self,
        output: &Path,
        kind: Kind,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Error> {
        let camera = match &self.intrinsics {
            Some(Intrinsics::File(file)) => Some(file),
            _ => None,
        };
        check_output(output, kind, inputs.into_iter().chain(camera))
    }

    /// Reads a second file, which may be of another kind than those that the options are meant for.
    /// `--format` applies to it only if its extension names no format. If it is a bag, it has a `topic`
    /// and a `frame` of its own, and `advice` says how to give those.
    pub fn read_beside(
        &self,
        path: &Path,
        (topic, frame): (Option<&String>, Option<u64>),
        advice: &'static str,
    ) -> Result<Contents, Error> {
        let options = ReadOptions {
            format: Format::of(path).or(self.format),
            topic: topic.or(self.topic.as_ref()).cloned(),
            frames: frame.map(FrameRange::from),
            ..self.options()
        };
        Contents::read(path, &options).map_err(|mut error| {
            if let Cause::Ambiguous {
                option: option @ ("--frame N" | "--topic"),
                ..
            } = &mut *error.cause
            {
                *option = advice;
            }
            error
        })
    }

    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.format,
            columns: self.columns.clone(),
            skip_lines: self.skip_lines.unwrap_or(0),
            decimal: self.decimal,
            sensor: self.sensor,
            intrinsics: self.intrinsics.clone(),
            depth_unit: self.depth_unit,
            topic: self.topic.clone(),
            frames: self.frame,
            ..ReadOptions::default()
        }
    }
}
