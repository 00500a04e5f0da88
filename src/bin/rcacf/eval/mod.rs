//! `rcacf eval`.

mod crowd;
mod json;
mod plots;
mod report;
mod saving;
mod studies;
mod tables;

use std::collections::HashSet;
use std::io::{self, Write};
use std::num::{NonZeroU8, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use rcacf::eval::otb::Subset;
use rcacf::eval::{self, Alteration, Contender, Outcome, Protocol, Target};

use crate::progress;
use crate::settings::{Preset, Strategies, read_config, word};
use report::Report;
use studies::Study;

#[derive(clap::Args)]
pub struct Args {
    /// A data set in the layout of OTB, VOT, GOT-10k, LaSOT, UAV123, Temple Color or MOT, or one sequence
    dataset: PathBuf,

    /// The presets to run, with commas between them
    #[arg(long, default_value = "default", value_delimiter = ',', ignore_case = true)]
    preset: Vec<Preset>,

    /// Run the config in a TOML file instead of a preset. Repeat it for several
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    config: Vec<PathBuf>,

    #[command(flatten)]
    strategies: Strategies,

    /// Run a named list of configs instead of a preset
    #[arg(long, conflicts_with_all = ["preset", "config", "restoration", "selector"])]
    study: Option<Study>,

    /// Also score another tracker's folder of result files. Repeat it for several
    #[arg(long, value_name = "DIR")]
    results: Vec<PathBuf>,

    /// Score the result folders only
    #[arg(long, requires = "results")]
    #[arg(conflicts_with_all = ["preset", "config", "restoration", "selector", "study", "jitter"])]
    no_run: bool,

    /// Only list the targets, each as a line of JSON with its frames' paths and its true boxes
    #[arg(long, conflicts_with_all = ["preset", "config", "restoration", "selector", "study", "results"])]
    #[arg(conflicts_with_all = ["protocol", "jitter", "alter", "out"])]
    list: bool,

    /// Follow all the objects of each MOT sequence at once, with its det/det.txt, and give HOTA, IDF1 and MOTA
    #[arg(long, conflicts_with_all = ["list", "protocol", "jitter", "alter", "subset", "targets", "threads"])]
    crowd: bool,

    /// Use only the detections of the first frame, and of every Nth after it
    #[arg(long, value_name = "N", default_value = "1", requires = "crowd")]
    detector_period: NonZeroUsize,

    /// How the runs on each target start
    #[arg(long, default_value = "ope", ignore_case = true)]
    protocol: ProtocolName,

    /// Make N one-pass runs, from boxes within 1 px of the true one, and give their spread
    #[arg(long, value_name = "N", conflicts_with = "protocol")]
    jitter: Option<usize>,

    /// Change the footage first. Several changes take commas between them
    #[arg(long, value_delimiter = ',', conflicts_with = "results")]
    alter: Vec<AlterationName>,

    /// Score only the targets of one of OTB's lists
    #[arg(long, ignore_case = true)]
    subset: Option<SubsetName>,

    /// Score only these targets, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    targets: Vec<String>,

    /// How many targets run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU8>,

    /// Write the boxes, a JSON summary and SVG plots into a new or empty folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProtocolName {
    /// One pass from the first true box
    Ope,
    /// Spatial robustness: 12 shifted and scaled start boxes
    Sre,
    /// Temporal robustness: 20 start frames
    Tre,
}

#[derive(Clone, Copy, ValueEnum)]
enum AlterationName {
    /// Swap left and right
    Mirror,
    /// Scale by 3
    Enlarge,
    /// Drop every second frame
    DropFrames,
}

#[derive(Clone, Copy, ValueEnum)]
enum SubsetName {
    #[value(name = "otb-2013")]
    Otb2013,
    #[value(name = "tb-50")]
    Tb50,
    #[value(name = "otb-100")]
    Otb100,
}

pub fn run(args: &Args) -> Result<()> {
    if args.crowd {
        return score_crowds(args);
    }
    let targets = args.choose_targets()?;
    if args.list {
        for target in &targets {
            writeln!(io::stdout(), "{}", json::target(target)?).context("standard output")?;
        }
        return Ok(());
    }
    let contenders = args.contenders()?;
    let others = args.read_other_results(&targets)?;
    let labels = contenders.iter().map(|contender| &contender.label);
    refuse_repeats(labels.chain(others.iter().map(|outcome| &outcome.label)))?;
    if let Some(folder) = &args.out {
        crate::folder::prepare(folder)?;
    }

    let mut outcomes = follow_targets(args, &targets, &contenders)?;
    outcomes.extend(others);
    let report = Report {
        targets: &targets,
        subset: args.subset(),
        protocol: args.protocol(),
        alterations: args.alter.iter().filter_map(|&name| word(Some(name))).collect(),
        outcomes,
    };
    // Neither output is lost if the other fails.
    let saved = args.out.as_deref().map_or(Ok(()), |folder| saving::save(&report, folder));
    let tables = tables::markdown(&report, args.study.is_none());
    saved.and(io::stdout().write_all(tables.as_bytes()).context("standard output"))
}

fn score_crowds(args: &Args) -> Result<()> {
    let (crowds, contenders) = (eval::find_crowds(&args.dataset)?, args.contenders()?);
    let others =
        args.results.iter().map(|folder| crowd::Entry::read(&crowds, folder, label_of(folder)));
    let others: Vec<_> = others.collect::<Result<_>>()?;
    let labels = contenders.iter().map(|contender| &contender.label);
    refuse_repeats(labels.chain(others.iter().map(|entry| &entry.label)))?;
    args.out.as_deref().map(crate::folder::prepare).transpose()?;

    let ours = contenders
        .iter()
        .map(|contender| crowd::Entry::run(&crowds, contender, args.detector_period));
    let mut entries: Vec<_> = ours.collect::<Result<_>>()?;
    let saved = args
        .out
        .iter()
        .try_for_each(|root| entries.iter().try_for_each(|entry| entry.save(&crowds, root)));
    entries.extend(others);
    saved.and(
        io::stdout()
            .write_all(crowd::markdown(&crowds, &entries).as_bytes())
            .context("standard output"),
    )
}

/// What the tracker is called whose results are in a folder.
fn label_of(folder: &Path) -> String {
    folder
        .file_name()
        .unwrap_or(folder.as_os_str())
        .to_string_lossy()
        .replace(char::is_control, " ")
}

fn follow_targets<'a>(
    args: &Args,
    targets: &'a [Target],
    contenders: &[Contender],
) -> Result<Vec<Outcome<'a>>> {
    if contenders.is_empty() {
        return Ok(Vec::new());
    }
    let threads = args.threads.map_or(0, |threads| threads.get().into());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let progress = progress::frame_counter(Some(report::frame_count(targets)));
    Ok(pool.install(|| eval::run(targets, contenders, args.protocol(), || progress.inc(1)))?)
}

fn refuse_repeats<'a>(labels: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    for label in labels {
        ensure!(seen.insert(label), "two trackers are called {label:?}: rename or drop one");
    }
    Ok(())
}

impl Args {
    fn choose_targets(&self) -> Result<Vec<Target>> {
        let dataset = self.dataset.display();
        let mut targets = match &self.targets[..] {
            [] => eval::find_targets(&self.dataset)?,
            names => eval::find_named_targets(&self.dataset, names)?,
        };
        if let Some(subset) = self.subset() {
            targets.retain(|target| subset.contains(target));
            ensure!(!targets.is_empty(), "{dataset}: no chosen target belongs to {subset}");
        }
        let alterations = self.alter.iter().map(|name| match name {
            AlterationName::Mirror => Alteration::Mirror,
            AlterationName::Enlarge => Alteration::Enlarge,
            AlterationName::DropFrames => Alteration::DropFrames,
        });
        Ok(targets.into_iter().map(|t| alterations.clone().fold(t, Target::altered)).collect())
    }

    fn contenders(&self) -> Result<Vec<Contender>> {
        let chosen: Vec<_> = match self.study {
            Some(study) => return Ok(study.contenders()),
            None if self.no_run => Vec::new(),
            None if self.config.is_empty() => {
                self.preset.iter().map(|preset| preset.contender()).collect()
            }
            None => self.config.iter().map(|path| read_config(path)).collect::<Result<_>>()?,
        };
        Ok(chosen.into_iter().map(|contender| self.strategies.apply_to(contender)).collect())
    }

    fn read_other_results<'a>(&self, targets: &'a [Target]) -> Result<Vec<Outcome<'a>>> {
        // Other trackers publish one pass, not a run for each of our start boxes.
        let protocol = if self.jitter.is_some() { Protocol::OnePass } else { self.protocol() };
        let read = |folder: &Path| eval::read_results(folder, label_of(folder), targets, protocol);
        Ok(self.results.iter().map(|folder| read(folder)).collect::<Result<_, _>>()?)
    }

    fn protocol(&self) -> Protocol {
        match self.protocol {
            ProtocolName::Ope => self.jitter.map_or(Protocol::OnePass, Protocol::Jitter),
            ProtocolName::Sre => Protocol::Spatial,
            ProtocolName::Tre => Protocol::Temporal,
        }
    }

    fn subset(&self) -> Option<Subset> {
        self.subset.map(|name| match name {
            SubsetName::Otb2013 => Subset::Otb2013,
            SubsetName::Tb50 => Subset::Tb50,
            SubsetName::Otb100 => Subset::Otb100,
        })
    }
}
