# Needs the KubeRay operator, and the secrets and the models volume that docs/deployment.md lists.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: visavis
resources:
  - ray-cluster.yaml
  - gateway.yaml
  - network-policy.yaml
images:
  - name: visavis
    newTag: 0.1.0
