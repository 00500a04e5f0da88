use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Counts frames on standard error if that is a terminal, and clears itself when dropped.
pub fn frame_counter(total: Option<usize>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => {
            (ProgressBar::new(total as u64), "{wide_bar} {pos}/{len} frames, {eta} left")
        }
        None => (ProgressBar::no_length(), "{spinner} {pos} frames in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
