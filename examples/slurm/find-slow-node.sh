#!/bin/bash
#SBATCH --job-name=find-slow-node
#SBATCH --ntasks-per-node=1
#SBATCH --time=15
# Measures every two nodes in each direction, draws the map, and names a slow node or link.
#   sbatch --nodes 64 --exclusive find-slow-node.sh
set -euo pipefail

result=links-$SLURM_JOB_ID.json
srun --cpu-bind=cores fabmark run links --expect-nodes "$SLURM_JOB_NUM_NODES" -o "$result"
fabmark report "$result" -o "${result%.json}.html"
