apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leader-election-role
  namespace: system
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  # The operator keeps its webhook's certificate here.
  - {apiGroups: [""], resources: [secrets], resourceNames: [operator-webhook-server-cert], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leader-election-rolebinding
  namespace: system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader-election-role}
subjects:
  - {kind: ServiceAccount, name: controller-manager, namespace: system}
