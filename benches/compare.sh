#!/usr/bin/env bash
# Compares the presets with OpenCV's MOSSE, KCF and CSRT and with dlib's tracker.
#
#     benches/compare.sh OTB_DIR [--trackers NAMES] [--targets NAMES] [--max-frames N] [--out DIR]
#
# Needs Python 3.11 or later. All that it installs and builds stays under target/compare.
# The crate is built as a dependent builds it, in a plain release; RUSTFLAGS is honoured.
set -euo pipefail

here=$(cd "$(dirname "$0")/compare" && pwd)
work=$here/../../target/compare
python=$work/venv/bin/python

[ -x "$python" ] || python3 -m venv "$work/venv"
"$python" -m pip install --quiet --disable-pip-version-check -r "$here/requirements.txt"

# Starting from the crate's lock file keeps the versions with which it is tested.
[ "$here/Cargo.lock" -nt "$here/../../Cargo.lock" ] || cp "$here/../../Cargo.lock" "$here"
CARGO_TARGET_DIR=$work/build VIRTUAL_ENV=$work/venv \
    "$work/venv/bin/maturin" develop --quiet --release --manifest-path "$here/Cargo.toml" >&2

export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
exec "$python" "$here/main.py" --out "$work" "$@"
