#!/usr/bin/env bash
# Compares the presets with ByteTrack and OC-SORT, as the detector runs less and less often.
#
#     benches/crowd.sh SEQUENCE [--frame-rate RATE] [--out DIR]
#
# Needs Python 3.11 or later. All that it installs stays under target/crowd.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$root/target/crowd
python=$work/venv/bin/python

[ -x "$python" ] || python3 -m venv "$work/venv"
"$python" -m pip install --quiet --disable-pip-version-check -r "$root/benches/crowd/requirements.txt"
cargo build --quiet --release --locked --features cli --manifest-path "$root/Cargo.toml" --target-dir "$root/target"

export PATH=$root/target/release:$PATH
exec "$python" "$root/benches/crowd/main.py" --out "$work" "$@"
