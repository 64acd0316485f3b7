apiVersion: apps/v1
kind: Deployment
metadata:
  name: beachhead-source-fetcher
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-source-fetcher
    app.kubernetes.io/part-of: beachhead
spec:
  replicas: 1
  # A new Pod is ready once it has copied the archives, so the old one must stay until then.
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      app.kubernetes.io/name: beachhead-source-fetcher
  template:
    metadata:
      labels:
        app.kubernetes.io/name: beachhead-source-fetcher
        app.kubernetes.io/part-of: beachhead
    spec:
      serviceAccountName: beachhead-source-fetcher
      terminationGracePeriodSeconds: 60
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: source-fetcher
          # As `npm run images -- --registry localhost --tag dev` names it.
          image: localhost/beachhead-source-fetcher:dev
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
            - --storage-path=/data
            - --storage-adv-addr=beachhead-source-fetcher.$(POD_NAMESPACE).svc
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - { name: archives, containerPort: 9090 }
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
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            # git clones here.
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
