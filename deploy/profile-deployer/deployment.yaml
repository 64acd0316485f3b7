apiVersion: apps/v1
kind: Deployment
metadata:
  name: beachhead-profile-deployer
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: beachhead-profile-deployer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: beachhead-profile-deployer
        app.kubernetes.io/part-of: beachhead
    spec:
      serviceAccountName: beachhead-profile-deployer
      terminationGracePeriodSeconds: 60
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: profile-deployer
          # As `npm run images -- --registry localhost --tag dev` names it.
          image: localhost/beachhead-profile-deployer:dev
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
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
            requests: { cpu: 200m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: {}
