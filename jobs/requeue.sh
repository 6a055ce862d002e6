#!/bin/bash
# A job longer than the time limit: it saves its progress, requeues itself and resumes.
#   sbatch requeue.sh data.h5 -k 10 -o result.h5
# ENSC names the program if it is not on PATH. LAUNCHER=mpirun serves a Slurm without PMIx.
#SBATCH --job-name=ensc --ntasks=8 --time=04:00:00
#SBATCH --signal=B:USR1@120 --requeue --open-mode=append
set -u

# Slurm 22.05 to 23.11 does not pass --cpus-per-task on to srun, and mpirun would bind a rank to one core.
launch=(srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
[[ ${LAUNCHER:-srun} == mpirun ]] && launch=(mpirun --bind-to none)
"${launch[@]}" "${ENSC:-ensc}" cluster --checkpoint "ensc-$SLURM_JOB_ID.checkpoint" "$@" &
launcher=$!
trap 'kill -USR1 $launcher' USR1

# A signal interrupts the first wait. The second gives the launcher's status in either case.
wait $launcher
wait $launcher
status=$?

# 75 means that new progress was saved, so this cannot loop forever.
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; else exit $status; fi
