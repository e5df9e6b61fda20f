//! What the networks are told of any two regions: their forms, their border and their setting. All of it
//! follows from sums, so it costs the same however large they are. None depends on their heading.

use super::{
    Patchwork,
    contact::{Contact, MEASURES},
    log,
    region::{FORM_CUES, Region},
    signed_log,
};

const PAIR: usize = 11;
const BORDER: usize = 17;
const SETTING: usize = 9;
pub(super) const COUNT: usize = 3 * FORM_CUES + PAIR + MEASURES + BORDER + SETTING;

/// Adds [`COUNT`] cues. `a` is the larger region, and has the contact's first side.
pub(super) fn add(cues: &mut Vec<f32>, work: &Patchwork, [a, b]: [&Region; 2], contact: &Contact) {
    cues.extend(a.form.cues);
    cues.extend(b.form.cues);
    cues.extend((a.sums + b.sums).form(work).cues);
    cues.extend(pair(work, a, b));
    cues.extend((contact.measures / contact.pairs.max(1.0)).iter());
    cues.extend(border(a, b, contact));
    cues.extend(setting(work, a, b));
}

fn pair(work: &Patchwork, a: &Region, b: &Region) -> [f32; PAIR] {
    let offset = b.form.center - a.form.center;
    let distance = offset.norm().max(0.01);
    let deeper = work.sight.as_ref().map_or(0.0, |sight| {
        let ray = a.form.center - sight.eye;
        offset.dot(&ray) / ray.norm().max(1.0) / distance
    });
    [
        log(distance),
        offset.z / distance,
        deeper,
        signed_log(a.form.normal.dot(&offset)),
        signed_log(-b.form.normal.dot(&offset)),
        (b.form.normal - a.form.normal).dot(&offset) / distance,
        a.form.normal.dot(&b.form.normal),
        log((a.form.tightness * offset).dot(&offset)),
        log((b.form.tightness * offset).dot(&offset)),
        signed_log(b.sums.high - a.sums.high),
        signed_log(b.sums.low - a.sums.low),
    ]
}

fn border(a: &Region, b: &Region, contact: &Contact) -> [f32; BORDER] {
    let pairs = contact.pairs;
    if pairs == 0.0 {
        return [0.0; BORDER];
    }
    let [p, q] = contact.sides.map(|side| side.center / pairs);
    let [m, n] = contact.sides.map(|side| side.normal / pairs);
    let middle = (p + q) / 2.0;
    [
        1.0,
        log(pairs),
        log(1.0 + pairs / b.sums.count.sqrt()),
        pairs / a.border,
        pairs / b.border,
        signed_log(contact.sides[0].step / pairs),
        signed_log(contact.sides[1].step / pairs),
        m.z,
        n.z,
        m.dot(&n),
        (q - p).z / (q - p).norm().max(0.01),
        signed_log(m.dot(&(b.form.center - p))),
        signed_log(n.dot(&(a.form.center - q))),
        signed_log(m.dot(&(a.form.center - p))),
        signed_log(n.dot(&(b.form.center - q))),
        signed_log(a.sums.high - middle.z),
        signed_log(b.sums.high - middle.z),
    ]
}

/// Shape alone cannot tell a sofa from a stack of cartons, but size makes one likelier.
fn setting(work: &Patchwork, a: &Region, b: &Region) -> [f32; SETTING] {
    let [own, other] = [a, b].map(|region| &work.clusters[region.cluster]);
    let [length, width, height] = own
        .bounds
        .size
        .map(|side| log((side as f32 + 1.0) * work.metres));
    [
        log(work.metres),
        log(work.noise + 0.03),
        f32::from(work.sight.is_some()),
        f32::from(a.cluster == b.cluster),
        log(a.sums.count / own.voxels),
        log(b.sums.count / other.voxels),
        length,
        width,
        height,
    ]
}
