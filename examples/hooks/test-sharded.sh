#!/bin/sh
# A test hook that splits the test classes evenly over $WORKERS processes, by their times in the database $HISTORY.
set -eu
suite=$(dirname "$0")/suite.sh
all=$RIGPLAN_RESULTS/all.txt
"$suite" list >"$all"
: "${WORKERS:=2}"
workers=""
for worker in $(seq "$WORKERS"); do
  shard=$RIGPLAN_RESULTS/shard-$worker
  rigplan shard --db "$HISTORY" --tests "$all" --workers "$WORKERS" --worker "$worker" >"$shard.txt"
  while read -r class; do grep "^$class::" "$all"; done <"$shard.txt" | "$suite" run "$shard.xml" &
  workers="$workers $!"
done
status=0
for worker in $workers; do wait "$worker" || status=1; done
exit $status
