#!/bin/sh
# Builds Matchbook and registers it with Jupyter.
set -eu

usage() {
  cat <<'END'
Usage: ./install.sh [--lab [-- JUPYTERLAB_ARGUMENTS...]]

Builds matchbook into $PREFIX/bin (default ~/.local/bin) and registers the kernel.
In a release archive, copies the program that is there, and needs no Go.
With --lab, then opens notebooks/ in JupyterLab. If no jupyter is on the PATH,
JupyterLab is first installed into $PREFIX/share/matchbook/lab.
END
}

fail() {
  echo "install.sh: $1" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# Installs JupyterLab into the folder $1, with the first tool that is there and succeeds.
install_lab() {
  for tool in micromamba mamba conda uv python3; do
    has "$tool" || continue
    echo "Installing JupyterLab into $1 with $tool"
    rm -rf "$1"
    case $tool in
      uv) uv venv --quiet "$1" && uv pip install --quiet --python "$1/bin/python" jupyterlab ;;
      python3) python3 -m venv "$1" && "$1/bin/pip" install --quiet jupyterlab ;;
      *) "$tool" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge jupyterlab ;;
    esac && return
  done
  rm -rf "$1"
  fail "could not install JupyterLab; that takes micromamba, conda, uv or python3, and a network"
}

lab=false
while [ $# -gt 0 ]; do
  case $1 in
    --lab) lab=true ;;
    --) shift && break ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift
done

project=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${PREFIX:=$HOME/.local}/bin"
prefix=$(cd "$PREFIX" && pwd)

if [ -f "$project/go.mod" ]; then
  has go || fail "Go is needed to build Matchbook: https://go.dev/dl/"
  echo "Building $prefix/bin/matchbook"
  CGO_ENABLED=0 go build -C "$project" -trimpath -ldflags='-s -w' -o "$prefix/bin/matchbook" ./cmd/matchbook
else
  echo "Copying the release to $prefix/bin/matchbook"
  install "$project/matchbook" "$prefix/bin/matchbook"
fi
"$prefix/bin/matchbook" install --user
$lab || exit 0

if ! { has jupyter && jupyter lab --version >/dev/null 2>&1; }; then
  private=$prefix/share/matchbook/lab
  [ -x "$private/bin/jupyter-lab" ] || install_lab "$private"
  PATH=$private/bin:$PATH
fi
[ "$(id -u)" -ne 0 ] || set -- --allow-root "$@"
cd "$project/notebooks"
exec jupyter lab "$@"
