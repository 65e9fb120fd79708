# Needs things that it does not create, and lists dependents first.
apiVersion: apps/v1
kind: Deployment
metadata: {name: till, namespace: shop}
spec:
  selector: {matchLabels: {app: till}}
  template:
    metadata: {labels: {app: till}}
    spec:
      serviceAccountName: clerk
      priorityClassName: urgent
      containers: [{name: till, image: till}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: sidecars}
webhooks:
  - name: sidecars.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: shop, name: injector}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
---
apiVersion: monitoring.example.com/v1
kind: ServiceMonitor
metadata: {name: till, namespace: shop}
---
apiVersion: shop.example.com/v1
kind: Shelf
metadata: {name: top, namespace: shop}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shelves.shop.example.com}
spec:
  group: shop.example.com
  scope: Namespaced
  names: {kind: Shelf, plural: shelves}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: shop.example.com/v1
kind: Basket
metadata: {name: undefined, namespace: shop}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: count-, namespace: shop}
spec:
  template:
    spec: {restartPolicy: Never, priorityClassName: nightly, containers: [{name: count, image: count}]}
---
apiVersion: v1
kind: Pod
metadata: {name: sandboxed}
spec: {runtimeClassName: sandbox, containers: [{name: main, image: main}]}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
---
# Tools that set a namespace on every object leave one where it has no meaning.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: nightly, namespace: shop}
value: 10
