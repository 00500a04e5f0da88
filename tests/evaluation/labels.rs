//! Labelling the wild set from keyframes.

use crate::footage::real::*;
use rayon::prelude::*;
use rcacf::eval::{self, Target};
use rcacf::label::{self, Keyframe, Labeller, Row};
use rcacf::nalgebra::Vector4;
use rcacf::{BoundingBox, Config, Status};

fn labeller(target: &Target) -> Labeller {
    Labeller::new(&Config::default(), 0..target.frames().len())
}

/// A row for each frame, from the true boxes of these frames.
fn rows(labeller: &mut Labeller, target: &Target, keyframes: &[usize]) -> Vec<Row> {
    let keyframes = keyframes.iter().map(|&index| {
        let bbox = Vector4::from(target.truth()[index].unwrap());
        (index, Keyframe::Box(bbox.cast::<f64>().into()))
    });
    labeller.set_targets(vec![label::Target::new(target.name(), keyframes)]).unwrap();
    while let Some(index) = labeller.next_frame() {
        let picture = eval::read_image(&target.frames()[index]).unwrap().into_rgb8();
        labeller.feed(&frame(&picture)).unwrap();
    }
    let rows = labeller.tracks().remove(0).rows;
    assert_eq!(rows.len(), target.frames().len());
    rows
}

/// The IoU of each frame that has a true box, and whether it is flagged.
fn judged_from_three_keyframes(target: &Target) -> Vec<(f64, bool)> {
    let truth = target.truth();
    let keyframes = [1, 3, 5].into_iter().filter_map(|sixths| {
        (truth.len() * sixths / 6..truth.len()).find(|&index| truth[index].is_some())
    });
    let rows = rows(&mut labeller(target), target, &Vec::from_iter(keyframes));
    let judged = |row: &Row| {
        Some((truth[row.frame]?.iou(&row.bounding_box()).into(), row.status != Status::Tracking))
    };
    rows.iter().filter_map(judged).collect()
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn three_keyframes_label_a_clip_and_its_bad_frames_are_flagged() {
    let clips: Vec<_> = wild_set().par_iter().map(judged_from_three_keyframes).collect();
    let overlap = mean(clips.iter().map(|frames| mean(frames.iter().map(|(iou, _)| *iou))));
    let [bad, good] = [0.0..0.5, 0.7..1.1].map(|ious| {
        let frames = clips.iter().flatten().filter(|(iou, _)| ious.contains(iou));
        mean(frames.map(|(_, is_flagged)| f64::from(*is_flagged)))
    });
    println!("mean IoU {overlap:.3}; flagged: {bad:.3} of bad frames, and {good:.3} of good ones");
    assert!(overlap >= 0.75 && bad >= 0.5 && good <= 0.1);
}

/// How many it takes for an IoU of 0.7 on 95 % of the frames. The first two are at the ends, and each new
/// one goes to the worst frame.
fn keyframes_needed(target: &Target, mut boxes: impl FnMut(&[usize]) -> Vec<BoundingBox>) -> usize {
    let mut keyframes = vec![0, target.truth().len() - 1];
    loop {
        let pairs = target.truth().iter().zip(boxes(&keyframes));
        let ious = Vec::from_iter(pairs.map(|(truth, bbox)| truth.map_or(1.0, |it| it.iou(&bbox))));
        if mean(ious.iter().map(|&iou| f64::from(iou >= 0.7))) >= 0.95 {
            return keyframes.len();
        }
        keyframes.extend((0..ious.len()).min_by(|&a, &b| ious[a].total_cmp(&ious[b])));
        keyframes.sort();
    }
}

fn interpolated(target: &Target, keyframes: &[usize]) -> Vec<BoundingBox> {
    let numbers = |index: usize| Vector4::from(target.truth()[index].unwrap());
    let between = keyframes.windows(2).flat_map(|ends| {
        let (from, to, len) = (numbers(ends[0]), numbers(ends[1]), ends[1] - ends[0]);
        (1..=len).map(move |step| from.lerp(&to, step as f32 / len as f32))
    });
    [numbers(0)].into_iter().chain(between).map(Into::into).collect()
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn the_walkers_take_fewer_keyframes_than_with_linear_interpolation() {
    let walkers = wild_set().into_par_iter().filter(|target| target.name().starts_with("mot15"));
    let counts = walkers.map(|walker| {
        let mut labeller = labeller(&walker);
        let tracked = keyframes_needed(&walker, |keyframes| {
            rows(&mut labeller, &walker, keyframes).iter().map(Row::bounding_box).collect()
        });
        (tracked, keyframes_needed(&walker, |keyframes| interpolated(&walker, keyframes)))
    });
    let (tracked, linear): (Vec<_>, Vec<_>) = counts.unzip();
    println!("keyframes: {tracked:?}, and {linear:?} with linear interpolation");
    assert!(tracked.iter().sum::<usize>() < linear.iter().sum());
}
