use gestalt3d_models::{Evidence, Known, Rejection, Vote, fit_temperature, softmax};

use crate::changed;

#[test]
fn the_temperature_brings_confidence_to_the_accuracy() {
    let sure = changed(Evidence::default(), |sure| sure.logits = vec![20.0, 0.0]);
    let temperature = fit_temperature((0..1000).map(|n| (&sure, usize::from(n % 4 == 0))));
    assert!((softmax(&sure.logits, temperature)[0] - 0.75).abs() < 1e-3);
    // Eight right answers of eight are not certainty.
    let temperature = fit_temperature([(&sure, 0); 8]);
    assert!((softmax(&sure.logits, temperature)[0] - 0.9).abs() < 1e-3);
}

#[test]
fn novelty_is_the_turn_from_the_nearest_class_and_its_limit_rejects_under_2_percent() {
    let known = Known::around([(&[3.0, 0.0, 0.0][..], 0), (&[0.0, 1.0, 0.0], 1)]);
    assert!((known.novelty(&[0.0, 8.0, 6.0]) - 0.2).abs() < 1e-6);
    assert_eq!(known.novelty(&[0.0; 3]), 1.0);
    let novelties = Vec::from_iter((0..1000).map(|n| n as f32 / 1000.0));
    let limit = known.limited(novelties.clone()).limit;
    assert!((10..20).contains(&novelties.iter().filter(|&&n| n > limit).count()));
}

#[test]
fn a_vote_is_the_mean_of_the_logits() {
    // The mean of the probabilities would choose class 0.
    let vote = Vote::new([&[2.0, 0.0][..], &[2.0, 0.0], &[0.0, 7.0]]);
    assert_eq!((vote.class(), vote.logits[0]), (1, 4.0 / 3.0));
    assert!((vote.confidence() - 1.0 / (1.0 + (-1.0_f32).exp())).abs() < 1e-6);
}

#[test]
fn with_radii_novelty_is_the_distance_to_a_prototype_in_its_own_radius() {
    let mut known = Known::around([(&[1.0, 0.0][..], 0), (&[0.0, 1.0], 1)]);
    known.radii = vec![10.0, 1.0];
    // It is nearer to the second, but well within the first.
    assert!((known.novelty(&[-2.0, 4.0]) - 0.5).abs() < 1e-6);
}

#[test]
fn the_doubts_are_a_low_greatest_logit_and_the_lead_of_the_extra_output() {
    let rejection = changed(Rejection::default(), |own| {
        (own.weights, own.bias) = (vec![2.0, -1.0], 0.5)
    });
    let evidence = changed(Evidence::default(), |own| {
        (own.logits, own.features) = (vec![1.0, 3.0], vec![4.0, 1.0])
    });
    assert_eq!(rejection.doubts(&evidence), [-3.0, 4.5]);
}
