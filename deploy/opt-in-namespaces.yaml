# Runs the workloads of labelled namespaces, beside an unchanged kube-controller-manager. See docs/namespaces.md.
# Set the image first, with kustomization.yaml or "make push". Hand every namespace back before you delete this.
apiVersion: v1
kind: Namespace
metadata:
  name: workload-controller-manager
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# The manager compares both policies and their bindings with these, and holds back if they differ.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: workload-controller-manager-keep-stock-out
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    # The policy fails closed. So it picks its namespaces here, where no error in an expression can widen them.
    namespaceSelector:
      matchExpressions:
        - {key: workload-controller-manager/managed, operator: In, values: ["true", "True", "TRUE"]}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, workload-controller-manager]}
    objectSelector: {}
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: ["*/*"], scope: Namespaced}
  matchConditions:
    - name: by-stock
      expression: >-
        request.userInfo.username in [
        'system:serviceaccount:kube-system:deployment-controller',
        'system:serviceaccount:kube-system:replicaset-controller',
        'system:serviceaccount:kube-system:statefulset-controller',
        'system:serviceaccount:kube-system:daemon-set-controller']
  validations:
    - expression: "false"
      reason: Forbidden
      message: workload-controller-manager runs the workloads of this namespace, which has the label workload-controller-manager/managed=true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: workload-controller-manager-keep-stock-out
spec:
  policyName: workload-controller-manager-keep-stock-out
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: workload-controller-manager-keep-ours-in
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: ["*/*"], scope: Namespaced}
  matchConditions:
    - name: by-ours
      expression: request.userInfo.username == 'system:serviceaccount:workload-controller-manager:workload-controller-manager'
  variables:
    - name: ownLease
      expression: >-
        request.namespace == 'workload-controller-manager' && request.resource.resource == 'leases' &&
        request.name == 'workload-controller-manager'
    - name: optedIn
      expression: >-
        !(request.namespace in ['kube-system', 'workload-controller-manager']) &&
        namespaceObject.metadata.?labels[?'workload-controller-manager/managed'].orValue('') in ['true', 'True', 'TRUE']
  validations:
    - expression: variables.ownLease || variables.optedIn
      reason: Forbidden
      message: workload-controller-manager may write only in namespaces with the label workload-controller-manager/managed=true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: workload-controller-manager-keep-ours-in
spec:
  policyName: workload-controller-manager-keep-ours-in
  validationActions: [Deny]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: workload-controller-manager
  namespace: workload-controller-manager
---
# RBAC cannot select namespaces by a label. The second policy is what confines these writes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: workload-controller-manager
rules:
  # What the built-in roles of the four controllers grant, less what we do not use.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, update]
  - apiGroups: [apps]
    resources: [statefulsets, daemonsets]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [replicasets, controllerrevisions]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources:
      - deployments/status
      - deployments/finalizers
      - replicasets/status
      - replicasets/finalizers
      - statefulsets/status
      - statefulsets/finalizers
      - daemonsets/status
      - daemonsets/finalizers
    verbs: [update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [pods/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, update, patch]
  # The checks of rollouts.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, watch]
  # Whether a budget makes a drain wait for a spare pod.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # Where pods can run, which namespaces have opted in, and what may end the refusal of a pod.
  - apiGroups: [""]
    resources: [nodes, namespaces, resourcequotas, limitranges, serviceaccounts]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [workload-controller-manager-keep-stock-out, workload-controller-manager-keep-ours-in]
    verbs: [list, watch]
  # Our lease, and the static pod's, which has the same name in kube-system. RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [workload-controller-manager]
    verbs: [get, list, watch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  # Checking who asks for /metrics. The ConfigMap holds the public certificates that clients' certificates are checked against.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [extension-apiserver-authentication]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: workload-controller-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: workload-controller-manager}
subjects:
  - {kind: ServiceAccount, name: workload-controller-manager, namespace: workload-controller-manager}
---
# A cluster can reserve the two system classes for kube-system. This is the highest value that any other class may have.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: workload-controller-manager
value: 1000000000
description: While workload-controller-manager is down, no pod is replaced in the namespaces that it runs.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: workload-controller-manager
  namespace: workload-controller-manager
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {component: workload-controller-manager}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: workload-controller-manager
  namespace: workload-controller-manager
spec:
  replicas: 2
  selector:
    matchLabels: {component: workload-controller-manager}
  template:
    metadata:
      labels: {component: workload-controller-manager}
    spec:
      serviceAccountName: workload-controller-manager
      priorityClassName: workload-controller-manager
      nodeSelector: {kubernetes.io/os: linux}
      # A preference, so that a cluster of one node runs both.
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {component: workload-controller-manager}
                matchLabelKeys: [pod-template-hash]
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: workload-controller-manager
          image: localhost/workload-controller-manager:latest
          imagePullPolicy: IfNotPresent
          args: [--opt-in-namespaces]
          ports:
            - {name: https, containerPort: 10357}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # The port answers only once the API server does.
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: /livez}
            periodSeconds: 2
            timeoutSeconds: 15
            failureThreshold: 120
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /livez}
            periodSeconds: 10
            timeoutSeconds: 15
            failureThreshold: 8
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 15
