# After everything has converged, the demo gives this Deployment a new image, and then three more as canaries.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 8
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 1
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
