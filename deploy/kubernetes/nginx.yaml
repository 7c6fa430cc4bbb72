# The reverse proxy. Every replica sends a table to the same API node.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nginx
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: nginx}
  template:
    metadata:
      labels: {app.kubernetes.io/component: nginx}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: nginx}
      containers:
        - name: nginx
          image: nginx:1.30-alpine
          command: [sh, /etc/croupier/start-nginx.sh, kubernetes, api]
          env:
            # So that those origins can read nginx's own refusals. nginx gets nothing else from the Secret.
            - name: CROUPIER_ALLOWED_ORIGINS
              valueFrom:
                secretKeyRef: {name: croupier, key: CROUPIER_ALLOWED_ORIGINS, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          # Every path leads to the API nodes, and their failure is no reason to restart nginx.
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
          livenessProbe:
            tcpSocket: {port: http}
          lifecycle:
            preStop:
              sleep: {seconds: 10}  # it serves on while the Service stops sending to it
          resources:
            requests: {cpu: 250m, memory: 128Mi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/croupier, readOnly: true}
          securityContext:
            runAsUser: 101
            runAsGroup: 101
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: config
          configMap: {name: nginx}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nginx
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: nginx}
---
# It is reachable only inside the cluster, since it has no TLS.
apiVersion: v1
kind: Service
metadata:
  name: nginx
spec:
  selector: {app.kubernetes.io/component: nginx}
  ports:
    - {name: http, port: 80, targetPort: http}
