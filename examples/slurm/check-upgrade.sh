#!/bin/bash
#SBATCH --job-name=check-upgrade
#SBATCH --time=60
# Launches two builds of fabmark, one for each MPI, in turn on the same nodes. It fails on a regression.
#   sbatch --nodes 4 --ntasks-per-node 32 --exclusive check-upgrade.sh OLD/bin/fabmark NEW/bin/fabmark [RUN OPTION...]
set -euo pipefail

old=${1:?name the fabmark that is built with the old MPI}
new=${2:?name the fabmark that is built with the new MPI}
shift 2

launch() { printf '%q ' srun --cpu-bind=cores "$@"; }
"$new" ab --a "$(launch "$old" run "$@")" --b "$(launch "$new" run "$@")"
