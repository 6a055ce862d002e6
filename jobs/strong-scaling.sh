#!/bin/bash
# Strong scaling: the same solve on 1, 2, 4, ... ranks. Each result holds every rank's times in /phases.
#   sbatch --ntasks=64 strong-scaling.sh data.h5 --alpha 50
# ENSC names the program if it is not on PATH. LAUNCHER=mpirun serves a Slurm without PMIx.
#SBATCH --job-name=ensc-strong --ntasks=16 --time=02:00:00
set -euo pipefail

# Slurm 22.05 to 23.11 does not pass --cpus-per-task on to srun, and mpirun would bind a rank to one core.
launch=(srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun --bind-to none)
for ((ranks = 1; ranks <= SLURM_NTASKS; ranks *= 2)); do
  "${launch[@]}" -n $ranks "${ENSC:-ensc}" solve --threads 1 -o "strong-$SLURM_JOB_ID-$ranks.h5" "$@" |
    sed -n "s/^time */$ranks ranks: /p"
done
