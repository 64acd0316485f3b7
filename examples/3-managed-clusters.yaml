# What each cluster runs. A ManagedCluster stands for the registered cluster of the same name.
apiVersion: hmc.mirantis.com/v1alpha1
kind: ManagedCluster
metadata:
  name: dev
spec:
  services:
    - template: hello
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ManagedCluster
metadata:
  name: prod
spec:
  services:
    - template: hello
      name: storefront
      namespace: web
      values:
        replicas: 3
        message: Hello from production
    - template: storefront-budget
      namespace: web
      dependsOn: [storefront]
