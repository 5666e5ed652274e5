machine: site.yaml
workload: comms1
expect: [{log: log}]
