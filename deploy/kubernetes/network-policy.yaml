# Everything in this namespace is closed but for what is opened here. Ray's traffic is not encrypted.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: visavis-nodes
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{ podSelector: {} }]
  egress:
    - to: [{ podSelector: {} }]
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: visavis-gateway
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: gateway }
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 50051 }]
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }]
      ports: [{ port: 9464 }]
  egress:
    - ports: [{ port: 5432 }, { port: 6379 }] # PostgreSQL and Redis
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: visavis-autoscaler
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: head }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 443 }, { port: 6443 }] # the Kubernetes API; narrow it to your control plane's addresses
