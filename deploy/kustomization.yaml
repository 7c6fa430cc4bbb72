# Croupier on Kubernetes: kubectl apply -k deploy. docs/many-machines.md says what must be there first.
# This file isn't in kubernetes/, because kustomize reads no file from above its own folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: croupier

images:
  - {name: croupier, newName: registry.example/croupier, newTag: "0.2.0"}

replicas:
  - {name: api, count: 2}
  - {name: worker, count: 2}
  - {name: nginx, count: 2}

resources:
  - kubernetes/api.yaml
  - kubernetes/worker.yaml
  - kubernetes/nginx.yaml
  - kubernetes/network.yaml

labels:
  - pairs: {app.kubernetes.io/name: croupier}
    includeSelectors: true

patches:
  - path: kubernetes/every-pod.yaml
    target: {kind: Deployment}

configMapGenerator:
  - name: nginx
    files: [nginx.conf, start-nginx.sh]
