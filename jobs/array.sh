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

launch=(srun --mpi=pmix)
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun)
"${launch[@]}" "${ENSC:-ensc}" cluster --lambda "$lambda" --alpha "$alpha" -o "result-lambda-$lambda-alpha-$alpha.h5" "$@"
