#!/bin/sh
# Configures the software for one run, and keeps the settings with the results.
set -eu
# shellcheck source=examples/hooks/lab.sh
. "$(dirname "$0")/lab.sh"
mkdir -p "$state/disk"
env | grep '^RIG_' | sort | tee "$RIGPLAN_RESULTS/settings.txt" >"$state/disk/settings"
