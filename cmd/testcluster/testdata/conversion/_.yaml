apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec: {group: "", names: {kind: "", plural: ""}, scope: "", versions: null}
