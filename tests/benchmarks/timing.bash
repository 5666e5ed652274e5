# What the timing benchmarks share. Sourcing it enters a folder that is removed at the end.
set -euo pipefail
export LC_ALL=C

flitwise=$(realpath "${FLITWISE:-$(dirname "${BASH_SOURCE[0]}")/../../build/release/flitwise}")
cores=1
started_in=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

usage() {
    echo "usage: $0 $1" >&2
    echo "FLITWISE in the environment names another build than build/release/flitwise." >&2
    exit 2
}

# The absolute form of a path that was given on the command line.
given() {
    (cd "$started_in" && realpath -e "$1")
}

fail() {
    echo "$1 gave no result:" >&2
    tail output >&2
    exit 1
}

# Runs a command into the file `output`. Sets `seconds` of processor time, `wall_seconds`, and the
# peak `kilobytes`.
measure() {
    local TIMEFORMAT='%U %S %R' status=0
    { time command time -q -o memory -f %M "$@" >output 2>&1 </dev/null; } 2>seconds.txt || status=$?
    seconds=$(awk '{ print $1 + $2 }' seconds.txt)
    # shellcheck disable=SC2034 # for the scripts that source this
    wall_seconds=$(awk '{ print $3 }' seconds.txt)
    # shellcheck disable=SC2034 # for the scripts that source this
    kilobytes=$(awk '{ printf "%.0f", $1 * 1.024 }' memory)
    return "$status"
}

# Measures study.yaml with -j `cores`. Arguments are settings, as KEY=VALUE.
# shellcheck disable=SC2120 # settings are optional
simulate() {
    measure "$flitwise" run --fresh study.yaml -o results -j "$cores" --quiet --format csv \
        --set 'figures=[]' "${@/#/--set=}" || fail "$flitwise"
}

# A column of the last simulation's result.
result() {
    awk -F, -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
        NR == 2 && column[name] { print $column[name]; found = 1 }
        END { exit !found }' results/results.csv || fail "$flitwise"
}

# Prints an arithmetic expression with a printf format.
calculate() {
    awk -v format="$1" "BEGIN { printf format, $2 }"
}

# The geometric mean of arithmetic expressions.
geometric_mean() {
    calculate %f "($(printf '(%s) * ' "$@") 1) ^ (1 / $#)"
}

nanoseconds_a_flit_hop() {
    local hops
    hops=$(result flit_hops)
    calculate %.1f "1e9 * $seconds / $hops"
}
