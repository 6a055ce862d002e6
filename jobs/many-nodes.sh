#!/bin/bash
# Many nodes, with ranks x threads. A rank per socket is a good start.
#   sbatch --nodes=16 many-nodes.sh data.h5 -k 10 -o result.h5
# ENSC names the program if it is not on PATH. LAUNCHER=mpirun serves a Slurm without PMIx.
#SBATCH --job-name=ensc --nodes=4 --ntasks-per-node=2 --cpus-per-task=16 --time=04:00:00
set -eu

# Slurm 22.05 to 23.11 does not pass --cpus-per-task on to srun, and mpirun would bind a rank to one core.
launch=(srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun --bind-to none)
"${launch[@]}" "${ENSC:-ensc}" cluster --threads "$SLURM_CPUS_PER_TASK" "$@"
