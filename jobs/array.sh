#!/bin/bash
# An array job over parameters: each task writes result-lambda-L-alpha-A.h5.
#   sbatch array.sh data.h5 -k 10
# ENSC names the program if it is not on PATH. LAUNCHER=mpirun serves a Slurm without PMIx.
#SBATCH --job-name=ensc --array=0-7 --ntasks=8 --time=01:00:00
set -eu

alphas=(3 10 50 200)
lambdas=(0.9 1)
alpha=${alphas[SLURM_ARRAY_TASK_ID % ${#alphas[@]}]}
lambda=${lambdas[SLURM_ARRAY_TASK_ID / ${#alphas[@]}]}

# Slurm 22.05 to 23.11 does not pass --cpus-per-task on to srun, and mpirun would bind a rank to one core.
launch=(srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun --bind-to none)
"${launch[@]}" "${ENSC:-ensc}" cluster --lambda "$lambda" --alpha "$alpha" -o "result-lambda-$lambda-alpha-$alpha.h5" "$@"
