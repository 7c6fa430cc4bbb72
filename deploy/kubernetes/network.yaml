# Who may connect to API nodes and workers. Nothing else may.

# A node believes the client's address that its caller gives, so only nginx may call it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: api
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: api}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: nginx}
      ports:
        - port: 8000
---
# The metrics port asks for no token.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [api, worker]}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 9100
