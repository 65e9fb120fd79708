apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: shelves}
webhooks:
  - name: shelves.shop.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: system, name: webhook-service, path: /validate-shelf}}
    rules: [{apiGroups: [shop.example.com], apiVersions: [v1], operations: [CREATE], resources: [shelves]}]
