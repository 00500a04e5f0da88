//! Following with a detector, a change of resolution, and a crowd, on the wild set.

use image::imageops;
use rayon::prelude::*;
use rcacf::eval::{self, Contender, Target};
use rcacf::{BoundingBox, CameraChange, Config, Correction, Detection, MultiTracker};

use crate::footage;
use crate::footage::real::*;

/// The AUC alone, with a late detector, and with half the resolution from the middle on.
fn scores(target: &Target) -> [f64; 3] {
    let (mut pictures, truth) = (pictures(target), target.truth());
    let tracker = start(target, &pictures.next().unwrap(), &Config::default());
    let (mut trackers, mut tracks) =
        ([(); 3].map(|()| tracker.clone()), [(); 3].map(|()| vec![truth[0].unwrap()]));
    for (index, picture) in (1usize..).zip(pictures) {
        let [alone, helped, halved] = &mut trackers;
        tracks[0].push(alone.update(&frame(&picture)).unwrap().bbox);

        helped.update(&frame(&picture)).unwrap();
        if let Some(detected) =
            truth[index.saturating_sub(5)].filter(|_| index % 10 == 5 && index > 5)
        {
            helped
                .correct_with(
                    &frame(&picture),
                    Correction::from(detected).for_frame(index as u64 - 5),
                )
                .unwrap();
        }
        tracks[1].push(helped.estimate().bbox);

        let (width, height, middle) = (picture.width() / 2, picture.height() / 2, truth.len() / 2);
        if index == middle {
            halved.report_camera_change(CameraChange::Resolution { width, height }).unwrap();
        }
        let (shown, scale) = if index < middle {
            (picture, 1.0)
        } else {
            (imageops::thumbnail(&picture, width, height), 2.0)
        };
        let bbox = halved.update(&frame(&shown)).unwrap().bbox;
        tracks[2].push((bbox.top_left() * scale, bbox.size() * scale).into());
    }
    tracks.map(|track| auc(target, track))
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn a_late_detector_helps_and_an_announced_change_of_resolution_costs_little() {
    let targets = wild_set();
    let scores: Vec<_> = targets.par_iter().map(scores).collect();
    let [alone, helped, halved] =
        [0, 1, 2].map(|column| mean(scores.iter().map(|scores| scores[column])));
    let harmed =
        targets.iter().zip(&scores).filter(|(_, [alone, helped, _])| alone - helped > 0.05);
    let harmed = Vec::from_iter(harmed.map(|(target, scores)| (target.name(), scores)));
    println!(
        "AUC alone {alone:.3}, with the detector {helped:.3}, halved {halved:.3}; harmed: {harmed:.3?}"
    );
    assert!(helped >= alone + 0.06 && harmed.len() <= 6 && halved >= alone - 0.03);
}

/// The AUC alone, and with a detector on every 10th frame. It is 3 frames late, errs by 4 % of the sides, misses
/// one time in ten, and adds two false boxes of about the target's size.
fn scores_with_unlabelled_boxes(target: &Target) -> [f64; 2] {
    let (mut pictures, truth) = (pictures(target), target.truth());
    let mut alone = start(target, &pictures.next().unwrap(), &Config::default());
    let (mut helped, mut rng) = (alone.clone(), fastrand::Rng::with_seed(truth.len() as u64));
    let mut tracks = [(); 2].map(|()| vec![truth[0].unwrap()]);
    for (index, picture) in (1usize..).zip(pictures) {
        let frame = frame(&picture);
        tracks[0].push(alone.update(&frame).unwrap().bbox);
        helped.update(&frame).unwrap();
        if index % 10 == 3 && index > 3 {
            let size = truth[index - 3].unwrap_or(tracks[0][0]).size();
            // The sum of twelve has a deviation of 1.
            let [shift, growth] = [(); 2].map(|()| {
                size.map(|side| 0.04 * side * (0..12).map(|_| rng.f32() - 0.5).sum::<f32>())
            });
            let own = truth[index - 3]
                .map(|own| BoundingBox::from_center(own.center() + shift, size + growth));
            let own = own.filter(|_| rng.f32() > 0.1);
            let others = [(); 2].map(|()| {
                BoundingBox::from_center(
                    frame.bounds().size().map(|side| side * rng.f32()),
                    size * (0.7 + 0.7 * rng.f32()),
                )
            });
            let detections =
                Vec::from_iter(others.into_iter().chain(own).map(|bbox| Detection::new(bbox, 0.8)));
            helped.match_late_detections(&frame, &detections, index as u64 - 3).unwrap();
        }
        tracks[1].push(helped.estimate().bbox);
    }
    tracks.map(|track| auc(target, track))
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn a_detector_helps_though_its_boxes_are_late_unlabelled_and_often_false() {
    let targets = wild_set();
    let scores: Vec<_> = targets.par_iter().map(scores_with_unlabelled_boxes).collect();
    let [alone, helped] = [0, 1].map(|column| mean(scores.iter().map(|scores| scores[column])));
    let harmed = targets.iter().zip(&scores).filter(|(_, [alone, helped])| alone - helped > 0.05);
    let harmed = Vec::from_iter(harmed.map(|(target, scores)| (target.name(), scores)));
    println!("AUC alone {alone:.3}, with the detector {helped:.3}; harmed: {harmed:.3?}");
    assert!(helped >= alone + 0.04 && harmed.len() <= 7);
}

#[test]
#[ignore = "needs RCACF_CROWD"]
fn a_crowd_is_followed_with_a_detector_on_every_frame_or_every_tenth() {
    let crowd = &eval::find_crowds(footage::real("RCACF_CROWD")).unwrap()[0];
    let cases = [(1, 0.375), (10, 0.365)]
        .into_par_iter()
        .flat_map(|case| presets().map(|config| (config, case)));
    let verdicts = cases.map(|(config, (period, floor))| {
        let contender = Contender::new(config.preset_name(), config);
        let run = crowd.run(&contender, period.try_into().unwrap()).unwrap();
        let scores = crowd.score(&run.results).scores();
        println!("{}, every {period}: {scores:.3?}", contender.label);
        scores.hota >= floor
    });
    assert_eq!(verdicts.collect::<Vec<_>>(), [true; 4]);
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn the_five_walkers_score_no_lower_together_than_apart() {
    let walkers =
        Vec::from_iter(wild_set().into_iter().filter(|target| target.name().starts_with("mot15")));
    let longest = walkers.iter().max_by_key(|target| target.frames().len()).unwrap();
    let apart = |target: &Target| {
        auc(
            target,
            follow(target, target.truth()[0].unwrap(), &Config::default())
                .iter()
                .map(|estimate| estimate.bbox),
        )
    };
    // Each walker's clip is a stretch of one video, and begins at the frame that is most like its first.
    let video = Vec::from_iter(pictures(longest));
    let firsts = walkers.iter().map(|walker| {
        let first = pictures(walker).next().unwrap();
        let gap = |index: &usize| {
            video[*index]
                .iter()
                .zip(first.iter())
                .step_by(7)
                .map(|(a, b)| u64::from(a.abs_diff(*b)))
                .sum::<u64>()
        };
        (0..video.len()).min_by_key(gap).unwrap()
    });
    let (firsts, mut multi) =
        (Vec::from_iter(firsts), MultiTracker::new(&Config::default()).unwrap());
    let mut tracks = vec![(None, Vec::new()); walkers.len()];
    for (index, picture) in video.iter().enumerate() {
        multi.update(&frame(picture)).unwrap();
        for ((walker, &first), (id, track)) in walkers.iter().zip(&firsts).zip(&mut tracks) {
            if index == first {
                *id = multi.add(&frame(picture), walker.truth()[0].unwrap()).ok();
            }
            track.extend(id.map(|id| multi.estimate(id).unwrap().bbox));
        }
    }
    let together = mean(walkers.iter().zip(tracks).map(|(walker, (_, track))| auc(walker, track)));
    let apart = mean(walkers.iter().map(apart));
    println!("from frames {firsts:?}: AUC together {together:.4}, apart {apart:.4}");
    // One run of each decides it, and another CPU's rounding moves a run by this much.
    assert!(together > apart - 0.02);
}
