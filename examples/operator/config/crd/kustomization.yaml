resources:
  - bases/example.com_apps.yaml
