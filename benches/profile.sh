#!/usr/bin/env bash
# Prints each module's share of the tracker's time on a data set. It needs Linux's perf.
#
#     benches/profile.sh DATA_DIR PRESET
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$root/target/profile
# With these names, a vector kernel's symbol tells which module called for it.
RUSTFLAGS="-C symbol-mangling-version=v0" cargo build --quiet --release --locked --features cli \
    --manifest-path "$root/Cargo.toml" --target-dir "$work"
perf record --quiet --output "$work/perf.data" "$work/release/rcacf" eval "${1:?}" --preset "${2:?}" >/dev/null
perf script --input "$work/perf.data" --fields ip,sym --no-demangle |
    grep -v '5rcacf4eval' |
    grep -oP '^.*?5rcacf\d+\K(features3hog|[a-z]+)' |
    sed -E 's/[0-9]+/::/' | sort | uniq -c | sort -rn |
    awk '{ count[NR] = $1; name[NR] = $2; all += $1 }
        END { for (row = 1; row <= NR; row++) printf "%5.1f %%  %s\n", 100 * count[row] / all, name[row] }'
