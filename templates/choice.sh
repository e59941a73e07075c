# shellcheck shell=bash
# Fails if MACHINES or RUNS names something that did not run, so that a misspelling is never green.
set -fu
IFS=,
status=0
machines=${MACHINES-} runs=${RUNS-}
for machine in ${machines//, /,}; do
  [[ ,$RIGPLAN_MACHINES, == *",$machine,"* ]] || { echo "$machine is none of: $RIGPLAN_MACHINES" >&2 && status=1; }
done
for run in ${runs// /}; do
  [[ -d results/$run ]] || { echo "No chosen machine made the run $run" >&2 && status=1; }
done
exit "$status"
