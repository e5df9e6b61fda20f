//! OFF: counts, a vertex a line, a face a line.

use super::faces::{Faces, corner};
use super::source::Source;
use crate::error::{Cause, Result, excerpt, malformed};
use crate::{Contents, Format, Positions};

struct Header {
    normals: bool,
    vertices: u64,
    faces: u64,
    edges: u64,
}

pub fn read(mut source: Source) -> Result<Contents> {
    let header = read_header(&mut source)?;
    let room = source.room("vertices", header.vertices, "0 0 0\n".len())?;
    let mut faces = Faces::with_capacity(source.room("faces", header.faces, "3 0 0 0\n".len())?);

    let mut points = Vec::with_capacity(room);
    let mut normals = header.normals.then(Vec::new);
    let (mut width, mut shades) = (None, Vec::new());
    for index in 0..header.vertices {
        let mut line = source.promised_line("vertices", index, header.vertices)?;
        points.push(line.point()?);
        if let Some(normals) = &mut normals {
            normals.push(line.point()?.map(|value| value as f32));
        }
        // A face that a wrong count turns into a vertex shows by its width.
        let extra = { line }.skip_numbers()?;
        if extra >= 3 {
            shades.push(line.point()?.map(|value| value as f32));
        }
        if *width.get_or_insert(extra) != extra {
            let cause = malformed!(
                "vertex {} of {} has another number of values than the first",
                index + 1,
                header.vertices
            );
            return Err(line.fault(cause));
        }
    }

    let mut corners = Vec::new();
    for index in 0..header.faces {
        let mut line = source.promised_line("faces", index, header.faces)?;
        corners.clear();
        for _ in 0..line.count()? {
            corners
                .push(corner(line.integer()?, header.vertices).map_err(|cause| line.fault(cause))?);
        }
        line.skip_numbers()?;
        faces.push(&corners)?;
    }

    // The count of edges is mostly idle, but some programs do list them.
    for _ in 0..header.edges {
        match source.line()? {
            Some(line) if line.words().count() != 2 => {
                return Err(line.fault(malformed!(
                    "the file holds more data than its header counts"
                )));
            }
            Some(_) => {}
            None => break,
        }
    }
    source.expect_no_line()?;

    let mut contents = Contents::new(Positions::Double(points));
    contents.normals = normals;
    contents.triangles = faces.triangulate(&contents.positions)?;
    contents.shades = (!shades.is_empty()).then_some(shades);
    match width {
        Some(1) => contents.unread.push("colour indices".into()),
        Some(2 | 5..) => contents.unread.push("texture coordinates".into()),
        _ => {}
    }
    Ok(contents)
}

/// Reads `[ST][C][N]OFF`, which is optional, and the counts, which may be joined to it.
fn read_header(source: &mut Source) -> Result<Header> {
    let no_counts =
        || malformed!("the file is cut short: it ends before the counts of vertices and faces");
    let mut line = source.line()?.ok_or_else(no_counts)?;
    let text = line.text.trim_ascii();
    let (keyword, rest) = text.split_at(
        text.iter()
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count(),
    );
    let prefix = match keyword.to_ascii_uppercase().strip_suffix(b"OFF") {
        Some(prefix) if prefix.iter().all(|letter| b"STCN".contains(letter)) => {
            &keyword[..prefix.len()]
        }
        None if keyword.is_empty() && { line }.count().is_ok() => keyword,
        _ => {
            let found = format!("it starts with {:?}", excerpt(text));
            return Err(Cause::WrongFormat {
                expected: Format::Off,
                found,
            }
            .into());
        }
    };
    line.text = rest;
    if keyword.ends_with(b"nOFF") || { line }.word() == Some(b"BINARY") {
        return Err(
            Cause::Unsupported("OFF is read as text and in three dimensions only".into()).into(),
        );
    }
    let normals = prefix.to_ascii_uppercase().contains(&b'N');
    if line.is_done() {
        line = source.line()?.ok_or_else(no_counts)?;
    }
    let (vertices, faces) = (line.count()?, line.count()?);
    let edges = if line.is_done() { 0 } else { line.count()? };
    line.expect_done()?;
    Ok(Header {
        normals,
        vertices,
        faces,
        edges,
    })
}
