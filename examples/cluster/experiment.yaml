# det experiment create experiment.yaml
name: hornbeam-go
entrypoint: python3 -m hornbeam.cluster.determined_trial
resources:
  slots_per_trial: 64 # Not `slots`, which the schema takes and an experiment ignores.
environment:
  image: harbor.example.org/lab/hornbeam:0.1.0
bind_mounts:
  - host_path: /nfs/lab/hornbeam
    container_path: /shared
searcher:
  name: single
  metric: elo
  smaller_is_better: false
# Determined never resets this count. A container restarts its own processes, so it is used up only
# by lost machines and lasting faults.
max_restarts: 20
# The flags of hornbeam-train. Each trial gets a folder below `out`.
hyperparameters:
  game: go
  out: /shared/go
  backend: cuda
  generations: 1000
  sizes: "9,13,19"
  blocks: 10
  channels: 128
  games: 131072
  visits: 600
  fast_visits: 100
  steps: 20000
  batch: 1024
  bfloat16: true
  window_mb: 32768
  gate_games: 200
  metrics: "0.0.0.0:9464"
