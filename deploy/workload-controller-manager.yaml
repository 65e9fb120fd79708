# A static pod for each control-plane node of a kubeadm cluster. See docs/operating.md.
apiVersion: v1
kind: Pod
metadata:
  name: workload-controller-manager
  namespace: kube-system
  labels:
    component: workload-controller-manager
    tier: control-plane
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  # The kubelet does not look up the class of a static pod.
  priority: 2000001000
  securityContext:
    # Only root can read controller-manager.conf.
    runAsUser: 0
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: workload-controller-manager
      image: localhost/workload-controller-manager:latest
      imagePullPolicy: Never
      args:
        - --kubeconfig=/etc/kubernetes/controller-manager.conf
        - --use-service-account-credentials=true
        - --bind-address=127.0.0.1
      resources:
        requests:
          cpu: 100m
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      # The port answers only once the API server does, which can take minutes after a reboot.
      startupProbe:
        httpGet: {scheme: HTTPS, host: 127.0.0.1, port: 10357, path: /livez}
        periodSeconds: 5
        timeoutSeconds: 15
        failureThreshold: 48
      livenessProbe:
        httpGet: {scheme: HTTPS, host: 127.0.0.1, port: 10357, path: /livez}
        periodSeconds: 10
        timeoutSeconds: 15
        failureThreshold: 8
      readinessProbe:
        httpGet: {scheme: HTTPS, host: 127.0.0.1, port: 10357, path: /readyz}
        periodSeconds: 5
        timeoutSeconds: 15
      volumeMounts:
        - name: kubeconfig
          mountPath: /etc/kubernetes/controller-manager.conf
          readOnly: true
  volumes:
    - name: kubeconfig
      hostPath:
        path: /etc/kubernetes/controller-manager.conf
        type: File
