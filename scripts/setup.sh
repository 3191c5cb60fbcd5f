# Installers, which the other scripts source.

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }
tools_folder() { mkdir -p target/tools && cd target/tools && pwd -P; }

# Installs those of the named Debian packages that are missing.
apt_install() {
    if ! has apt-get; then
        [ "$(uname)" != Linux ] || say "This is not Debian or Ubuntu, so nothing is installed. Needed here: $*"
        return
    fi
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    as_root=
    if [ "$(id -u)" != 0 ]; then
        has sudo || { say "Ask an administrator to run: apt-get install$missing"; exit 1; }
        as_root=sudo
    fi
    say "Installing with apt-get:$missing"
    # One dead package source fails the update, though the packages may be in the others.
    $as_root apt-get update -qq >&2 || true
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >&2
}

# A linker, a Vulkan driver that works without a GPU, and the libraries that a window loads.
install_for_running() {
    has cargo || PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
    has cargo || { say "cargo is missing. Install Rust 1.95 or later from https://rustup.rs"; exit 1; }
    apt_install gcc libc6-dev libvulkan1 mesa-vulkan-drivers \
        libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libxrandr2
}

# Empties a folder for some packages, and succeeds, unless it has them. An environment stops working
# when its folder moves, so the stamp names the folder too.
needs_install() {
    tool=$1 prefix=$2
    shift 2
    [ "$(cat "$prefix/installed" 2>/dev/null)" != "$prefix $*" ] || return 1
    say "Installing with $tool, into $prefix: $*"
    rm -rf "$prefix"
}

# Each takes a whole path and then packages. Programs are in that folder's bin.
conda_install() {
    needs_install micromamba "$@" || return 0
    micromamba create --yes --quiet --override-channels -c conda-forge --prefix "$@" >&2
    printf '%s\n' "$*" >"$1/installed"
}

pip_install() {
    needs_install pip "$@" || return 0
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
    python3 -m venv "$1"
    (cd "$1" && shift && bin/pip install --quiet --disable-pip-version-check "$@")
    printf '%s\n' "$*" >"$1/installed"
}
