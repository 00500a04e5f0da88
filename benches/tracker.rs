//! The cost of the tracker's calls and stages, on generated footage.

#[path = "../tests/scene/mod.rs"]
mod scene;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Bencher, Criterion, criterion_group, criterion_main};
use rcacf::PixelFormat::{Bgr8, Bgra8, Gray8, Rgb8, Rgba8};
use rcacf::background::{AllPatches, NoBackground};
use rcacf::features::{Color, FeatureExtractor, Hog, Intensity, Patch, Stack};
use rcacf::restoration::Ridge;
use rcacf::{BoundingBox, Config, Detection, Frame, MultiTracker, Status, Tracker};
use scene::{Palette, Picture, Scene, Texture, presets, shifted};

const WIDTH: u32 = 640;
const HEIGHT: u32 = 480;

/// A target that circles the middle of the frame, so that the clip can be played in a loop.
struct Clip {
    scene: Scene,
    pictures: Vec<Picture>,
    first_box: BoundingBox,
}

impl Clip {
    fn new(width: u32, height: u32, target_side: f32) -> Self {
        let scene = Scene::with_size(0, Palette::Color, width, height);
        let middle = scene.empty().frame().bounds().center();
        let boxes: [_; 8] = std::array::from_fn(|index| {
            let (down, right) = (index as f32 * std::f32::consts::TAU / 8.0).sin_cos();
            let bbox = BoundingBox::from_center(middle, [target_side; 2]);
            shifted(bbox, 0.06 * target_side * right, 0.06 * target_side * down)
        });
        Self { pictures: boxes.map(|bbox| scene.showing(bbox)).into(), first_box: boxes[0], scene }
    }

    fn usual() -> Self {
        Self::new(WIDTH, HEIGHT, 48.0)
    }

    fn frames(&self) -> Vec<Frame<'_>> {
        self.pictures.iter().map(Picture::frame).collect()
    }

    fn start(&self, config: &Config) -> Tracker {
        Tracker::init(&self.pictures[0].frame(), self.first_box, config).unwrap()
    }

    /// Times updates on `frames`, which show this clip.
    fn time_updates(&self, bencher: &mut Bencher, config: &Config, frames: &[Frame]) {
        let mut tracker = Tracker::init(&frames[0], self.first_box, config).unwrap();
        let mut frames = frames.iter().cycle().skip(1);
        bencher.iter(|| tracker.update(frames.next().unwrap()).unwrap());
        assert_ne!(tracker.estimate().status, Status::Lost, "this timed a search");
    }
}

fn calls(criterion: &mut Criterion) {
    let clip = Clip::usual();
    for (preset, config) in presets() {
        criterion.bench_function(&format!("init/{preset}"), |b| b.iter(|| clip.start(&config)));
        criterion.bench_function(&format!("update/{preset}"), |bencher| {
            clip.time_updates(bencher, &config, &clip.frames());
        });
    }
}

/// To be read against `update`. Flat frames would show a running mean that decays to denormals.
fn lost_frames(criterion: &mut Criterion) {
    let clip = Clip::usual();
    let (ground, flat) = (clip.scene.empty(), Picture::flat(WIDTH, HEIGHT, [90; 3]));
    for (preset, config) in presets() {
        for (view, frame) in [("ground", ground.frame()), ("flat", flat.frame())] {
            let mut tracker = clip.start(&config);
            for _ in 0..500 {
                tracker.update(&frame).unwrap();
            }
            criterion.bench_function(&format!("lost/{preset}/{view}"), |bencher| {
                bencher.iter(|| tracker.update(&frame).unwrap());
                assert_eq!(tracker.estimate().status, Status::Lost, "this timed no search");
            });
        }
    }
}

/// A stage's cost is the difference from `update/default`.
fn stages(criterion: &mut Criterion) {
    let clip = Clip::usual();
    for (change, config) in [
        ("no_restoration", Config::default().with_restoration(Ridge)),
        ("no_background", Config::default().with_selector(NoBackground)),
        ("all_patches", Config::default().with_selector(AllPatches)),
        ("no_support_constraint", Config::default().with_support_constraint(false)),
        ("no_color_cue", Config::default().with_color_weight(0.0)),
        ("no_size", Config::default().with_size_following(false)),
        ("no_angle", Config::default().with_angle_following(false)),
        (
            "no_size_or_angle",
            Config::default().with_size_following(false).with_angle_following(false),
        ),
    ] {
        criterion.bench_function(&format!("stages/{change}"), |bencher| {
            clip.time_updates(bencher, &config, &clip.frames());
        });
    }
}

fn extractors(criterion: &mut Criterion) {
    let clip = Clip::usual();
    let extractors: [(&str, usize, &dyn FeatureExtractor); 5] = [
        ("intensity", 64, &Intensity::default()),
        ("light_hog", 32, &Hog::light()),
        ("hog", 32, &Hog::default()),
        ("color", 32, &Color::default()),
        ("hog_and_color", 32, &Stack::new(Hog::default(), Color::default())),
    ];
    for (name, cells, extractor) in extractors {
        let region = scene::stretched(clip.first_box, 4.0, 4.0);
        let patch =
            &Patch::new(&clip.pictures[0].frame(), region, cells, extractor.cell_size()).unwrap();
        let count: usize = extractor.channel_groups().iter().map(|group| group.channels).sum();
        let mut channels = vec![0.0; count * (patch.side() / extractor.cell_size()).pow(2)];
        let mut scratch = vec![0.0; extractor.scratch_len(patch.side())];
        criterion.bench_function(&format!("extract/{name}/{}px", patch.side()), |bencher| {
            bencher.iter(|| extractor.extract(patch, black_box(&mut channels), &mut scratch));
        });
    }
}

fn pixel_formats(criterion: &mut Criterion) {
    fn time<B>(
        criterion: &mut Criterion,
        name: &str,
        encode: impl Fn(&Picture) -> B,
        borrow: impl Fn(&B) -> rcacf::Result<Frame<'_>>,
    ) {
        let clip = Clip::usual();
        let buffers: Vec<_> = clip.pictures.iter().map(encode).collect();
        let frames: Vec<_> = buffers.iter().map(|buffer| borrow(buffer).unwrap()).collect();
        criterion.bench_function(&format!("format/{name}"), |bencher| {
            clip.time_updates(bencher, &Config::default(), &frames);
        });
    }
    for format in [Gray8, Rgb8, Bgr8, Rgba8, Bgra8] {
        let name = format!("{format:?}");
        time(criterion, &name, |p| p.packed(format), |b| Frame::new(b, WIDTH, HEIGHT, format));
    }
    time(criterion, "Gray16", Picture::thermal, |counts| Frame::gray16(counts, WIDTH, HEIGHT));
    time(criterion, "Nv12", Picture::nv12, |bytes| Frame::nv12(bytes, WIDTH, HEIGHT));
    time(criterion, "I420", |p| p.yuv420().concat(), |bytes| Frame::i420(bytes, WIDTH, HEIGHT));
}

/// The frame's size should cost nothing, and a large target at most three times a small one.
fn sizes(criterion: &mut Criterion) {
    for (width, height, side) in [(854, 480, 32.0), (3840, 2160, 32.0), (1920, 1080, 900.0)] {
        let clip = Clip::new(width, height, side);
        for (preset, config) in presets() {
            criterion.bench_function(&format!("size/{preset}/{side}px_in_{height}p"), |bencher| {
                clip.time_updates(bencher, &config, &clip.frames());
            });
        }
    }
}

/// One frame of 64 targets: in one `MultiTracker`, and each followed by itself with the cache to itself.
fn many_targets(criterion: &mut Criterion) {
    let scene = Scene::with_size(0, Palette::Color, WIDTH, HEIGHT);
    let pan =
        [0.0, 2.0, 4.0, 2.0].map(|x| scene.reframed(scene::START, shifted(scene::START, x, 0.0)));
    let place = |i: u8| (40.0 + 70.0 * f32::from(i % 8), 30.0 + 52.0 * f32::from(i / 8));
    let boxes = (0..64).map(place).map(|(x, y)| BoundingBox::new(x, y, 40.0, 40.0));
    let frames = || pan.iter().map(Picture::frame).cycle().skip(1);
    for (preset, config) in [("fast", Config::fast()), ("default", Config::default())] {
        for period in [6, 1] {
            let (config, name) = (
                config.clone().with_filter_period(period),
                format!("64_targets/{preset}/period_{period}"),
            );
            let start = |bbox| (Tracker::init(&pan[0].frame(), bbox, &config).unwrap(), frames());
            let mut singles = Vec::from_iter(boxes.clone().map(start));
            criterion.bench_function(&format!("{name}/one_by_one"), |bencher| {
                bencher.iter_custom(|count| {
                    let began = std::time::Instant::now();
                    for (tracker, frames) in &mut singles {
                        frames
                            .take(count as usize)
                            .for_each(|frame| _ = tracker.update(&frame).unwrap());
                    }
                    began.elapsed()
                });
            });
            for threads in [1, 2] {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let (mut multi, mut frames) = (MultiTracker::new(&config).unwrap(), frames());
                boxes.clone().for_each(|bbox| _ = multi.add(&pan[0].frame(), bbox).unwrap());
                criterion.bench_function(&format!("{name}/threads_{threads}"), |bencher| {
                    bencher
                        .iter(|| pool.install(|| multi.update(&frames.next().unwrap()).unwrap()));
                });
            }
        }
    }
}

/// One frame of a crowd in 1080p on one thread, with a detector on every fifth. Everyone moves on a small
/// circle and changes their shape, so that the network is asked as it is about real people.
fn crowds(criterion: &mut Criterion) {
    const LOOP: usize = 20;
    let ground = Scene::with_size(0, Palette::Grey, 1920, 1080);
    for (count, columns) in [(30, 10), (300, 25)] {
        let place = |index: usize, time: usize| {
            let (down, right) =
                ((time + index) as f32 * std::f32::consts::TAU / LOOP as f32).sin_cos();
            let cell = [
                index % columns * 1875 / columns + 50,
                index / columns * 1060 / (count / columns) + 50,
            ];
            let center = [cell[0] as f32 + 10.0 * right, cell[1] as f32 + 5.0 * down];
            BoundingBox::from_center(center, [30.0 + 6.0 * down, 64.0 - 6.0 * down])
        };
        let mut rng = fastrand::Rng::with_seed(0);
        let clothes = Vec::from_iter(
            (0..count).map(|_| [(); 2].map(|()| Texture::new(&mut rng, Palette::Color))),
        );
        let clip = Vec::from_iter((0..LOOP).map(|time| {
            let picture = (0..count).fold(ground.empty(), |picture, index| {
                let (body, [coat, legs]) = (place(index, time), &clothes[index]);
                let stride = scene::stretched(body, 0.4 + 0.3 * (time % 3) as f32, 0.5);
                picture
                    .with(coat, shifted(scene::stretched(body, 1.0, 0.5), 0.0, -body.height / 4.0))
                    .with(legs, shifted(stride, 0.0, body.height / 4.0))
            });
            (
                picture,
                Vec::from_iter((0..count).map(|index| Detection::new(place(index, time), 0.9))),
            )
        }));
        for (preset, config) in &presets()[1..] {
            let (mut tracker, mut frames) =
                (MultiTracker::new(config).unwrap(), clip.iter().enumerate().cycle());
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
            criterion.bench_function(&format!("crowd/{preset}/{count}_targets"), |bencher| {
                pool.install(|| {
                    bencher.iter(|| {
                        let (index, (picture, detections)) = frames.next().unwrap();
                        tracker.update(&picture.frame()).unwrap();
                        if index % 5 == 0 {
                            tracker.match_detections(&picture.frame(), detections).unwrap();
                        }
                    })
                });
                let found = tracker.estimates().filter(|(_, it)| it.status != Status::Lost).count();
                assert!(10 * found >= 9 * count, "only {found} were followed");
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = brief();
    targets = calls, lost_frames, stages, extractors, pixel_formats, sizes, many_targets, crowds
}

fn brief() -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500))
        .sample_size(30)
        .nresamples(10_000)
}

criterion_main!(benches);
