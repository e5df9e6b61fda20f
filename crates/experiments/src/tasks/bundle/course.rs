//! A bundled classifier's run, from its data to its result.

use anyhow::Result;
use gestalt3d_models::Model;

use super::{
    furniture,
    judge::{accuracy, calibration_error, judge, judge_samples, nearest_class, tally},
    material::{Extras, Material},
    oriented::headings_found,
    parts,
    real::Side,
    recipes::Stock,
    rehearsal::{Rehearsal, Rejected},
    rejecting, street, unseen,
};
use crate::{
    catalog::{plan::Plan, run::Bundle, settings::HeldOut},
    results::{history::History, record::Record},
    training::{
        context::Context,
        mixture::{Mixture, Sample},
        runner::Runner,
    },
};

/// The samples that calibrate the answers on views.
const DRAWN: usize = 3000;
/// The default model is less cautious than the others, and calls more of the undamaged validation objects unknown.
const REJECTED: Rejected = [0.03, 0.01];
/// The same for views. Many real regions of furniture are fragments that no class fits well.
const VIEWS_REJECTED: Rejected = [0.06, 0.03];
const FURNITURE_VIEWS_REJECTED: Rejected = [0.01, 0.03];
const UP: [f32; 3] = [0.0, 0.0, 1.0];

/// Trains a model from the weights of any `start`, calibrates it, and scores it.
pub fn run(
    runner: &Runner,
    plan: &Plan,
    kind: Bundle,
    start: Option<&Model>,
) -> Result<(Model, Record)> {
    if kind == Bundle::Street {
        return street::run(runner, plan);
    }
    let material = Material::gather(runner.context, plan, kind)?;
    let trained = match kind {
        Bundle::Base => train_base(runner, plan, &material)?,
        _ => train(runner, plan, kind, &material, start)?,
    };
    score(runner.context, plan, kind, &material, trained)
}

/// Scores a `trained` model as its run did, and takes from the `recorded` result what it cannot measure.
pub fn rescore(
    context: &Context,
    plan: &Plan,
    kind: Bundle,
    trained: (Model, History),
    recorded: &Record,
) -> Result<(Model, Record)> {
    match kind {
        Bundle::Street => street::rescore(context, trained.0, recorded),
        _ => score(
            context,
            plan,
            kind,
            &Material::gather(context, plan, kind)?,
            trained,
        ),
    }
}

fn train_base(runner: &Runner, plan: &Plan, material: &Material) -> Result<(Model, History)> {
    let (settings, mut objects) = (&plan.settings, material.objects.clone());
    let meshes = material.stock(Side::Training).meshes;
    if !meshes.is_empty() {
        objects.training = furniture::training_set(meshes, &objects.classes, &settings.design)?;
    }
    let (model, history) = runner.train(plan, &objects, settings.training.seed, None, None)?;
    let rehearsal = Rehearsal::new(
        &model,
        &objects.training,
        &material.spared,
        settings.sampling.wear.as_ref(),
    )?;
    Ok((rehearsal.calibrate(model, &[&rehearsal])?, history))
}

fn train(
    runner: &Runner,
    plan: &Plan,
    kind: Bundle,
    material: &Material,
    start: Option<&Model>,
) -> Result<(Model, History)> {
    let (objects, design) = (&material.objects, &plan.settings.design);
    let [training, validation] =
        [Side::Training, Side::Validation].map(|side| material.stock(side));
    let mixture = |parts| Mixture {
        parts,
        left_right_axes: objects.left_right_axes.clone(),
    };
    let mut all = mixture(training.known(kind)?);
    all.parts.extend(training.unknown(kind));
    let (mut model, history) = rejecting::train(runner, plan, (objects, &all), None, start)?;
    Extras::credit(&mut model.provenance, kind);

    let rehearsal = Rehearsal::new(
        &model,
        &objects.training,
        &material.spared,
        plan.settings.sampling.wear.as_ref(),
    )?;
    model = rehearsal.calibrate(model, &[&rehearsal])?;
    if matches!(kind, Bundle::Everyday | Bundle::Unseen) {
        model = rehearsal.tighten(model, REJECTED)?;
    }
    if design.takes_cues() {
        let views = mixture(validation.known(kind)?).samples(design, "views", DRAWN)?;
        let real = [regions(validation, None)?, regions(validation, Some(UP))?].concat();
        model = rehearsal.calibrate_views(
            model,
            &views,
            &real,
            if kind == Bundle::Everyday {
                VIEWS_REJECTED
            } else {
                FURNITURE_VIEWS_REJECTED
            },
        )?;
    }
    Ok((model, history))
}

/// The real furniture of a `stock`, with its viewpoint and with this vertical.
fn regions(stock: Stock, up: Option<[f32; 3]>) -> Result<Vec<Sample>> {
    let regions = stock.real.furniture.iter();
    regions
        .map(|(class, cloud)| {
            Ok(Sample {
                up,
                ..Sample::new(cloud.clone(), stock.index(class)?)
            })
        })
        .collect()
}

fn score(
    context: &Context,
    plan: &Plan,
    kind: Bundle,
    material: &Material,
    (mut model, history): (Model, History),
) -> Result<(Model, Record)> {
    let (objects, test) = (&material.objects, material.stock(Side::Test));
    let mut record =
        Record::unscored(plan, model.architecture(), &[history], objects.copy.clone())?;
    if let Some(withheld) = &material.withheld {
        unseen::measure(&model, objects, withheld, &mut record)?;
    } else {
        tally(&mut record, test.objects, &judge(&model, test.objects)?);
        let on_test = plan.settings.scoring.split == HeldOut::Test;
        model.provenance.accuracy = on_test.then_some(record.value);
    }
    if kind != Bundle::Base {
        test.non_objects().measure(&model, &mut record)?;
    }
    if plan.settings.design.takes_cues() {
        measure_regions(&model, test, &mut record)?;
    }
    match kind {
        Bundle::Everyday => {
            let standing = test.objects.iter().map(|object| {
                Ok(Sample {
                    up: Some(UP),
                    ..Sample::of(object)?
                })
            });
            let verdicts = judge_samples(&model, &standing.collect::<Result<Vec<_>>>()?)?;
            record.note(
                "nearest_class_with_vertical",
                nearest_class(test.classes, &verdicts),
            );
            parts::measure(context, &model, &mut record)?
        }
        Bundle::Furniture => furniture::measure(&model, test.meshes, &mut record)?,
        Bundle::Oriented => record.note(
            "heading_within_15_degrees",
            headings_found(&model, test.objects)?,
        ),
        _ => {}
    }
    Ok((model, record.of_one_trial()))
}

/// Scores the real furniture with both cues, and with each left out that the model can do without.
fn measure_regions(model: &Model, stock: Stock, record: &mut Record) -> Result<()> {
    record.note("regions_scored", stock.real.furniture.len() as f64);
    let mut ways = vec![("regions", regions(stock, Some(UP))?)];
    if !model.architecture().design().is_upright() {
        ways.push(("regions_without_vertical", regions(stock, None)?));
    }
    let mut unplaced = regions(stock, None)?;
    for sample in &mut unplaced {
        let within = sample.cloud.to_global(sample.cloud.points()[0]);
        sample.cloud = std::mem::take(&mut sample.cloud).with_viewpoint(within);
    }
    ways.push(("regions_without_cues", unplaced));
    for (key, samples) in ways {
        let verdicts = judge_samples(model, &samples)?;
        record.note(key, accuracy(stock.classes, &verdicts));
        record.note(
            &format!("{key}_nearest_class"),
            nearest_class(stock.classes, &verdicts),
        );
        record.note(
            &format!("{key}_calibration_error"),
            calibration_error(stock.classes, &verdicts),
        );
    }
    Ok(())
}
