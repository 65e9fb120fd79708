apiVersion: v1
kind: Service
metadata: {namespace: system, name: webhook-service}
spec: {ports: [{port: 443}]}
