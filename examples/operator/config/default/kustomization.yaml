namespace: operator-system
namePrefix: operator-
resources:
  - ../crd
  - ../rbac
  - ../manager
  - ../webhook
