apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager-role
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, update, watch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [create, get, list, update, watch]}
  - {apiGroups: [example.com], resources: [apps], verbs: [get, list, watch]}
  - {apiGroups: [example.com], resources: [apps/status], verbs: [update]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [operator-validating-webhook-configuration]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: manager-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager-role}
subjects:
  - {kind: ServiceAccount, name: controller-manager, namespace: system}
