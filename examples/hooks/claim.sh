#!/bin/sh
# Reserves the machine against people and other systems. The pipeline's own lock only keeps other builds away.
set -eu
# shellcheck source=examples/hooks/lab.sh
. "$(dirname "$0")/lab.sh"
mkdir -p "$state"
if ! (set -C && echo "$owner" >"$state/owner") 2>/dev/null; then
  echo "$RIGPLAN_MACHINE is reserved by $(cat "$state/owner")" >&2
  exit 1
fi
