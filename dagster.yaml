telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2
# Ends a run whose process is gone, so that it frees its place.
run_monitoring:
  enabled: true
