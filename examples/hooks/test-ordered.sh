#!/bin/sh
# A test hook that runs the likeliest failures first, judged by the results in the database $HISTORY.
set -eu
suite=$(dirname "$0")/suite.sh
"$suite" list >"$RIGPLAN_RESULTS/all.txt"
rigplan order --db "$HISTORY" --tests "$RIGPLAN_RESULTS/all.txt" --run "$RIGPLAN_RUN" >"$RIGPLAN_RESULTS/order.txt"
"$suite" run "$RIGPLAN_RESULTS/tests.xml" <"$RIGPLAN_RESULTS/order.txt"
