#!/bin/bash
# One node, with a rank per core.
#   sbatch one-node.sh data.h5 -k 10 -o result.h5
# ENSC names the program if it is not on PATH. LAUNCHER=mpirun serves a Slurm without PMIx.
#SBATCH --job-name=ensc --nodes=1 --ntasks=8 --time=01:00:00
set -eu

launch=(srun --mpi=pmix)
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun)
"${launch[@]}" "${ENSC:-ensc}" cluster "$@"
