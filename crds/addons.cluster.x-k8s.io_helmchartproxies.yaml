# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: helmchartproxies.addons.cluster.x-k8s.io
  labels:
    app.kubernetes.io/part-of: beachhead
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: "true"
spec:
  group: addons.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: HelmChartProxy
    listKind: HelmChartProxyList
    plural: helmchartproxies
    singular: helmchartproxy
    shortNames:
      - hcp
    categories:
      - beachhead
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Chart
          jsonPath: .spec.chartName
        - type: string
          name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - type: string
          name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A Helm chart for the clusters of one namespace, with values worked out for each.
          properties:
            apiVersion:
              type: string
              description: The group and version of this object.
            kind:
              type: string
              description: The kind of this object.
            metadata:
              type: object
            spec:
              type: object
              required:
                - clusterSelector
                - repoURL
                - chartName
              properties:
                clusterSelector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      description: Labels that must all be present, with these values.
                      additionalProperties:
                        type: string
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                            description: The label to test.
                          operator:
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            type: string
                            description: How the label is compared with `values`.
                          values:
                            type: array
                            items:
                              type: string
                            description: The values for In and NotIn. Leave it out for the other operators.
                        description: A test of one label.
                      description: Tests that must all hold.
                  description: Selects clusters of this namespace. An empty selector selects all.
                repoURL:
                  type: string
                  description: "The address of the repository, without the chart name: https://, http:// or oci://."
                chartName:
                  type: string
                  description: The name of the chart in the repository.
                version:
                  type: string
                  description: An exact version or a range. Left out, it is the newest stable one, kept current.
                releaseName:
                  type: string
                  description: The name of the release; by default this object's name and a fixed suffix.
                namespace:
                  type: string
                  description: The namespace of the release on each cluster; `default` if left out.
                valuesTemplate:
                  type: string
                  description: Values as YAML text, which may be a Go template over `.Cluster`, `.ControlPlane` and `.InfraCluster`.
                reconcileStrategy:
                  enum:
                    - ""
                    - InstallOnce
                    - Continuous
                  type: string
                  description: Continuous follows changes. InstallOnce never upgrades or uninstalls what it has installed. It is
                    immutable.
                  default: Continuous
                options:
                  type: object
                  properties:
                    wait:
                      type: boolean
                      description: Count the release as deployed only once its workloads are ready.
                    waitForJobs:
                      type: boolean
                      description: With `wait`, also wait for Jobs to complete.
                    atomic:
                      type: boolean
                      description: Undo an install or upgrade that fails. Implies `wait`.
                    timeout:
                      type: string
                      description: How long hooks and waiting may take, as a duration; 10m by default.
                    skipCRDs:
                      type: boolean
                      description: Leave out the chart's crds/ folder.
                    disableHooks:
                      type: boolean
                      description: Run no hooks at all.
                    takeOwnership:
                      type: boolean
                      description: Adopt objects that exist already and belong to no release, or to another.
                    options:
                      type: boolean
                      description: Render the notes of subcharts too.
                    disableOpenAPIValidation:
                      type: boolean
                      description: Leave the checking of rendered objects to the API server, as Beachhead always does.
                    enableClientCache:
                      type: boolean
                      description: Reuse what was pulled from the registry, as Beachhead always does.
                      default: false
                    dependencyUpdate:
                      type: boolean
                      description: Changes nothing, as a packaged chart contains its dependencies.
                    install:
                      type: object
                      properties:
                        createNamespace:
                          type: boolean
                          description: Create the release's namespace if it is missing.
                          default: true
                        includeCRDs:
                          type: boolean
                          description: "Makes no difference, as in Helm: only `skipCRDs` leaves out the chart's crds/."
                      description: Options for the first install of the release.
                    upgrade:
                      type: object
                      properties:
                        maxHistory:
                          type: integer
                          description: How many revisions to keep; 0 keeps all.
                          default: 10
                        force:
                          type: boolean
                          description: Replace objects instead of patching them.
                        resetValues:
                          type: boolean
                          description: Start from the chart's values, whatever the two options for reuse say.
                        reuseValues:
                          type: boolean
                          description: Lay the values over all those of the last revision, its chart's included.
                        resetThenReuseValues:
                          type: boolean
                          description: Start from the chart's values, then the last revision's, then these.
                        cleanupOnFail:
                          type: boolean
                          description: Delete the objects that a failed upgrade created.
                        recreate:
                          type: boolean
                          description: "Restart the release's pods. Beachhead does not implement this: using it stalls the object."
                      description: Options for upgrades of the release.
                    uninstall:
                      type: object
                      properties:
                        keepHistory:
                          type: boolean
                          description: Keep the release's records.
                        description:
                          type: string
                          description: "The text that `helm history` shows for the removal. Beachhead does not implement this: using it stalls the
                            object."
                      description: Options for removing the release.
                  description: How Helm is run.
                credentials:
                  type: object
                  required:
                    - secret
                  properties:
                    secret:
                      type: object
                      properties:
                        name:
                          type: string
                          description: The name of the Secret.
                        namespace:
                          type: string
                          description: Its namespace, which must be that of this object.
                      description: A Secret that holds a Docker config.
                    key:
                      type: string
                      description: The key that holds it; `config.json` if left out.
                  description: The login for the repository.
                tlsConfig:
                  type: object
                  properties:
                    caSecret:
                      type: object
                      properties:
                        name:
                          type: string
                          description: The name of the Secret.
                        namespace:
                          type: string
                          description: Its namespace, which must be that of this object.
                      description: A Secret whose `ca.crt` is a CA to trust.
                    insecureSkipTLSVerify:
                      type: boolean
                      description: "Accept the certificate unchecked. Beachhead does not implement this: using it stalls the object."
                  description: How the repository's certificate is checked.
              description: One chart, and the clusters of this namespace that should run it.
              x-kubernetes-validations:
                - rule: (self.reconcileStrategy == 'InstallOnce') == (oldSelf.reconcileStrategy == 'InstallOnce')
                  message: reconcileStrategy cannot be changed. Create another HelmChartProxy
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                  format: int64
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the statement is about, such as Ready.
                      status:
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        type: string
                        description: Whether it holds.
                      reason:
                        type: string
                        description: Why, in one CamelCase word.
                      message:
                        type: string
                        description: Why, for people. After a failure it gives the cause and the fix.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                        format: date-time
                      observedGeneration:
                        type: integer
                        description: The generation that the statement is about.
                        format: int64
                    description: One statement about the object.
                  description: What is true of the object. Ready sums it up; Stalled means that only a change of input can help.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                matchingClusters:
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion:
                        type: string
                        description: The group and version of the object.
                      kind:
                        type: string
                        description: The kind of the object.
                      namespace:
                        type: string
                        description: The namespace of the object.
                      name:
                        type: string
                        description: The name of the object.
                      uid:
                        type: string
                        description: The UID that the object had when it was named here.
                      resourceVersion:
                        type: string
                        description: Part of every Kubernetes object reference; it plays no part in the lookup.
                      fieldPath:
                        type: string
                        description: Part of every Kubernetes object reference; it plays no part in the lookup.
                    description: Names one object.
                  description: The selected clusters, or the first 100 of them.
              description: How the chart stands on the selected clusters.
          required:
            - spec
