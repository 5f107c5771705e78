#!/bin/bash
#SBATCH --job-name=accept-cluster
#SBATCH --time=30
# Measures a new cluster, and fails if anything is wrong with it or with the job.
#   sbatch --nodes 16 --ntasks-per-node 32 --exclusive accept-cluster.sh
set -uo pipefail

result=accept-$SLURM_JOB_ID.json
srun --cpu-bind=cores fabmark run standard links --expect-nodes "$SLURM_JOB_NUM_NODES" -o "$result"
status=$?
fabmark report "$result" -o "${result%.json}.html"
((status == 0)) || exit "$status"

if fabmark explain "$result" --format csv | grep -q ',warning,'; then
  echo "Not accepted: see the warnings above." >&2
  exit 1
fi
