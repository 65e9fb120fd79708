resources:
  - manager.yaml
images:
  - {name: controller, newName: example.com/operator, newTag: v0.0.1}
