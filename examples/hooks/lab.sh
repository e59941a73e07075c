# shellcheck shell=sh disable=SC2034
# What the example hooks share. A folder stands in for each machine, so that they run anywhere.
state=${LAB_STATE:-${TMPDIR:-/tmp}/rigplan-lab-$(id -u)}/$RIGPLAN_MACHINE
owner=${BUILD_TAG:-${CI_PIPELINE_ID:-${GITHUB_RUN_ID:-by hand}}}
