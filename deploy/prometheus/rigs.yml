# One entry for each rig. Prometheus notices changes by itself.
# The instance label is the rig's name on the dashboard and in alerts.
- targets: ["127.0.0.1:9361"]
  labels:
    instance: this-machine
