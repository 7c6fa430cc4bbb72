# API nodes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  minReadySeconds: 10  # so that nginx has found a new node before an old one stops
  selector:
    matchLabels: {app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/component: api}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: api}
      containers:
        - name: api
          image: croupier
          args: [api, --host, 0.0.0.0, --port, "8000", --metrics-host, 0.0.0.0, --metrics-port, "9100"]
          envFrom:
            - secretRef: {name: croupier}
          env:
            # Named here so that no pod starts without an archive, which would let Redis fill up.
            - name: CROUPIER_ARCHIVE_URL
              valueFrom:
                secretKeyRef: {name: croupier, key: CROUPIER_ARCHIVE_URL}
            # Pods get addresses from these ranges. network.yaml lets only nginx's pods reach the port.
            - name: CROUPIER_TRUSTED_PROXIES
              value: 10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 9100}
          # A new node gets no requests until it can use Redis and has run any migrations.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 3600
          # Not /readyz: an outage of Redis would take every node out of DNS, and the players' clocks
          # would run again before nginx had found the nodes again.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 10}  # it serves on while its name leaves DNS
          resources:
            requests: {cpu: "1", memory: 512Mi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          securityContext:
            runAsUser: 10001
            runAsGroup: 10001
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: api}
---
# Headless, so that nginx finds each node and chooses among them itself.
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 8000}
---
# nginx uses this one while DNS lists no node.
apiVersion: v1
kind: Service
metadata:
  name: api-fallback
spec:
  selector: {app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 8000}
