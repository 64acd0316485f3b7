# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: helmcharts.source.toolkit.fluxcd.io
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names:
    kind: HelmChart
    listKind: HelmChartList
    plural: helmcharts
    singular: helmchart
    shortNames:
      - hc
    categories:
      - beachhead
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Chart
          jsonPath: .spec.chart
        - type: string
          name: Version
          jsonPath: .spec.version
        - type: string
          name: Source Kind
          jsonPath: .spec.sourceRef.kind
          priority: 1
        - type: string
          name: Source Name
          jsonPath: .spec.sourceRef.name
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
          description: One chart from a source, downloaded once and served to the fleet as an archive with a digest.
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
                - chart
                - sourceRef
                - interval
              properties:
                chart:
                  type: string
                  description: The name of the chart in a HelmRepository, or the path of its folder or archive in any other source.
                version:
                  type: string
                  description: "For a HelmRepository: an exact version, or a range such as ^2.0.0. `*` is the newest stable version."
                  default: "*"
                sourceRef:
                  type: object
                  required:
                    - kind
                    - name
                  properties:
                    apiVersion:
                      type: string
                      description: The group and version of the source.
                    kind:
                      enum:
                        - HelmRepository
                        - GitRepository
                        - Bucket
                      type: string
                      description: The kind of the source.
                    name:
                      type: string
                      description: The name of the source.
                  description: The source that has the chart, in this namespace.
                interval:
                  type: string
                  description: How often to look for a newer version that fits. A duration in ms, s, m or h, such as 1h30m.
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                suspend:
                  type: boolean
                  description: Stop looking for the chart. The stored archive stays.
                reconcileStrategy:
                  enum:
                    - ChartVersion
                    - Revision
                  type: string
                  description: "What makes a new archive: a new chart version, or any new revision of a GitRepository or Bucket."
                  default: ChartVersion
                valuesFiles:
                  type: array
                  items:
                    type: string
                  description: Files to merge, in order, in place of the chart's values.yaml. Paths start at the root of a GitRepository
                    or Bucket, or else of the chart.
                valuesFile:
                  type: string
                  description: The form of `valuesFiles` that v1beta2 had, for one file. It is merged first.
                ignoreMissingValuesFiles:
                  type: boolean
                  description: Skip those of `valuesFiles` that do not exist.
                verify:
                  type: object
                  required:
                    - provider
                  properties:
                    provider:
                      enum:
                        - cosign
                        - notation
                      type: string
                      description: "The tool that made the signature. Beachhead does not implement `notation`: using it stalls the object."
                      default: cosign
                    secretRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          description: The name of the object, which is in this namespace.
                      description: A Secret with the public keys to trust, under keys that end in .pub.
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
                            description: A regular expression for the issuer of the signer's identity.
                          subject:
                            type: string
                            description: A regular expression for the signer's name.
                        description: One signer.
                      description: The keyless signers to trust. Without `secretRef`, there must be at least one.
                  description: Check the chart's signature before storing it. Only for an OCI registry.
                accessFrom:
                  type: object
                  required:
                    - namespaceSelectors
                  properties:
                    namespaceSelectors:
                      type: array
                      items:
                        type: object
                        description: One entry, stored as written.
                        x-kubernetes-preserve-unknown-fields: true
                      description: Label selectors for those namespaces.
                  description: "Which other namespaces may refer to this source. Beachhead does not implement this: using it stalls the
                    object."
              description: Which chart to fetch, and from where.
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
                artifact:
                  type: object
                  required:
                    - path
                    - url
                    - revision
                    - digest
                    - lastUpdateTime
                  properties:
                    path:
                      type: string
                      description: Where the file is, below the root of the storage.
                    url:
                      type: string
                      description: Where to download the file.
                    revision:
                      type: string
                      description: "What the file holds: the version of a chart, a commit, or the digest of an index or a listing."
                    digest:
                      type: string
                      description: The digest of the file, as algorithm:hex.
                      pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    lastUpdateTime:
                      type: string
                      description: When the file was stored.
                      format: date-time
                    size:
                      type: integer
                      description: The size of the file in bytes.
                      format: int64
                    metadata:
                      type: object
                      description: What the origin said about the file, such as OCI annotations.
                      additionalProperties:
                        type: string
                    checksum:
                      type: string
                      description: The form of `digest` that v1beta2 had. Beachhead does not write it.
                  description: The file that was last stored for this source.
                url:
                  type: string
                  description: An address that always gives the newest stored archive.
                observedChartName:
                  type: string
                  description: The name that the stored chart gives itself.
                observedSourceArtifactRevision:
                  type: string
                  description: The revision of the source that the chart was found in.
                observedValuesFiles:
                  type: array
                  items:
                    type: string
                  description: The values files that were merged into the stored chart.
                lastHandledReconcileAt:
                  type: string
                  description: The value of the reconcile.fluxcd.io/requestedAt annotation that was last acted on.
              description: The stored archive, and how the last attempt to fetch it went.
              default:
                observedGeneration: -1
          required:
            - spec
    - name: v1beta2
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Chart
          jsonPath: .spec.chart
        - type: string
          name: Version
          jsonPath: .spec.version
        - type: string
          name: Source Kind
          jsonPath: .spec.sourceRef.kind
          priority: 1
        - type: string
          name: Source Name
          jsonPath: .spec.sourceRef.name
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
          description: One chart from a source, downloaded once and served to the fleet as an archive with a digest.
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
                - chart
                - sourceRef
                - interval
              properties:
                chart:
                  type: string
                  description: The name of the chart in a HelmRepository, or the path of its folder or archive in any other source.
                version:
                  type: string
                  description: "For a HelmRepository: an exact version, or a range such as ^2.0.0. `*` is the newest stable version."
                  default: "*"
                sourceRef:
                  type: object
                  required:
                    - kind
                    - name
                  properties:
                    apiVersion:
                      type: string
                      description: The group and version of the source.
                    kind:
                      enum:
                        - HelmRepository
                        - GitRepository
                        - Bucket
                      type: string
                      description: The kind of the source.
                    name:
                      type: string
                      description: The name of the source.
                  description: The source that has the chart, in this namespace.
                interval:
                  type: string
                  description: How often to look for a newer version that fits. A duration in ms, s, m or h, such as 1h30m.
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                suspend:
                  type: boolean
                  description: Stop looking for the chart. The stored archive stays.
                reconcileStrategy:
                  enum:
                    - ChartVersion
                    - Revision
                  type: string
                  description: "What makes a new archive: a new chart version, or any new revision of a GitRepository or Bucket."
                  default: ChartVersion
                valuesFiles:
                  type: array
                  items:
                    type: string
                  description: Files to merge, in order, in place of the chart's values.yaml. Paths start at the root of a GitRepository
                    or Bucket, or else of the chart.
                valuesFile:
                  type: string
                  description: The form of `valuesFiles` that v1beta2 had, for one file. It is merged first.
                ignoreMissingValuesFiles:
                  type: boolean
                  description: Skip those of `valuesFiles` that do not exist.
                verify:
                  type: object
                  required:
                    - provider
                  properties:
                    provider:
                      enum:
                        - cosign
                        - notation
                      type: string
                      description: "The tool that made the signature. Beachhead does not implement `notation`: using it stalls the object."
                      default: cosign
                    secretRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          description: The name of the object, which is in this namespace.
                      description: A Secret with the public keys to trust, under keys that end in .pub.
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
                            description: A regular expression for the issuer of the signer's identity.
                          subject:
                            type: string
                            description: A regular expression for the signer's name.
                        description: One signer.
                      description: The keyless signers to trust. Without `secretRef`, there must be at least one.
                  description: Check the chart's signature before storing it. Only for an OCI registry.
                accessFrom:
                  type: object
                  required:
                    - namespaceSelectors
                  properties:
                    namespaceSelectors:
                      type: array
                      items:
                        type: object
                        description: One entry, stored as written.
                        x-kubernetes-preserve-unknown-fields: true
                      description: Label selectors for those namespaces.
                  description: "Which other namespaces may refer to this source. Beachhead does not implement this: using it stalls the
                    object."
              description: Which chart to fetch, and from where.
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
                artifact:
                  type: object
                  required:
                    - path
                    - url
                    - revision
                    - digest
                    - lastUpdateTime
                  properties:
                    path:
                      type: string
                      description: Where the file is, below the root of the storage.
                    url:
                      type: string
                      description: Where to download the file.
                    revision:
                      type: string
                      description: "What the file holds: the version of a chart, a commit, or the digest of an index or a listing."
                    digest:
                      type: string
                      description: The digest of the file, as algorithm:hex.
                      pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    lastUpdateTime:
                      type: string
                      description: When the file was stored.
                      format: date-time
                    size:
                      type: integer
                      description: The size of the file in bytes.
                      format: int64
                    metadata:
                      type: object
                      description: What the origin said about the file, such as OCI annotations.
                      additionalProperties:
                        type: string
                    checksum:
                      type: string
                      description: The form of `digest` that v1beta2 had. Beachhead does not write it.
                  description: The file that was last stored for this source.
                url:
                  type: string
                  description: An address that always gives the newest stored archive.
                observedChartName:
                  type: string
                  description: The name that the stored chart gives itself.
                observedSourceArtifactRevision:
                  type: string
                  description: The revision of the source that the chart was found in.
                observedValuesFiles:
                  type: array
                  items:
                    type: string
                  description: The values files that were merged into the stored chart.
                lastHandledReconcileAt:
                  type: string
                  description: The value of the reconcile.fluxcd.io/requestedAt annotation that was last acted on.
              description: The stored archive, and how the last attempt to fetch it went.
              default:
                observedGeneration: -1
          required:
            - spec
