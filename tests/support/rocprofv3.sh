#!/usr/bin/env bash
# A stand-in for rocprofv3. It refuses what the real one's parser refuses, notes its arguments,
# and writes a small trace. It does not run the program. OUTCOME picks a way to go wrong.
set -euo pipefail
printf '%s\n' "$@" >>arguments.txt
refuse() {
  echo "rocprofv3: error: $1" >&2
  exit 2
}

folder='' traces='' activity='' counters=''
while [[ ${1:-} != -- ]]; do
  case ${1:-} in
  --att) traces=yes ;;
  -d | --att-library-path | --kernel-include-regex | --kernel-iteration-range | --att-activity)
    [[ ${2:--} != -* ]] || refuse "argument $1: expected one argument"
    [[ $1 != -d ]] || folder=$2
    [[ $1 != --att-activity ]] || activity=$2
    shift
    ;;
  --att-perfcounters=*) counters=yes ;;
  --att-target-cu=*) ;;
  *) refuse "unrecognized arguments: ${1:-}" ;;
  esac
  shift
done
[[ $traces && $folder && $# -gt 1 ]] || refuse "nothing to trace"
[[ ! $activity || ! $counters ]] || refuse "--att-activity excludes --att-perfcounters"
[[ ${OUTCOME:-} != no-decoder ]] || refuse "rocprof-trace-decoder library path not found"

mkdir -p "$folder/ui_output_agent_38430_dispatch_9"
stats=$folder/stats_ui_output_agent_38430_dispatch_9.csv
echo '"CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"' >"$stats"
[[ ${OUTCOME:-} == empty ]] || echo '1,0,"s_waitcnt vmcnt(0)",4,900,900,0,"k.hip:7"' >>"$stats"
[[ ${OUTCOME:-} != late-failure ]]
