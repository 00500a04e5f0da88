//! Runs cbindgen and wasm-bindgen at the versions in the lock file, so that neither has to be installed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use wasm_bindgen_cli_support::Bindgen;

#[derive(Parser)]
enum Job {
    /// Write c/include/rcacf.h
    Header,
    /// Write wasm/pkg, the JavaScript module and its types
    Module { wasm_file: PathBuf },
}

fn main() -> Result<()> {
    let bindings = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    match Job::parse() {
        Job::Header => {
            let config = cbindgen::Config::from_root_or_default(bindings.join("c"));
            let builder = cbindgen::Builder::new().with_config(config);
            let header = builder.with_src(bindings.join("c/src/lib.rs")).generate()?;
            header.write_to_file(bindings.join("c/include/rcacf.h"));
            Ok(())
        }
        Job::Module { wasm_file } => Bindgen::new()
            .input_path(wasm_file)
            .out_name("rcacf")
            .web(true)?
            .typescript(true)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(bindings.join("wasm/pkg")),
    }
}
