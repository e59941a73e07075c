#!/bin/sh
# Runs every test, and leaves a JUnit report where the pipeline looks for it.
set -eu
suite=$(dirname "$0")/suite.sh
"$suite" list | "$suite" run "$RIGPLAN_RESULTS/tests.xml"
