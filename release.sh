#!/bin/sh
# Builds an archive and a wheel into $DIST (default dist/), for each platform given as OS/ARCH, or else for all.
# Needs Go, tar, zip, and python3 with pip.
set -eu
project=$(cd "$(dirname "$0")" && pwd)
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

mkdir -p "${DIST:=$project/dist}"
dist=$(cd "$DIST" && pwd)
version=$(sed -n 's/^const version = "\(.*\)"$/\1/p' "$project/cmd/matchbook/main.go")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$stage"

for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=matchbook-$version-$os-$arch
  mkdir -p "$name/notebooks"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
    go build -C "$project" -trimpath -ldflags='-s -w' -o "$stage/$name/" ./cmd/matchbook
  program=$stage/$name/matchbook$(GOOS=$os go env GOEXE)
  MATCHBOOK_PROGRAM=$program MATCHBOOK_PLATFORM=$platform \
    python3 -m pip wheel --quiet --no-deps --wheel-dir . "$project" &
  packing=$!
  cp -R "$project/README.md" "$project/docs" "$name"
  cp "$project"/notebooks/*.ipynb "$name/notebooks"
  if [ "$os" = windows ]; then
    zip -qr "$name.zip" "$name"
  else
    cp "$project/install.sh" "$name"
    tar -czf "$name.tar.gz" "$name"
  fi
  wait "$packing"
  for file in "$name".* *.whl; do
    mv "$file" "$dist"
    echo "$dist/$file"
  done
done
