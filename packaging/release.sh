#!/usr/bin/env bash
# Usage: packaging/release.sh BINARIES OUT
# BINARIES has a folder for each platform, such as linux-x64/fairvec and win32-x64/fairvec.exe.
# OUT gets an archive for each, the npm tarballs, and SHA256SUMS.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$2"
out=$(cd "$2" && pwd)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

builds=()
for binary in "$1"/*/fairvec*; do
  platform=$(basename "$(dirname "$binary")")
  builds+=("$platform=$binary")
  name=fairvec-$platform
  mkdir "$staging/$name"
  install -m 755 "$binary" "$staging/$name/"
  cp "$root/README.md" "$root"/LICENSE-* "$staging/$name/"
  case $platform in
    win32-*) (cd "$staging" && python3 -m zipfile -c "$out/$name.zip" "$name") ;;
    *) tar -czf "$out/$name.tar.gz" -C "$staging" "$name" ;;
  esac
done
node "$root/packaging/npm/pack.mjs" "$out" "${builds[@]}"
cd "$out"
sha256sum fairvec-* >SHA256SUMS
