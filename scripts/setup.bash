# What the scripts share: installing packages and building. Sourcing it enters the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cores=$(getconf _NPROCESSORS_ONLN)
# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(gcc make libc6-dev cmake pkg-config libgsl-dev libyaml-dev libjansson-dev
    libmetis-dev libopen-trace-format2-dev gnuplot-nox)

# Whether what a Debian package provides is here, however it was installed.
have() {
    case $1 in
    gcc) command -v cc ;;
    libc6-dev) echo '#include <stdio.h>' | cc -E - ;;
    libgsl-dev) pkg-config gsl ;;
    libyaml-dev) pkg-config yaml-0.1 ;;
    libjansson-dev) pkg-config jansson ;;
    libmetis-dev) echo '#include <metis.h>' | cc -E - ;;
    libopen-trace-format2-dev) pkg-config 'otf2 >= 3.0' ;;
    libcmocka-dev) pkg-config cmocka ;;
    libcsv-dev) echo '#include <csv.h>' | cc -E - ;;
    locales) test -e /usr/share/i18n/locales/de_DE ;;
    dpkg-dev) command -v dpkg-shlibdeps ;;
    gnuplot-nox) command -v gnuplot ;;
    graphviz) command -v gvpr ;;
    python3-*) /usr/bin/python3 -c "import ${1#python3-}" ;;
    slurm-client) command -v sbatch ;;
    libopenmpi-dev) pkg-config ompi-c ;;
    openmpi-bin) command -v orterun || command -v prterun ;;
    libmpich-dev) pkg-config mpich ;;
    mpich) command -v mpiexec.hydra ;;
    iproute2) PATH=$PATH:/usr/sbin command -v ip ;;
    *) PATH=$PATH:/usr/sbin command -v "$1" ;;
    esac >/dev/null 2>&1
}

# Installs those of the named Debian packages that are missing.
need() {
    local package missing=() as_root=()
    for package in "$@"; do
        have "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    if ! have apt-get || ! have "${as_root[0]:-env}"; then
        echo "Install these packages, or your system's equivalents, and run this again:" >&2
        echo "  ${missing[*]}" >&2
        exit 1
    fi
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists at hand." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds the preset in build/PRESET. Further arguments go to CMake.
build() {
    local preset=$1
    shift
    echo "Building in build/$preset" >&2
    cmake --preset "$preset" "$@" >/dev/null
    cmake --build --preset "$preset" --parallel "$cores" >/dev/null
}
