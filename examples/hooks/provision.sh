#!/bin/sh
# Applies the costly settings. A real lab would reimage here, such as: reimage "$HOST" "$RIG_OS"
set -eu
# shellcheck source=examples/hooks/lab.sh
. "$(dirname "$0")/lab.sh"
rm -rf "$state/disk"
mkdir -p "$state/disk"
