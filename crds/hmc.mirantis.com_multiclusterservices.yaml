# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: multiclusterservices.hmc.mirantis.com
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: hmc.mirantis.com
  scope: Cluster
  names:
    kind: MultiClusterService
    listKind: MultiClusterServiceList
    plural: multiclusterservices
    singular: multiclusterservice
    shortNames:
      - mcs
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
          name: Clusters
          jsonPath: .status.deployed
        - type: string
          name: Rollout
          jsonPath: .status.rollout.phase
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
          name: Profile
          jsonPath: .status.profile
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Add-ons for every cluster that a selector selects, from the templates of the system namespace.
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
                  description: Selects clusters of any namespace by label. An empty selector selects none.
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
                      overrides:
                        type: array
                        items:
                          type: object
                          required:
                            - clusterSelector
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
                              description: Selects those clusters by label. It must not be empty.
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
                            disable:
                              type: boolean
                              description: Leave the service out there, or with false put it in.
                          description: What is different on some clusters.
                        description: Laid over the service in order, each on the clusters that it selects.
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
                rollout:
                  type: object
                  properties:
                    maxUpdate:
                      description: How many clusters may be changing at once, as a number or a percentage.
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                    soak:
                      type: string
                      description: How long the clusters of a stage must stay healthy before the next stage starts, such as 10m.
                    maxFailures:
                      description: How many clusters of a stage may fail without halting the rollout, as a number or a percentage; by default
                        none.
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                    stages:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: What the status calls this stage.
                            minLength: 1
                            maxLength: 63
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
                            description: Selects its clusters by label. Left out, the stage takes all that remain.
                          maxUpdate:
                            description: In place of the rollout's. A percentage is of this stage's clusters.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                          soak:
                            type: string
                            description: In place of the rollout's.
                          maxFailures:
                            description: In place of the rollout's.
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                          optional:
                            type: boolean
                            description: Go on without this stage if it has no cluster, or none that can take the change.
                          approval:
                            type: boolean
                            description: Wait for "beachhead promote" before this stage begins.
                        description: Some of the selected clusters. A cluster is in the first stage that selects it.
                      description: The stages, in order. Clusters that are in none go last.
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                    rollbackOnFailure:
                      type: boolean
                      description: When a failure halts the rollout, return the clusters already changed to their last good version.
                  description: How a change spreads. By default it goes to every cluster at once.
              description: The add-ons that the selected clusters should run.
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
                clusters:
                  type: object
                  required:
                    - selected
                    - deployed
                    - pending
                    - held
                    - failed
                    - conflict
                    - unreachable
                    - removing
                  properties:
                    selected:
                      type: integer
                      description: "All that the selector selects: the sum of the others, but for `removing`."
                    deployed:
                      type: integer
                      description: Those that run every service as the current spec asks.
                    pending:
                      type: integer
                      description: Those on which work is under way.
                    held:
                      type: integer
                      description: Those on which a change is held back.
                    failed:
                      type: integer
                      description: Those on which something failed.
                    conflict:
                      type: integer
                      description: Those on which another profile holds a release.
                    unreachable:
                      type: integer
                      description: Those that do not answer.
                    removing:
                      type: integer
                      description: Those that are no longer selected, and still have releases to remove. Ready leaves them out.
                    degraded:
                      type: integer
                      description: Those with a service that is Degraded, whatever their state.
                    paused:
                      type: integer
                      description: Those that are paused, whatever their state.
                  description: How many clusters are in each state.
                deployed:
                  type: string
                  description: How many of the selected clusters are deployed, such as 198/200.
                services:
                  type: array
                  items:
                    type: object
                    required:
                      - clusterName
                    properties:
                      clusterName:
                        type: string
                        description: The name of the cluster.
                      clusterNamespace:
                        type: string
                        description: The namespace of the cluster.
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
                        description: What it is waiting for, or what failed and the fix.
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
                    description: How the services stand on one cluster.
                  description: At most 20 clusters, the failing ones first.
                releases:
                  type: array
                  items:
                    type: object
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
                        description: The version of the chart that the clusters are to run.
                      deployed:
                        type: integer
                        description: How many of the selected clusters run it as the current spec asks.
                      message:
                        type: string
                        description: What is wrong with its entry, template or chart, and the fix.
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
                    description: How one service stands across the fleet.
                  description: The enabled services.
                rollout:
                  type: object
                  properties:
                    phase:
                      type: string
                      description: Progressing, Soaking, AwaitingApproval, Blocked, Halted, RollingBack, RolledBack or Complete.
                    stage:
                      type: string
                      description: The stage that it has reached.
                    message:
                      type: string
                      description: What it is waiting for, or why it halted.
                    ticket:
                      type: string
                      description: The value of the annotation beachhead.dev/promote that approves the waiting stage.
                  description: How far the latest change has come.
                profile:
                  type: string
                  description: The name of the ClusterProfile that is generated from this object.
              description: How the fleet stands. Ready is True when every selected cluster is deployed.
