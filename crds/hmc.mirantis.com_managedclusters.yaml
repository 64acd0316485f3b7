# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedclusters.hmc.mirantis.com
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: hmc.mirantis.com
  scope: Namespaced
  names:
    kind: ManagedCluster
    listKind: ManagedClusterList
    plural: managedclusters
    singular: managedcluster
    shortNames:
      - mcluster
      - mcl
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
          name: Services
          jsonPath: .status.deployed
        - type: string
          name: Healthy
          jsonPath: .status.conditions[?(@.type=="Healthy")].status
        - type: string
          name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - type: string
          name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].message
        - type: string
          name: Kubernetes
          jsonPath: .status.k8sVersion
          priority: 1
        - type: string
          name: Profile
          jsonPath: .status.profile
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: "The add-ons of one cluster: the SveltosCluster or Cluster API Cluster of the same name and namespace."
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
              properties:
                services:
                  type: array
                  items:
                    type: object
                    required:
                      - template
                    properties:
                      template:
                        type: string
                        description: The name of a ServiceTemplate in this namespace, or in the system one for a MultiClusterService.
                        minLength: 1
                        maxLength: 253
                      name:
                        type: string
                        description: The name of the Helm release; by default the template's.
                        minLength: 1
                        maxLength: 253
                      namespace:
                        type: string
                        description: The namespace of the release on the cluster; by default the release's name. If it is set, a kustomization's
                          objects all go there. Plain manifests keep their own.
                      values:
                        description: Values for the chart, as an object or as YAML text. Text may be a Go template over `.Cluster`.
                        x-kubernetes-preserve-unknown-fields: true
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
                            valuesKey:
                              type: string
                              description: The one key to read; by default all, or values.yaml with a targetPath.
                            targetPath:
                              type: string
                              description: Where to put the key's text as a single value, such as auth.password.
                          description: A ConfigMap or Secret that holds values.
                        description: "More values, laid over `values` in order: first the plain sources, then those annotated
                          projectsveltos.io/template."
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
                        description: Changes to the objects, made in order after rendering.
                      options:
                        type: object
                        properties:
                          wait:
                            type: boolean
                            description: Count the release as deployed only once its workloads are ready.
                            default: true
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
                      dependsOn:
                        type: array
                        items:
                          description: The release of another service, as NAME, NAMESPACE/NAME or {name, namespace}.
                          x-kubernetes-preserve-unknown-fields: true
                        description: Services of this object that must be healthy first, and that are removed after this one.
                      disable:
                        type: boolean
                        description: Leave the service out, which uninstalls it.
                      install:
                        type: boolean
                        description: The opposite of `disable`; true by default.
                      config:
                        type: object
                        properties:
                          releaseName:
                            type: string
                            description: Another spelling of `name`.
                          releaseNamespace:
                            type: string
                            description: Another spelling of `namespace`.
                          createNamespace:
                            type: boolean
                            description: Create the release's namespace if it is missing; true by default.
                        description: Settings of the release. Values for the chart go in `values`.
                        x-kubernetes-preserve-unknown-fields: true
                    description: One add-on, which becomes one Helm release.
                  description: The add-ons, in the order of installation. Removing one uninstalls it.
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
                servicesPriority:
                  type: integer
                  description: When several objects want the same release on the cluster, the highest priority gets it.
                  format: int32
                  default: 100
                  minimum: 1
                  maximum: 2147483646
                syncMode:
                  enum:
                    - OneTime
                    - Continuous
                    - ContinuousWithDriftDetection
                  type: string
                  description: OneTime installs and never upgrades. Continuous follows changes to the spec. ContinuousWithDriftDetection
                    also puts back what is edited or deleted on the cluster.
                  default: Continuous
                stopOnConflict:
                  type: boolean
                  description: Skip later services when another object holds a release.
                  default: false
                dryRun:
                  type: boolean
                  description: Report what would change on a cluster, and change nothing there.
                beachHeadServices:
                  type: array
                  items:
                    type: object
                    required:
                      - serviceTemplate
                    properties:
                      serviceTemplate:
                        type: string
                        description: The name of a ServiceTemplate in this namespace, or in the system one for a MultiClusterService.
                        minLength: 1
                        maxLength: 253
                      name:
                        type: string
                        description: The name of the Helm release; by default the template's.
                        minLength: 1
                        maxLength: 253
                      namespace:
                        type: string
                        description: The namespace of the release on the cluster; by default the release's name. If it is set, a kustomization's
                          objects all go there. Plain manifests keep their own.
                      values:
                        description: Values for the chart, as an object or as YAML text. Text may be a Go template over `.Cluster`.
                        x-kubernetes-preserve-unknown-fields: true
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
                            valuesKey:
                              type: string
                              description: The one key to read; by default all, or values.yaml with a targetPath.
                            targetPath:
                              type: string
                              description: Where to put the key's text as a single value, such as auth.password.
                          description: A ConfigMap or Secret that holds values.
                        description: "More values, laid over `values` in order: first the plain sources, then those annotated
                          projectsveltos.io/template."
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
                        description: Changes to the objects, made in order after rendering.
                      options:
                        type: object
                        properties:
                          wait:
                            type: boolean
                            description: Count the release as deployed only once its workloads are ready.
                            default: true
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
                      dependsOn:
                        type: array
                        items:
                          description: The release of another service, as NAME, NAMESPACE/NAME or {name, namespace}.
                          x-kubernetes-preserve-unknown-fields: true
                        description: Services of this object that must be healthy first, and that are removed after this one.
                      disable:
                        type: boolean
                        description: Leave the service out, which uninstalls it.
                      install:
                        type: boolean
                        description: The opposite of `disable`; true by default.
                      config:
                        type: object
                        properties:
                          releaseName:
                            type: string
                            description: Another spelling of `name`.
                          releaseNamespace:
                            type: string
                            description: Another spelling of `namespace`.
                          createNamespace:
                            type: boolean
                            description: Create the release's namespace if it is missing; true by default.
                        description: Settings of the release. Values for the chart go in `values`.
                        x-kubernetes-preserve-unknown-fields: true
                    description: One add-on, which becomes one Helm release.
                  description: An earlier spelling of `services`. Its entries come last.
                template:
                  type: string
                  description: The template of the cluster itself. Beachhead creates no clusters, and leaves this to a provisioner.
                  minLength: 1
                  maxLength: 253
                config:
                  description: Values for the cluster's template. Beachhead creates no clusters, and leaves this to a provisioner.
                  x-kubernetes-preserve-unknown-fields: true
                credential:
                  type: string
                  description: The cloud credential to create the cluster with. Beachhead creates no clusters, and leaves this to a
                    provisioner.
              description: The add-ons that the cluster should run.
              default: {}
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
                services:
                  type: array
                  items:
                    type: object
                    required:
                      - clusterName
                    properties:
                      name:
                        type: string
                        description: The name of the release.
                      namespace:
                        type: string
                        description: The namespace of the release.
                      template:
                        type: string
                        description: The ServiceTemplate that the service names.
                      availableUpgrades:
                        type: array
                        items:
                          type: string
                        description: The templates that a ServiceTemplateChain lets this service move to.
                      version:
                        type: string
                        description: The version of the chart that is on the cluster, or that was when it last answered.
                      state:
                        enum:
                          - Pending
                          - Deployed
                          - Failed
                          - Conflict
                          - Removing
                          - Unreachable
                          - Held
                        type: string
                        description: Deployed means that all is as the current spec asks. For the others, see `message`.
                      reason:
                        type: string
                        description: Why it is not deployed, in one CamelCase word.
                      message:
                        type: string
                        description: What the service is waiting for, or why it failed and the fix.
                      health:
                        enum:
                          - Healthy
                          - Degraded
                          - Unknown
                        type: string
                        description: How its workloads and checks stand now, as opposed to when it was deployed.
                      healthMessage:
                        type: string
                        description: The workload and the cause, unless it is Healthy.
                      clusterName:
                        type: string
                        description: The name of the cluster.
                      clusterNamespace:
                        type: string
                        description: The namespace of the cluster.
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
                    description: How one service stands.
                  description: The enabled services, then the releases that are still being removed.
                deployed:
                  type: string
                  description: How many of the enabled services are deployed, such as 2/3.
                profile:
                  type: string
                  description: The name of the ClusterProfile that is generated from this object.
                k8sVersion:
                  type: string
                  description: The Kubernetes version of the cluster, if it is a SveltosCluster.
                availableUpgrades:
                  type: array
                  items:
                    type: string
                  description: Templates that the cluster itself can move to. Beachhead creates no clusters, and leaves this to a
                    provisioner.
              description: How the add-ons stand. Ready is True when every one is deployed as the current spec asks.
