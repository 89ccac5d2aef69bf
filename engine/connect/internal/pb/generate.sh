#!/bin/sh
# Regenerates connect.pb.go from connect.proto. Needs protoc on the PATH; go.mod fixes the version of its Go plug-in.
set -eu
cd "$(dirname "$0")"
plugins=$(mktemp -d)
trap 'rm -rf "$plugins"' EXIT

go build -o "$plugins" google.golang.org/protobuf/cmd/protoc-gen-go
protoc --plugin="$plugins/protoc-gen-go" --go_out=. --go_opt=paths=source_relative ./*.proto
