apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: apps.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: App, plural: apps}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [image, checkImage]
              properties:
                image:
                  description: The image that the Deployment serves.
                  type: string
                checkImage:
                  description: The image of a Job that runs once.
                  type: string
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: the check runs only once}
            status:
              type: object
              properties:
                available:
                  description: Whether the Deployment is available.
                  type: boolean
                check:
                  description: How the Job ended.
                  type: string
                  enum: [Complete, Failed]
