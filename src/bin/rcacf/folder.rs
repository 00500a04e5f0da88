use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Makes the folder that `--out` names. It fails before the work, not after, if nothing could be kept.
pub fn prepare(folder: &Path) -> Result<()> {
    let name = folder.display();
    let mut entries =
        fs::create_dir_all(folder).and_then(|()| folder.read_dir()).context(name.to_string())?;
    ensure!(entries.next().is_none(), "{name}: --out needs a new or empty folder");
    Ok(())
}
