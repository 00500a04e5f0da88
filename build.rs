//! Warns of a build in which the tracker is hundreds of times slower than it should be.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!(
            "cargo::warning=without optimisation, tracking is hundreds of times slower. Build with \
             --release, or copy the section [profile.dev.package.rcacf] from rcacf's README"
        );
    }
}
