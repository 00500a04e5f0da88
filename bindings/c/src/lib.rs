//! The C interface. The contract of its pointers is in `cbindgen.toml`, from where it heads the header.

mod boundary;
mod camera;
mod config;
mod detections;
mod frame;
mod multi;
mod tracker;
mod values;
