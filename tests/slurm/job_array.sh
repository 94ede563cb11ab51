#!/usr/bin/env bash
# Starts a Slurm of its own on loopback, runs a job array, cancels one task, resumes it and merges.
# Its own config, key and ports keep it apart from any real cluster. Exit 77 means skipped.
set -euo pipefail
export RUNNER=$1
script=$(realpath "$(dirname "$0")/../../examples/sweep.sbatch")
PATH=$PATH:/usr/sbin
for program in slurmctld slurmd munged sbatch; do
  command -v "$program" >/dev/null || { echo "skipped: $program is not installed" && exit 77; }
done
((EUID == 0)) || { echo "skipped: slurmd needs root" && exit 77; }
# A config that is already there belongs to a site, whose daemons may be on this host.
[[ ! -e /etc/slurm/slurm.conf && -z ${SLURM_CONF:-}${SLURM_JOB_ID:-} ]] || { echo "skipped: this host is part of a cluster" && exit 77; }
unset "${!SLURM_@}" "${!SBATCH_@}"

folder=$(mktemp -d)
chmod 755 "$folder"
cd "$folder"
export SLURM_CONF=$folder/slurm.conf
finish() {
  local status=$?
  ((status == 0)) || tail -n 15 ./*.log ./slurm-*.out || true
  timeout 5 scancel --user root || true
  jobs -p | xargs --no-run-if-empty kill || true
  wait
  rm -rf "$folder"
}
trap finish EXIT
within() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" && exit 1; }
    sleep 0.2
  done
}

host=$(hostname -s)
port=$((20000 + RANDOM % 10000))
mkdir state spool
cat >slurm.conf <<CONF
ClusterName=gemmlabtest
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=ALL Default=YES State=UP
CONF
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
  --pid-file "$folder/munged.pid" --seed-file "$folder/munged.seed" 2>munged.log &
within 20 test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N "$host" >slurmd.log 2>&1 &
node_is_idle() { [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
within 60 node_is_idle

# Shard 1 gets N = 9, 13 and 200, and with that many repetitions the last takes minutes.
sweep=(--device cpu --variant 'matmul_naive,matmul_mid' --n '8,9,10,11,12,13,14,15,16,200' --timeout 9999)
grep -v -e --gpus "$script" >job.sh
job=$(sbatch --parsable --cpus-per-task 1 job.sh "${sweep[@]}" --repetitions 3000)
within 120 test -s results/sweep-1.jsonl
scancel "${job}_1"
within 120 queue_is_empty
if "$RUNNER" merge results/sweep-*.jsonl >/dev/null 2>merge.log; then
  echo "merge did not notice the cancelled task" && exit 1
fi
grep -q 'missing: matmul_mid block=16 at f64 200x200x200 (shard 1/4)' merge.log

cp results/sweep-1.jsonl before.jsonl
sbatch --cpus-per-task 1 job.sh "${sweep[@]}" --repetitions 2
within 120 queue_is_empty
cmp --bytes "$(wc -c <before.jsonl)" before.jsonl results/sweep-1.jsonl
"$RUNNER" merge results/sweep-*.jsonl --output merged.csv
srun --ntasks 2 "$RUNNER" "${sweep[@]}" --repetitions 1 --shard slurm --output 'task-{shard}.jsonl' >/dev/null
"$RUNNER" merge task-0.jsonl task-1.jsonl --output tasks.csv
"$RUNNER" "${sweep[@]}" --repetitions 1 --output single.csv >/dev/null
cases() { cut -d , -f 1-18 "$1" | sort; }
diff <(cases single.csv) <(cases merged.csv)
diff <(cases single.csv) <(cases tasks.csv)
