#!/bin/bash
# Weak scaling on generated data. The work grows as the square of the points, so they grow as the root of the ranks.
#   sbatch --ntasks=64 weak-scaling.sh [POINTS_PER_SUBSPACE_ON_ONE_RANK]
# ENSC names the program if it is not on PATH. LAUNCHER=mpirun serves a Slurm without PMIx.
#SBATCH --job-name=ensc-weak --ntasks=16 --time=02:00:00
set -euo pipefail

# Slurm 22.05 to 23.11 does not pass --cpus-per-task on to srun, and mpirun would bind a rank to one core.
launch=(srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun --bind-to none)
for ((ranks = 1; ranks <= SLURM_NTASKS; ranks *= 2)); do
  size=$(awk -v size="${1:-10000}" -v ranks=$ranks 'BEGIN { print int(size * sqrt(ranks)) }')
  name=weak-$SLURM_JOB_ID-$ranks
  "${launch[@]}" -n $ranks "${ENSC:-ensc}" generate --subspaces 20 --dimension 10 --features 128 --size "$size" \
    --noise 0.2 --quiet -o "$name-data.h5"
  "${launch[@]}" -n $ranks "${ENSC:-ensc}" solve "$name-data.h5" --alpha 20 --threads 1 -o "$name.h5" |
    sed -n "s/^time */$ranks ranks, $((20 * size)) points: /p"
  rm "$name-data.h5"
done
