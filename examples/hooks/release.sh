#!/bin/sh
# Gives the machine back. This is called even if the claim failed, so it leaves another's reservation alone.
set -eu
# shellcheck source=examples/hooks/lab.sh
. "$(dirname "$0")/lab.sh"
if [ "$(cat "$state/owner" 2>/dev/null)" = "$owner" ]; then
  rm -r "$state"
fi
