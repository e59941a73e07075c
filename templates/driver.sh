# shellcheck shell=bash
# Calls the hooks named as arguments for each run of one machine, or else `release` alone.
# This folder holds `hooks`, `machine` (its variables), `runs` (id|setup|values, a line for each),
# and `state`, which a job hands to the next if the machine has several.
set -u
rigplan_job=$(dirname "$0")
rigplan_state=$rigplan_job/state rigplan_hooks=$* rigplan_step=''
# Read first, because the machine may have a variable of that name.
rigplan_chosen=${RUNS-}
# shellcheck source=/dev/null
source "$rigplan_job/machine" && source "$rigplan_job/hooks" || exit

enter() { # row
  local fields index value
  IFS='|' read -ra fields <<<"$1"
  export RIGPLAN_RUN=${fields[0]} RIGPLAN_RESULTS=results/${fields[0]}
  rigplan_setup=${fields[1]}
  # shellcheck disable=SC2154 # Set in `hooks`.
  for index in "${!rigplan_names[@]}"; do
    printf -v value %b "${fields[index + 2]-}"
    export "${rigplan_names[index]}=$value"
  done
  printf '%s\n' "$1" >"$rigplan_state/last"
}

empty_results() {
  rm -rf "$RIGPLAN_RESULTS" && mkdir -p "$RIGPLAN_RESULTS"
}

call() { # hook
  local rigplan_command='' rigplan_seconds rigplan_retries rigplan_try rigplan_shell=(sh -e)
  rigplan_hook "$1"
  [[ $rigplan_command ]] || return 0
  [[ $rigplan_command != '#!'* ]] || rigplan_shell=(env)
  printf '%s\n' "$rigplan_command" >"$rigplan_job/$1" && chmod +x "$rigplan_job/$1" || return
  for ((rigplan_try = 0; rigplan_try <= rigplan_retries; rigplan_try++)); do
    [[ $1 != test || $rigplan_try == 0 ]] || empty_results
    mkdir -p "$RIGPLAN_RESULTS"
    echo "rigplan: $1 $RIGPLAN_RUN"
    # In the background, so that a signal is handled at once.
    timeout -k 60 "$rigplan_seconds" "${rigplan_shell[@]}" "$rigplan_job/$1" </dev/null &
    wait $! && return
    echo "rigplan: the $1 hook failed or timed out in run $RIGPLAN_RUN (status $?)" >&2
  done
  return 1
}

# Prints `test` for each test in the run's reports, and `failure` for each that failed.
outcomes() {
  find "$RIGPLAN_RESULTS" -name '*.xml' -exec awk -v RS='<' '
    /^!\[CDATA\[/ { quoted = 1 }
    !quoted && /^testcase[ \t\r\n\/>]/ { print "test" }
    !quoted && /^(failure|error)[ \t\r\n\/>]/ { print "failure" }
    /\]\]>/ { quoted = 0 }' {} +
}

# A run that went wrong gets a report that says so, unless a failed test already does.
record() { # hook, fault
  [[ $(outcomes) == *failure* ]] || printf '%s' '<testsuite name="rigplan" tests="1" errors="1">' \
    "<testcase classname=\"rigplan\" name=\"$1\"><error message=\"The hook $2\"/></testcase></testsuite>" \
    >"$RIGPLAN_RESULTS/rigplan-hook.xml"
}

step() { # hook
  rigplan_step=$1
  call "$1" || { record "$1" 'failed or timed out' && false; }
}

# shellcheck disable=SC2317 # Called by a trap.
stop() {
  kill %% 2>/dev/null
  [[ -z $rigplan_step ]] || record "$rigplan_step" 'was aborted'
  wait
  exit 130
}

ours() { # hook
  [[ " $rigplan_hooks " == *" $1 "* ]]
}

is_ready() {
  [[ -e $rigplan_state/ready && $(<"$rigplan_state/ready") == "$rigplan_setup" ]]
}

make_run() {
  if ours provision && ! is_ready; then
    rm -f "$rigplan_state/ready"
    step provision || return
    echo "$rigplan_setup" >"$rigplan_state/ready"
  fi
  if ours install; then is_ready && step install || return; fi
  ours test || return 0
  is_ready && step test || return
  case $(outcomes) in
    *failure*) echo "rigplan: tests failed in run $RIGPLAN_RUN" >&2 ;;
    *test*) return ;;
    *) echo "rigplan: run $RIGPLAN_RUN left no JUnit report" >&2 && record test 'left no JUnit report' ;;
  esac
  return 1
}

trap stop INT TERM
if ours release; then
  [[ -e $rigplan_state/last ]] || exit 0
  enter "$(<"$rigplan_state/last")"
  call release
  rigplan_failed=$?
  rm "$rigplan_state/last"
  exit "$rigplan_failed"
fi

mkdir -p "$rigplan_state"
rigplan_chosen=${rigplan_chosen// /} rigplan_failed=0
while IFS= read -ru 3 rigplan_row; do
  [[ -z $rigplan_chosen || ,$rigplan_chosen, == *",${rigplan_row%%|*},"* ]] || continue
  if ours claim && [[ ! -e $rigplan_state/last ]]; then
    enter "$rigplan_row" && empty_results && call claim && touch "$rigplan_state/claimed" || exit
  elif [[ -e $rigplan_state/claimed ]]; then
    enter "$rigplan_row"
    if ours claim; then empty_results || exit; fi
  else
    echo 'rigplan: the machine has not been claimed' >&2 && exit 1
  fi
  if [[ -e $rigplan_state/failed-$RIGPLAN_RUN ]] || ! make_run; then
    touch "$rigplan_state/failed-$RIGPLAN_RUN"
    rigplan_failed=1
  fi
  rigplan_step=''
done 3<"$rigplan_job/runs"
exit "$rigplan_failed"
