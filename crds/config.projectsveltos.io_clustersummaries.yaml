# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustersummaries.config.projectsveltos.io
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: config.projectsveltos.io
  scope: Namespaced
  names:
    kind: ClusterSummary
    listKind: ClusterSummaryList
    plural: clustersummaries
    singular: clustersummary
    categories:
      - beachhead
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Cluster
          jsonPath: .spec.clusterName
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
          description: How one profile stands on one cluster. The profile deployer writes it.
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
                - clusterNamespace
                - clusterName
                - clusterType
              properties:
                clusterNamespace:
                  type: string
                  description: The namespace of the cluster.
                clusterName:
                  type: string
                  description: The name of the cluster.
                clusterType:
                  type: string
                  description: Sveltos for a SveltosCluster, Capi for a Cluster API Cluster.
                clusterProfileSpec:
                  type: object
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
                      description: Selects clusters by label. An empty selector selects none.
                    clusterRefs:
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
                      description: "Clusters by name, besides the selected ones: each a SveltosCluster or a Cluster API Cluster."
                    helmCharts:
                      type: array
                      items:
                        type: object
                        required:
                          - repositoryURL
                          - releaseName
                          - releaseNamespace
                        properties:
                          repositoryURL:
                            type: string
                            description: The address of the repository, without the chart name. Or a chart in a Flux source, as
                              KIND://NAMESPACE/NAME/PATH, where KIND is gitrepository, bucket or ocirepository.
                            minLength: 1
                          repositoryName:
                            type: string
                            description: A short name for the repository, which `chartName` may begin with.
                          chartName:
                            type: string
                            description: The chart, as `name` or `repositoryName/name`.
                          chartVersion:
                            type: string
                            description: The version of the chart. A Flux source has only one, and that is taken.
                          releaseName:
                            type: string
                            description: The name of the release.
                            minLength: 1
                          releaseNamespace:
                            type: string
                            description: The namespace of the release on each cluster.
                            minLength: 1
                          helmChartAction:
                            enum:
                              - Install
                              - Uninstall
                            type: string
                            description: Whether the release should be present or absent.
                            default: Install
                          values:
                            type: string
                            description: Values for the chart, as YAML text, which may be a Go template over `.Cluster`.
                          valuesFrom:
                            type: array
                            items:
                              type: object
                              required:
                                - kind
                                - name
                              properties:
                                kind:
                                  enum:
                                    - ConfigMap
                                    - Secret
                                  type: string
                                  description: 'The kind of the object. A Secret needs the label beachhead.dev/values: "true", or the type
                                    addons.projectsveltos.io/cluster-profile.'
                                name:
                                  type: string
                                  description: The name of the object, which may be a template.
                                  minLength: 1
                                namespace:
                                  type: string
                                  description: Its namespace, which may be a template; by default that of the cluster.
                                optional:
                                  type: boolean
                                  description: Go on without it if the object does not exist.
                                  default: false
                              description: A ConfigMap or Secret, each of whose keys holds values as YAML.
                            description: "More values, laid over `values` in order: first the plain sources, then those annotated
                              projectsveltos.io/template."
                          options:
                            type: object
                            properties:
                              wait:
                                type: boolean
                                description: Count the release as deployed only once its workloads are ready.
                                default: false
                              waitForJobs:
                                type: boolean
                                description: With `wait`, also wait for Jobs to complete.
                                default: false
                              atomic:
                                type: boolean
                                description: Undo an install or upgrade that fails. Implies `wait`.
                                default: false
                              timeout:
                                type: string
                                description: How long hooks and waiting may take, as a duration; 5m by default.
                              skipCRDs:
                                type: boolean
                                description: Leave out the chart's crds/ folder.
                                default: false
                              skipSchemaValidation:
                                type: boolean
                                description: Do not check the values against the chart's values.schema.json.
                                default: false
                              disableHooks:
                                type: boolean
                                description: Run no hooks at all.
                                default: false
                              disableOpenAPIValidation:
                                type: boolean
                                description: Leave the checking of rendered objects to the API server, as Beachhead always does.
                                default: false
                              dependencyUpdate:
                                type: boolean
                                description: "Changes nothing: a chart always comes with its dependencies."
                                default: false
                              enableClientCache:
                                type: boolean
                                description: Reuse what was pulled from the registry, as Beachhead always does.
                                default: false
                              passCredentialsAll:
                                type: boolean
                                description: Send the repository's credentials to every host that its index names.
                              runTests:
                                type: boolean
                                description: Run the chart's tests after each install and upgrade.
                                default: false
                              labels:
                                type: object
                                description: Labels for the release's records.
                                additionalProperties:
                                  type: string
                              description:
                                type: string
                                description: The text that `helm history` shows for the revision.
                              postRenderStrategy:
                                enum:
                                  - combined
                                  - separate
                                  - nohooks
                                type: string
                                description: How hooks are passed through patches.
                              installOptions:
                                type: object
                                properties:
                                  createNamespace:
                                    type: boolean
                                    description: Create the release's namespace if it is missing.
                                    default: true
                                  replace:
                                    type: boolean
                                    description: Reuse the name of an uninstalled release whose history was kept.
                                    default: true
                                  disableHooks:
                                    type: boolean
                                    description: Run no install hooks.
                                    default: false
                                  takeOwnership:
                                    type: boolean
                                    description: Adopt objects that exist already and belong to no release, or to another.
                                    default: false
                                  recoverAfterConsecutiveFailures:
                                    type: integer
                                    description: After this many failed installs in a row, clear the failed release and start again.
                                    default: 5
                                description: Options for the first install of the release.
                              upgradeOptions:
                                type: object
                                properties:
                                  maxHistory:
                                    type: integer
                                    description: How many revisions to keep; 0 keeps all.
                                    default: 2
                                  force:
                                    type: boolean
                                    description: Replace objects instead of patching them.
                                    default: false
                                  recreate:
                                    type: boolean
                                    description: "Restart the release's pods. Beachhead does not implement this: using it stalls the object."
                                    default: false
                                  resetValues:
                                    type: boolean
                                    description: Start from the chart's values, not from those of the last revision.
                                    default: false
                                  reuseValues:
                                    type: boolean
                                    description: Lay the values over all those of the last revision, its chart's included.
                                    default: false
                                  resetThenReuseValues:
                                    type: boolean
                                    description: Start from the chart's values, then the last revision's, then these.
                                    default: false
                                  cleanupOnFail:
                                    type: boolean
                                    description: Delete the objects that a failed upgrade created.
                                    default: false
                                  subNotes:
                                    type: boolean
                                    description: Render the notes of subcharts too.
                                    default: false
                                  upgradeCRDs:
                                    type: boolean
                                    description: Apply the chart's crds/ folder on upgrade, which Helm itself never does.
                                    default: false
                                  disableHooks:
                                    type: boolean
                                    description: Run no upgrade hooks.
                                    default: false
                                  takeOwnership:
                                    type: boolean
                                    description: Adopt objects that exist already and belong to no release, or to another.
                                    default: false
                                description: Options for upgrades of the release.
                              uninstallOptions:
                                type: object
                                properties:
                                  keepHistory:
                                    type: boolean
                                    description: Keep the release's records.
                                  deletionPropagation:
                                    enum:
                                      - orphan
                                      - foreground
                                      - background
                                    type: string
                                    description: What happens to the dependants of deleted objects.
                                  disableHooks:
                                    type: boolean
                                    description: Run no delete hooks.
                                    default: false
                                description: Options for removing the release.
                            description: How Helm is run.
                          registryCredentialsConfig:
                            type: object
                            properties:
                              plainHTTP:
                                type: boolean
                                description: Speak plain HTTP to an OCI registry.
                              insecureSkipTLSVerify:
                                type: boolean
                                description: Accept the server's certificate unchecked. Prefer `ca`.
                              ca:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: The name of the Secret.
                                  namespace:
                                    type: string
                                    description: The namespace of the Secret; by default that of the cluster.
                                description: A Secret whose `ca.crt` is a CA to trust.
                              credentials:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: The name of the Secret.
                                  namespace:
                                    type: string
                                    description: The namespace of the Secret; by default that of the cluster.
                                description: A Secret with `username` and `password`, or with a Docker config.
                              key:
                                type: string
                                description: The key of the credentials Secret that holds the Docker config.
                            description: How to reach the repository.
                          signatureVerification:
                            type: object
                            required:
                              - provider
                            properties:
                              provider:
                                enum:
                                  - PublicKey
                                  - Keyless
                                type: string
                                description: PublicKey trusts a key. Keyless trusts the signers in `matchOIDCIdentity`.
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: The name of the Secret.
                                  namespace:
                                    type: string
                                    description: The namespace of the Secret; by default that of the cluster.
                                description: For PublicKey, a Secret with the key in `cosign.pub`. For Keyless, one with a `trusted_root.json` to use in
                                  place of the deployer's Sigstore roots.
                              matchOIDCIdentity:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - issuer
                                    - subject
                                  properties:
                                    issuer:
                                      type: string
                                      description: A Go regular expression for the issuer of the signer's identity.
                                      minLength: 1
                                    subject:
                                      type: string
                                      description: A Go regular expression for the signer's name.
                                      minLength: 1
                                  description: One signer. Each expression matches anywhere, unless it is anchored with ^ and $.
                                description: For Keyless, the signers to trust. At least one is needed.
                            description: Install an oci:// chart only if it has a cosign signature that is trusted.
                          provenanceVerification:
                            type: object
                            required:
                              - keyringSecretRef
                            properties:
                              keyringSecretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: The name of the Secret.
                                  namespace:
                                    type: string
                                    description: The namespace of the Secret; by default that of the cluster.
                                description: A Secret whose `keyring.gpg` is a binary keyring of the public keys to trust.
                            description: Install the chart only if `helm verify` accepts its provenance file.
                        description: One Helm release. Its names and its version may be Go templates.
                        x-kubernetes-validations:
                          - rule: "!(self.repositoryURL.startsWith('http') || self.repositoryURL.startsWith('oci://')) || has(self.chartName)"
                            message: chartName is required with an http, https or oci repositoryURL
                          - rule: "!(self.repositoryURL.startsWith('http') || self.repositoryURL.startsWith('oci://')) || has(self.chartVersion)"
                            message: chartVersion is required with an http, https or oci repositoryURL
                      description: The releases, in the order in which they are installed.
                    policyRefs:
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            enum:
                              - GitRepository
                              - OCIRepository
                              - Bucket
                              - ConfigMap
                              - Secret
                            type: string
                            description: The kind of the source.
                          name:
                            type: string
                            description: The name of the source, which may be a template.
                          namespace:
                            type: string
                            description: Its namespace, which may be a template; by default that of the cluster.
                          optional:
                            type: boolean
                            description: If the source does not exist, go on without it. What it has deployed stays.
                            default: false
                          deploymentType:
                            enum:
                              - Local
                              - Remote
                            type: string
                            description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                            default: Remote
                          tier:
                            type: integer
                            description: When entries of this profile have the same object, the lowest tier gets it.
                            format: int32
                            default: 100
                            minimum: 1
                          skipNamespaceCreation:
                            type: boolean
                            description: Do not create the namespaces that the objects are in.
                            default: false
                          force:
                            type: boolean
                            description: Delete and create anew an object whose immutable field has changed.
                            default: false
                          remoteURL:
                            type: object
                            description: "An address to download from, in place of a source. Beachhead does not implement this: using it stalls the
                              object."
                            x-kubernetes-preserve-unknown-fields: true
                          path:
                            type: string
                            description: The folder or file of a Flux source; by default all of it.
                        description: A source of plain objects, which become one release.
                        x-kubernetes-validations:
                          - rule: has(self.kind) != has(self.remoteURL)
                            message: set exactly one of kind and remoteURL
                      description: Sources of plain objects, in the order in which they are applied.
                    kustomizationRefs:
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            enum:
                              - GitRepository
                              - OCIRepository
                              - Bucket
                              - ConfigMap
                              - Secret
                            type: string
                            description: The kind of the source.
                          name:
                            type: string
                            description: The name of the source, which may be a template.
                          namespace:
                            type: string
                            description: Its namespace, which may be a template; by default that of the cluster.
                          optional:
                            type: boolean
                            description: If the source does not exist, go on without it. What it has deployed stays.
                            default: false
                          deploymentType:
                            enum:
                              - Local
                              - Remote
                            type: string
                            description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                            default: Remote
                          tier:
                            type: integer
                            description: When entries of this profile have the same object, the lowest tier gets it.
                            format: int32
                            default: 100
                            minimum: 1
                          skipNamespaceCreation:
                            type: boolean
                            description: Do not create the namespaces that the objects are in.
                            default: false
                          force:
                            type: boolean
                            description: Delete and create anew an object whose immutable field has changed.
                            default: false
                          remoteURL:
                            type: object
                            description: "An address to download from, in place of a source. Beachhead does not implement this: using it stalls the
                              object."
                            x-kubernetes-preserve-unknown-fields: true
                          path:
                            type: string
                            description: The folder that has the kustomization.yaml; by default the root. It may be a template.
                          components:
                            type: array
                            items:
                              type: string
                            description: More Kustomize components, as paths from that folder.
                          targetNamespace:
                            type: string
                            description: The namespace to put every object in.
                            minLength: 1
                            maxLength: 63
                          values:
                            type: object
                            description: Variables. If there are any, what was built is a Go template over them.
                            additionalProperties:
                              type: string
                          valuesFrom:
                            type: array
                            items:
                              type: object
                              required:
                                - kind
                                - name
                              properties:
                                kind:
                                  enum:
                                    - ConfigMap
                                    - Secret
                                  type: string
                                  description: 'The kind of the object. A Secret needs the label beachhead.dev/values: "true", or the type
                                    addons.projectsveltos.io/cluster-profile.'
                                name:
                                  type: string
                                  description: The name of the object, which may be a template.
                                  minLength: 1
                                namespace:
                                  type: string
                                  description: Its namespace, which may be a template; by default that of the cluster.
                                optional:
                                  type: boolean
                                  description: Go on without it if the object does not exist.
                                  default: false
                              description: A ConfigMap or Secret, each of whose keys holds one variable.
                            description: More variables, which replace those of `values`.
                        description: A kustomization, whose objects become one release. A ConfigMap or Secret holds it as kustomize.tar.gz.
                        x-kubernetes-validations:
                          - rule: has(self.kind) != has(self.remoteURL)
                            message: set exactly one of kind and remoteURL
                      description: Kustomizations, in the order in which they are applied.
                    patches:
                      type: array
                      items:
                        type: object
                        required:
                          - patch
                        properties:
                          patch:
                            type: string
                            description: A strategic merge patch, or a list of JSON Patch operations, as YAML. It may be a Go template.
                          target:
                            type: object
                            properties:
                              group:
                                type: string
                                description: Their API group.
                              version:
                                type: string
                                description: Their API version.
                              kind:
                                type: string
                                description: Their kind.
                              namespace:
                                type: string
                                description: Their namespace.
                              name:
                                type: string
                                description: Their name.
                              labelSelector:
                                type: string
                                description: A selector for their labels, as kubectl takes it.
                              annotationSelector:
                                type: string
                                description: A selector for their annotations, in the same form.
                            description: The objects that this is about. The first five fields are regular expressions.
                        description: A Kustomize patch. With no target, it is for the object that it names.
                      description: Changes to the objects of every entry, made in order after rendering.
                    patchesFrom:
                      type: array
                      items:
                        type: object
                        required:
                          - kind
                          - name
                        properties:
                          kind:
                            enum:
                              - ConfigMap
                              - Secret
                            type: string
                            description: 'The kind of the object. A Secret needs the label beachhead.dev/values: "true", or the type
                              addons.projectsveltos.io/cluster-profile.'
                          name:
                            type: string
                            description: The name of the object, which may be a template.
                            minLength: 1
                          namespace:
                            type: string
                            description: Its namespace, which may be a template; by default that of the cluster.
                          optional:
                            type: boolean
                            description: Go on without it if the object does not exist.
                            default: false
                        description: A ConfigMap or Secret, each of whose keys holds one patch and its target.
                      description: More patches, made after those.
                    extraLabels:
                      type: object
                      description: Labels for every deployed object.
                      additionalProperties:
                        type: string
                    extraAnnotations:
                      type: object
                      description: Annotations for every deployed object.
                      additionalProperties:
                        type: string
                    templateResourceRefs:
                      type: array
                      items:
                        type: object
                        required:
                          - identifier
                          - resource
                        properties:
                          identifier:
                            type: string
                            description: What templates call it, as in getResource "IDENTIFIER".
                          resource:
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
                            description: Its apiVersion, kind, name and namespace, by default the cluster's. The last two may be templates.
                          optional:
                            type: boolean
                            description: If it does not exist, templates see an empty map.
                            default: false
                          ignoreStatusChanges:
                            type: boolean
                            description: Keep its status from templates.
                            default: false
                          watchFields:
                            type: array
                            items:
                              type: string
                            description: Show templates these fields alone, as dotted paths such as spec.replicas.
                        description: One object of the hub.
                      description: Objects of the hub that templates may read.
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - identifier
                    syncMode:
                      enum:
                        - OneTime
                        - Continuous
                        - ContinuousWithDriftDetection
                        - DryRun
                      type: string
                      description: OneTime installs and never upgrades. Continuous follows changes to the spec. ContinuousWithDriftDetection
                        also puts back what is edited or deleted on the cluster. DryRun changes nothing, and reports
                        what it would do.
                      default: Continuous
                    stopMatchingBehavior:
                      enum:
                        - WithdrawPolicies
                        - LeavePolicies
                      type: string
                      description: Whether releases are uninstalled or left when a cluster stops matching or the profile is deleted.
                      default: WithdrawPolicies
                    tier:
                      type: integer
                      description: When profiles want the same release on a cluster, the lowest tier gets it.
                      format: int32
                      default: 100
                      minimum: 1
                    continueOnConflict:
                      type: boolean
                      description: Go on to later charts when another profile holds one.
                      default: false
                    continueOnError:
                      type: boolean
                      description: Go on to later charts when one fails.
                      default: false
                    maxConsecutiveFailures:
                      type: integer
                      description: Stop trying after this many failures in a row; by default never.
                    driftExclusions:
                      type: array
                      items:
                        type: object
                        required:
                          - paths
                        properties:
                          paths:
                            type: array
                            items:
                              type: string
                            description: The fields, as JSON pointers such as /spec/replicas.
                          target:
                            type: object
                            properties:
                              group:
                                type: string
                                description: Their API group.
                              version:
                                type: string
                                description: Their API version.
                              kind:
                                type: string
                                description: Their kind.
                              namespace:
                                type: string
                                description: Their namespace.
                              name:
                                type: string
                                description: Their name.
                              labelSelector:
                                type: string
                                description: A selector for their labels, as kubectl takes it.
                              annotationSelector:
                                type: string
                                description: A selector for their annotations, in the same form.
                            description: The objects that this is about; by default all.
                        description: Fields that may differ from the chart.
                      description: What drift repair leaves alone.
                    dependsOn:
                      type: array
                      items:
                        type: string
                      description: Profiles of this kind that must be healthy on a cluster first. They are deployed wherever this one is.
                    maxUpdate:
                      description: How many clusters may be changing at once, as a number or a percentage.
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                    validateHealths:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: What messages call the check.
                          featureID:
                            enum:
                              - Resources
                              - Helm
                              - Kustomize
                            type: string
                            description: Whether it is about policyRefs, helmCharts or kustomizationRefs.
                          group:
                            type: string
                            description: The API group of the objects; by default the core group.
                          version:
                            type: string
                            description: Their API version, such as v1.
                          kind:
                            type: string
                            description: Their kind. One that the cluster does not serve passes.
                          namespace:
                            type: string
                            description: Their namespace; by default all.
                          labelFilters:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operation
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operation:
                                  enum:
                                    - Equal
                                    - Different
                                    - Has
                                    - DoesNotHave
                                  type: string
                                  description: How the label is compared with `value`.
                                value:
                                  type: string
                                  description: The value for Equal and Different.
                              description: A test of one label.
                            description: Tests that their labels must all pass.
                          script:
                            type: string
                            description: Lua that defines evaluate(), which reads `obj` and returns `healthy` and a `message`.
                          evaluateCEL:
                            type: array
                            items:
                              type: object
                              required:
                                - name
                                - rule
                              properties:
                                name:
                                  type: string
                                  description: What messages call the rule.
                                rule:
                                  type: string
                                  description: A CEL expression over `resource` that gives a boolean.
                              description: One rule.
                            description: An object passes if any of these rules is true.
                          metricSource:
                            type: object
                            description: "A Prometheus server to ask. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                          metricQueries:
                            type: array
                            items:
                              type: object
                              description: One entry, stored as written.
                              x-kubernetes-preserve-unknown-fields: true
                            description: "Queries whose results the script reads. Beachhead does not implement this: using it stalls the object."
                          jobCheck:
                            type: object
                            description: "A Job whose success is the check. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                        description: Lists objects of the cluster. Each must pass the script, and then the rules.
                      description: Checks that must pass after deploying, and that are watched from then on. No object is a failure.
                    preDeployChecks:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: What messages call the check.
                          featureID:
                            enum:
                              - Resources
                              - Helm
                              - Kustomize
                            type: string
                            description: Whether it is about policyRefs, helmCharts or kustomizationRefs.
                          group:
                            type: string
                            description: The API group of the objects; by default the core group.
                          version:
                            type: string
                            description: Their API version, such as v1.
                          kind:
                            type: string
                            description: Their kind. One that the cluster does not serve passes.
                          namespace:
                            type: string
                            description: Their namespace; by default all.
                          labelFilters:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operation
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operation:
                                  enum:
                                    - Equal
                                    - Different
                                    - Has
                                    - DoesNotHave
                                  type: string
                                  description: How the label is compared with `value`.
                                value:
                                  type: string
                                  description: The value for Equal and Different.
                              description: A test of one label.
                            description: Tests that their labels must all pass.
                          script:
                            type: string
                            description: Lua that defines evaluate(), which reads `obj` and returns `healthy` and a `message`.
                          evaluateCEL:
                            type: array
                            items:
                              type: object
                              required:
                                - name
                                - rule
                              properties:
                                name:
                                  type: string
                                  description: What messages call the rule.
                                rule:
                                  type: string
                                  description: A CEL expression over `resource` that gives a boolean.
                              description: One rule.
                            description: An object passes if any of these rules is true.
                          metricSource:
                            type: object
                            description: "A Prometheus server to ask. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                          metricQueries:
                            type: array
                            items:
                              type: object
                              description: One entry, stored as written.
                              x-kubernetes-preserve-unknown-fields: true
                            description: "Queries whose results the script reads. Beachhead does not implement this: using it stalls the object."
                          jobCheck:
                            type: object
                            description: "A Job whose success is the check. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                        description: Lists objects of the cluster. Each must pass the script, and then the rules.
                      description: Checks that must pass before an install or upgrade begins.
                    preDeleteChecks:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: What messages call the check.
                          featureID:
                            enum:
                              - Resources
                              - Helm
                              - Kustomize
                            type: string
                            description: Whether it is about policyRefs, helmCharts or kustomizationRefs.
                          group:
                            type: string
                            description: The API group of the objects; by default the core group.
                          version:
                            type: string
                            description: Their API version, such as v1.
                          kind:
                            type: string
                            description: Their kind. One that the cluster does not serve passes.
                          namespace:
                            type: string
                            description: Their namespace; by default all.
                          labelFilters:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operation
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operation:
                                  enum:
                                    - Equal
                                    - Different
                                    - Has
                                    - DoesNotHave
                                  type: string
                                  description: How the label is compared with `value`.
                                value:
                                  type: string
                                  description: The value for Equal and Different.
                              description: A test of one label.
                            description: Tests that their labels must all pass.
                          script:
                            type: string
                            description: Lua that defines evaluate(), which reads `obj` and returns `healthy` and a `message`.
                          evaluateCEL:
                            type: array
                            items:
                              type: object
                              required:
                                - name
                                - rule
                              properties:
                                name:
                                  type: string
                                  description: What messages call the rule.
                                rule:
                                  type: string
                                  description: A CEL expression over `resource` that gives a boolean.
                              description: One rule.
                            description: An object passes if any of these rules is true.
                          metricSource:
                            type: object
                            description: "A Prometheus server to ask. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                          metricQueries:
                            type: array
                            items:
                              type: object
                              description: One entry, stored as written.
                              x-kubernetes-preserve-unknown-fields: true
                            description: "Queries whose results the script reads. Beachhead does not implement this: using it stalls the object."
                          jobCheck:
                            type: object
                            description: "A Job whose success is the check. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                        description: Lists objects of the cluster. Each must pass the script, and then the rules.
                      description: Checks that must pass before a removal begins. No object is a pass.
                    postDeleteChecks:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: What messages call the check.
                          featureID:
                            enum:
                              - Resources
                              - Helm
                              - Kustomize
                            type: string
                            description: Whether it is about policyRefs, helmCharts or kustomizationRefs.
                          group:
                            type: string
                            description: The API group of the objects; by default the core group.
                          version:
                            type: string
                            description: Their API version, such as v1.
                          kind:
                            type: string
                            description: Their kind. One that the cluster does not serve passes.
                          namespace:
                            type: string
                            description: Their namespace; by default all.
                          labelFilters:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operation
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operation:
                                  enum:
                                    - Equal
                                    - Different
                                    - Has
                                    - DoesNotHave
                                  type: string
                                  description: How the label is compared with `value`.
                                value:
                                  type: string
                                  description: The value for Equal and Different.
                              description: A test of one label.
                            description: Tests that their labels must all pass.
                          script:
                            type: string
                            description: Lua that defines evaluate(), which reads `obj` and returns `healthy` and a `message`.
                          evaluateCEL:
                            type: array
                            items:
                              type: object
                              required:
                                - name
                                - rule
                              properties:
                                name:
                                  type: string
                                  description: What messages call the rule.
                                rule:
                                  type: string
                                  description: A CEL expression over `resource` that gives a boolean.
                              description: One rule.
                            description: An object passes if any of these rules is true.
                          metricSource:
                            type: object
                            description: "A Prometheus server to ask. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                          metricQueries:
                            type: array
                            items:
                              type: object
                              description: One entry, stored as written.
                              x-kubernetes-preserve-unknown-fields: true
                            description: "Queries whose results the script reads. Beachhead does not implement this: using it stalls the object."
                          jobCheck:
                            type: object
                            description: "A Job whose success is the check. Beachhead does not implement this: using it stalls the object."
                            x-kubernetes-preserve-unknown-fields: true
                        description: Lists objects of the cluster. Each must pass the script, and then the rules.
                      description: Checks that must pass before a removal counts as done. No object is a pass.
                    setRefs:
                      type: array
                      items:
                        type: string
                      description: "Sets whose chosen clusters are targets too. Beachhead does not implement this: using it stalls the
                        object."
                    reloader:
                      type: boolean
                      description: "Restart workloads when a ConfigMap or Secret they mount changes. Beachhead does not implement this: using
                        it stalls the object."
                      default: false
                  description: A copy of the profile's spec.
              description: "The cluster, and what the profile asks of it. Editing this changes nothing: edit the profile."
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
                featureSummaries:
                  type: array
                  items:
                    type: object
                    required:
                      - featureID
                    properties:
                      featureID:
                        enum:
                          - Resources
                          - Helm
                          - Kustomize
                        type: string
                        description: The part of the profile that this is about.
                      status:
                        enum:
                          - Provisioning
                          - Provisioned
                          - Failed
                          - FailedNonRetriable
                          - Removing
                          - Removed
                          - AgentRemoving
                        type: string
                        description: How far the work has come.
                      hash:
                        type: string
                        description: A digest of the input that was last acted on.
                        format: byte
                      failureReason:
                        type: string
                        description: Why it failed, in one word.
                      failureMessage:
                        type: string
                        description: Why it failed, and the fix.
                      consecutiveFailures:
                        type: integer
                        description: How many attempts in a row have failed.
                      lastAppliedTime:
                        type: string
                        description: When the cluster was last changed.
                        format: date-time
                      resourceSummaryDeployed:
                        type: boolean
                        description: Whether Sveltos's drift agent was told of the objects.
                      deployedGroupVersionKind:
                        type: array
                        items:
                          type: string
                        description: The kinds of the objects that were deployed.
                    description: How one part of the profile stands.
                  description: Progress, by part of the profile.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - featureID
                helmReleaseSummaries:
                  type: array
                  items:
                    type: object
                    required:
                      - releaseName
                      - releaseNamespace
                      - status
                    properties:
                      releaseName:
                        type: string
                        description: The name of the release.
                        minLength: 1
                      releaseNamespace:
                        type: string
                        description: The namespace of the release.
                        minLength: 1
                      status:
                        enum:
                          - Managing
                          - Conflict
                        type: string
                        description: Whether this profile holds the release. It says nothing of health.
                      conflictMessage:
                        type: string
                        description: Who holds the release instead.
                      failureMessage:
                        type: string
                        description: Why the release failed, and the fix.
                      chartName:
                        type: string
                        description: The name of the chart.
                      chartVersion:
                        type: string
                        description: The version of the chart.
                      repoURL:
                        type: string
                        description: The address of the repository.
                      repositoryName:
                        type: string
                        description: The short name of the repository.
                      credentialsSecretRef:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of the Secret.
                          namespace:
                            type: string
                            description: The namespace of the Secret; by default that of the cluster.
                        description: The Secret with the repository's credentials.
                      valuesHash:
                        type: string
                        description: A digest of the values.
                        format: byte
                      patchesHash:
                        type: string
                        description: A digest of the patches.
                        format: byte
                      needsRedeploy:
                        type: boolean
                        description: Whether the release must be deployed again.
                      latestVersion:
                        type: string
                        description: The newest version in the repository.
                      latestPatchVersion:
                        type: string
                        description: The newest version in the repository of the same minor version.
                      lastCheckedTime:
                        type: string
                        description: When the repository was last asked for newer versions.
                        format: date-time
                    description: One release of the profile.
                  description: The releases that the profile has or wants on the cluster.
                deployedGVKs:
                  type: array
                  items:
                    type: object
                    required:
                      - featureID
                    properties:
                      featureID:
                        enum:
                          - Resources
                          - Helm
                          - Kustomize
                        type: string
                        description: The part of the profile that this is about.
                      deployedGroupVersionKind:
                        type: array
                        items:
                          type: string
                        description: The kinds of the objects that were deployed.
                    description: The kinds of one part.
                  description: The deployed kinds, by part of the profile.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - featureID
                failureMessage:
                  type: string
                  description: What keeps the profile from being deployed, and the fix.
                dependencies:
                  type: string
                  description: How the profiles that this one depends on stand.
                nextReconcileTime:
                  type: string
                  description: When the next attempt is due.
                  format: date-time
                reconciliationSuspended:
                  type: boolean
                  description: Whether the profile or the cluster is paused.
                suspensionReason:
                  type: string
                  description: Why it is paused.
              description: How the profile stands on the cluster.
          required:
            - spec
