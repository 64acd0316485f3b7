# What every cluster with the label platform=standard runs. Annotate each with its addresses, such as
# addresses=192.0.2.0/28.
apiVersion: hmc.mirantis.com/v1alpha1
kind: MultiClusterService
metadata:
  name: platform
spec:
  clusterSelector:
    matchLabels: { platform: standard }
  templateResourceRefs:
    - identifier: Login
      resource: { apiVersion: v1, kind: Secret, namespace: beachhead-system, name: registry-login }
  services:
    - template: pull-secret
      namespace: kube-system

    - template: cert-manager
      dependsOn: [pull-secret]
      values:
        crds: { enabled: true }
        global:
          imagePullSecrets: [{ name: registry-login }]
    - template: cluster-issuer
      namespace: cert-manager
      dependsOn: [cert-manager]

    - template: metallb
      namespace: metallb-system
      dependsOn: [pull-secret]
      values:
        imagePullSecrets: [{ name: registry-login }]
    - template: address-pool
      namespace: metallb-system
      dependsOn: [metallb]

    - template: ingress-nginx
      dependsOn: [address-pool]
      values:
        imagePullSecrets: [{ name: registry-login }]
      # A change that needs no value of the chart, and no fork of it.
      patches:
        - target: { kind: Deployment, name: ingress-nginx-controller }
          patch: |
            kind: Deployment
            metadata: { name: any }
            spec:
              template:
                spec:
                  tolerations: [{ key: edge, operator: Exists }]
      overrides:
        - clusterSelector:
            matchLabels: { env: prod }
          values:
            controller: { replicaCount: 3 }
