#!/bin/sh
# Stands in for a test runner. `suite.sh list` prints the ids of its tests.
# `suite.sh run REPORT` runs the ids on standard input in their order, and writes JUnit.
# To plant a fault, set FAULT to settings such as "RIG_OS=debian RIG_CACHE=true".
set -eu
# shellcheck source=examples/hooks/lab.sh
. "$(dirname "$0")/lab.sh"

passes() {
  case $1 in
    disk::writes) echo data >"$state/disk/file" ;;
    disk::copies) cp "$state/disk/settings" "$state/disk/copy" && cmp "$state/disk/settings" "$state/disk/copy" ;;
    settings::are_installed) env | grep '^RIG_' | sort | cmp - "$state/disk/settings" ;;
    service::starts)
      for setting in ${FAULT-}; do grep -qixF "$setting" "$state/disk/settings" || return 0; done
      [ -z "${FAULT-}" ] ;;
    *) false ;;
  esac
}

if [ "$1" = list ]; then
  printf '%s\n' disk::writes disk::copies settings::are_installed service::starts
  exit
fi
status=0
{
  echo '<testsuite name="example">'
  while read -r id; do
    if passes "$id" >&2; then outcome=''; else outcome='<failure/>' status=1; fi
    echo "<testcase classname=\"${id%::*}\" name=\"${id##*::}\">$outcome</testcase>"
  done
  echo '</testsuite>'
} >"$2"
exit $status
