apiVersion: apps/v1
kind: Deployment
metadata:
  name: beachhead-chart-registry
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-chart-registry
    app.kubernetes.io/part-of: beachhead
spec:
  replicas: 1
  # A new Pod is ready once it has verified the bundles, so the old one must stay until then.
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      app.kubernetes.io/name: beachhead-chart-registry
  template:
    metadata:
      labels:
        app.kubernetes.io/name: beachhead-chart-registry
        app.kubernetes.io/part-of: beachhead
    spec:
      serviceAccountName: beachhead-chart-registry
      terminationGracePeriodSeconds: 60
      nodeSelector:
        kubernetes.io/os: linux
      # Only one node at a time can mount the claim.
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: beachhead-chart-registry
      securityContext:
        runAsNonRoot: true
        # For the claim. OpenShift gives a group of its own and refuses this one, so `beachhead install` drops it there.
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: chart-registry
          # As `npm run images -- --registry localhost --tag dev` names it.
          image: localhost/beachhead-chart-registry:dev
          imagePullPolicy: IfNotPresent
          # Every replica serves, so there is no leader.
          args:
            - --bundles=/bundles
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - { name: registry, containerPort: 8443 }
            - { name: metrics, containerPort: 8080 }
            - { name: probes, containerPort: 8081 }
          # A starved node is no reason to kill it: it has ten minutes to start, and may then be silent for two.
          startupProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 20
            timeoutSeconds: 20
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: probes }
            periodSeconds: 5
            timeoutSeconds: 10
          resources:
            requests: { cpu: 50m, memory: 96Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The registry only reads it, but `kubectl cp` writes through this container.
            - { name: bundles, mountPath: /bundles }
            # Holds a verified copy of each bundle.
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: bundles
          persistentVolumeClaim: { claimName: beachhead-chart-registry }
        - name: tmp
          emptyDir: {}
