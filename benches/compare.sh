#!/usr/bin/env bash
# Compares the presets with OpenCV's trackers and with dlib's.
#
#     benches/compare.sh DATA_DIR [--trackers NAMES] [--targets NAMES] [--max-frames N] [--weights DIR] [--out DIR]
#
# Needs Python 3.11 or later. All that it installs and builds stays under target/compare.
# The Python package is built as a user builds it; RUSTFLAGS is honoured.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$root/target/compare
python=$work/venv/bin/python
export CARGO_TARGET_DIR=$work/build

[ -x "$python" ] || python3 -m venv "$work/venv"
"$python" -m pip install --quiet --disable-pip-version-check \
    -r "$root/benches/compare/requirements.txt" "$root/bindings/python"
# The command reads the data set's layout.
cargo build --quiet --release --locked --features cli --manifest-path "$root/Cargo.toml"

export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PATH=$CARGO_TARGET_DIR/release:$PATH
exec "$python" "$root/benches/compare/main.py" --out "$work" "$@"
