exitCode: 0
metrics: false
