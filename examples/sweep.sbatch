#!/usr/bin/env bash
# A sweep as a job array, with one GPU a task:
#   sbatch examples/sweep.sbatch --config configs/mi300.yaml
#   runner merge results/sweep-*.jsonl --output results/all.jsonl
# If a task is cut short, submit the same array again: each runs only what its file lacks.
#SBATCH --job-name=gemmlab
#SBATCH --array=0-3
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
set -euo pipefail

mkdir -p results
exec "${RUNNER:-build/bin/runner}" --shard slurm --output 'results/sweep-{shard}.jsonl' --resume "$@"
