#!/bin/bash
# One node, with a rank per core.
#   sbatch one-node.sh data.h5 -k 10 -o result.h5
# ENSC names the program if it is not on PATH. LAUNCHER=mpirun serves a Slurm without PMIx.
#SBATCH --job-name=ensc --nodes=1 --ntasks=8 --time=01:00:00
set -eu

# Slurm 22.05 to 23.11 does not pass --cpus-per-task on to srun, and mpirun would bind a rank to one core.
launch=(srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun --bind-to none)
"${launch[@]}" "${ENSC:-ensc}" cluster "$@"
