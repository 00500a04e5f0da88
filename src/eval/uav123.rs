//! The layout of UAV123 (M. Mueller, N. Smith and B. Ghanem, 2016), and of its copy at 10 frames a
//! second: `anno/SET/Name.txt` and `data_seq/SET/Folder/000001.jpg`.

use std::path::Path;

use super::Target;
use super::box_file::BoxFormat;
use super::error::Result;
use super::folder::{list_folder, list_images, lowercase_name};
use super::target::Wanted;

/// Each set's folder, and its step through the original frames: a set with 3 has every third frame.
const SETS: [(&str, usize); 2] = [("UAV123", 1), ("UAV123_10fps", 3)];

/// The long videos are cut into `Name_1`, `Name_2` and so on. These are the frames on which the
/// second and later parts begin.
const CUTS: [(&str, &[usize]); 19] = [
    ("bird1", &[775, 1573]),
    ("car1", &[751, 1627]),
    ("car6", &[487, 1807, 2953, 3925]),
    ("car8", &[1357]),
    ("car16", &[415]),
    ("group1", &[1333, 2515, 3925]),
    ("group2", &[907, 1771]),
    ("group3", &[1567, 2827, 4369]),
    ("person2", &[1189]),
    ("person4", &[1501]),
    ("person5", &[877]),
    ("person7", &[1249]),
    ("person8", &[1075]),
    ("person12", &[601]),
    ("person14", &[847, 1813]),
    ("person17", &[1501]),
    ("person19", &[1243, 2791]),
    ("truck4", &[577]),
    ("uav1", &[1555, 2473]),
];

pub(super) fn is_root(folder: &Path) -> bool {
    ["anno", "data_seq"].iter().all(|part| folder.join(part).is_dir())
}

pub(super) fn targets(root: &Path, is_wanted: Wanted) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for (set, step) in SETS.iter().filter(|(set, _)| root.join("anno").join(set).is_dir()) {
        for truth_file in list_folder(&root.join("anno").join(set))? {
            let file_name = lowercase_name(&truth_file);
            let Some(name) = file_name.strip_suffix(".txt").filter(|name| is_wanted(name)) else {
                continue;
            };
            let (video, first) = part_of_video(name).unwrap_or((name, 1));
            let truth = BoxFormat::FromOne.read(&truth_file)?;
            let frames = list_images(root.join("data_seq").join(set).join(video))?.into_iter();
            let frames = frames.skip((first - 1) / step).take(truth.len()).collect();
            let target = Target::new(name.to_owned(), frames, truth, BoxFormat::FromOne);
            targets.push(target.checked(&truth_file)?);
        }
    }
    Ok(targets)
}

/// The video that a target such as `car6_3` is a part of, and its first frame there.
fn part_of_video(name: &str) -> Option<(&str, usize)> {
    let (video, part) = name.rsplit_once('_')?;
    let (_, cuts) = CUTS.iter().find(|(known, _)| *known == video)?;
    let cut = part.parse::<usize>().ok()?.checked_sub(2);
    Some((video, cut.map_or(Some(&1), |cut| cuts.get(cut)).copied()?))
}
