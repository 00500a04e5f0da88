//! Folders of result files: a file for each run, a box for each frame.

use std::fs;
use std::path::{Path, PathBuf};

use super::box_file::read_numbers;
use super::error::{EvalError, Result};
use super::folder::{list_folder, lowercase_name};
use super::{Outcome, Protocol, Run, Start, Target, TargetOutcome};

/// Writes each run as rows of `x,y,width,height` that count pixels as the target's truth does.
///
/// A single pass is `Name.txt`. Further runs are `Name_jitter02.txt`, `Name_sre01.txt` or
/// `Name_tre01.txt`, and so on. Beside each is a file such as `Name_confidence.value`, with the
/// confidence after each update. The folder is made if need be, and such files in it are replaced.
pub fn write_results(folder: impl AsRef<Path>, outcome: &Outcome) -> Result<()> {
    let folder = folder.as_ref();
    fs::create_dir_all(folder).map_err(EvalError::io(folder))?;
    for TargetOutcome { target, runs, .. } in &outcome.targets {
        for (index, run) in runs.iter().enumerate() {
            let path = folder.join(format!("{}{}", target.name, ending(outcome.protocol, index)));
            fs::write(&path, target.box_format.to_text(&run.boxes))
                .map_err(EvalError::io(&path))?;
            if !run.confidences.is_empty() {
                let (path, rows) = (confidence_file(&path), run.confidences.iter());
                fs::write(&path, String::from_iter(rows.map(|value| format!("{value}\n"))))
                    .map_err(EvalError::io(&path))?;
            }
        }
    }
    Ok(())
}

/// Scores any tracker's files, named as by [`write_results`] or as [`Target::is_named`] allows.
///
/// Every run needs its file, with a row for each frame. Where a row has no size or holds NaN, the
/// previous box is used. The files of confidences are optional.
pub fn read_results<'a>(
    folder: impl AsRef<Path>,
    label: impl Into<String>,
    targets: &'a [Target],
    protocol: Protocol,
) -> Result<Outcome<'a>> {
    let folder = folder.as_ref();
    let files = list_folder(folder)?;
    let read_target = |target: &'a Target| {
        let starts = protocol.runs(&target.truth)?.into_iter().enumerate();
        let runs = starts.map(|(index, start)| {
            read_run(find_file(folder, &files, target, &ending(protocol, index))?, target, start)
        });
        Ok(TargetOutcome::new(target, runs.collect::<Result<_>>()?))
    };
    let targets = targets.iter().map(read_target).collect::<Result<_>>()?;
    Ok(Outcome { label: label.into(), protocol, targets })
}

/// What follows the target's name in the file of a run.
fn ending(protocol: Protocol, run: usize) -> String {
    let kind = match protocol {
        Protocol::Jitter(_) if run > 0 => "jitter",
        Protocol::OnePass | Protocol::Jitter(_) => return ".txt".to_owned(),
        Protocol::Spatial => "sre",
        Protocol::Temporal => "tre",
    };
    format!("_{kind}{:02}.txt", run + 1)
}

fn confidence_file(boxes: &Path) -> PathBuf {
    let mut name = boxes.file_stem().unwrap_or_default().to_owned();
    name.push("_confidence.value");
    boxes.with_file_name(name)
}

fn find_file<'a>(
    folder: &Path,
    files: &'a [PathBuf],
    target: &Target,
    ending: &str,
) -> Result<&'a Path> {
    let mut matches = files.iter().filter(|path| {
        let name = lowercase_name(path);
        name.strip_suffix(ending).is_some_and(|name| target.is_named(name))
    });
    let problem = match (matches.next(), matches.next()) {
        (Some(path), None) => return Ok(path),
        (Some(a), Some(b)) => format!("{} and {} claim the same run", a.display(), b.display()),
        (None, _) => format!("the result file {}{ending} is missing", target.name),
    };
    Err(EvalError::content(folder, problem))
}

fn read_run(path: &Path, target: &Target, (start, run): (Start, Run)) -> Result<Run> {
    let rows = target.box_format.read(path)?;
    let frames = target.frames.len() - start.frame;
    if rows.len() != frames {
        let problem = format!("{} rows, but the run has {frames} frames", rows.len());
        return Err(EvalError::content(path, problem));
    }
    let boxes = rows.into_iter().scan(start.bbox, |last, row| {
        *last = row.unwrap_or(*last);
        Some(*last)
    });
    let path = confidence_file(path);
    let confidences: Vec<f32> = if path.exists() { read_numbers(&path)? } else { Vec::new() };
    if path.exists() && confidences.len() != frames - 1 {
        let problem = format!("{} rows, but the run has {} updates", confidences.len(), frames - 1);
        return Err(EvalError::content(&path, problem));
    }
    Ok(Run { boxes: boxes.collect(), confidences, ..run })
}
