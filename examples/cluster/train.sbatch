#!/bin/bash
# Trains on all the nodes of a Slurm job. The arguments are those of hornbeam-train:
#   sbatch --time=24:00:00 examples/cluster/train.sbatch go --out /shared/go --games 131072
#
# --requeue covers pre-emption and a failed node, but not the time limit. So Slurm is asked for a
# signal five minutes before that, on which this script stops the trainer and requeues the job.
#SBATCH --nodes=8 --gpus-per-node=8 --exclusive
#SBATCH --requeue --signal=B:USR1@300 --open-mode=append
set -u

trainer='' signalled='' time_is_up=''

stop_trainer() {
  signalled=yes
  if [[ $trainer ]]; then kill -TERM "$trainer" 2>/dev/null; fi
}
trap 'time_is_up=yes; stop_trainer' USR1
trap stop_trainer TERM

# The trainer keeps the last GPU of the head.
spare_gpus=$((SLURM_GPUS_ON_NODE - 1))
other_nodes=$((SLURM_JOB_NUM_NODES - 1))
head=$(hostname -I | cut -d' ' -f1)

hornbeam-node --ip "$head" --gpus "$spare_gpus" &
nodes=($!)
if ((other_nodes > 0)); then
  # A node that gives up must not take the others with it.
  # shellcheck disable=SC2016
  srun --nodes="$other_nodes" --ntasks="$other_nodes" --exclude="$SLURMD_NODENAME" \
    --kill-on-bad-exit=0 --wait=0 \
    bash -c 'exec hornbeam-node --ip "$(hostname -I | cut -d" " -f1)" --join "$0"' "$head" &
  nodes+=($!)
fi

# In the background, since bash runs no trap while it waits for a command in the foreground.
hornbeam-train --ray "$head" --backend cuda --device "cuda:$spare_gpus" "$@" &
trainer=$!
if [[ $signalled ]]; then stop_trainer; fi

# A signal ends `wait` early, while the trainer is still writing its checkpoint.
while :; do
  signalled=''
  wait "$trainer"
  status=$?
  [[ $signalled ]] || break
done
trainer=''
kill "${nodes[@]}" 2>/dev/null

if [[ $time_is_up ]] && ((status != 0)); then
  echo "The time limit is near, so job $SLURM_JOB_ID is requeued." >&2
  exec scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
