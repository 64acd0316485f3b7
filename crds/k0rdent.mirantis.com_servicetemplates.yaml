# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servicetemplates.k0rdent.mirantis.com
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: k0rdent.mirantis.com
  scope: Namespaced
  names:
    kind: ServiceTemplate
    listKind: ServiceTemplateList
    plural: servicetemplates
    singular: servicetemplate
    shortNames:
      - svctmpl
    categories:
      - beachhead
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: boolean
          name: Valid
          jsonPath: .status.valid
        - type: string
          name: Version
          jsonPath: .status.chartVersion
        - type: integer
          name: Users
          jsonPath: .status.usedBy.count
        - type: string
          name: Error
          jsonPath: .status.validationError
        - type: string
          name: Description
          jsonPath: .status.description
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: "One version of an add-on, for the clusters of this namespace: a chart, manifests or a kustomization."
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
                helm:
                  type: object
                  properties:
                    chartSpec:
                      type: object
                      required:
                        - chart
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
                      description: The spec of a HelmChart to make for this template. By default `sourceRef` is the HelmRepository
                        kcm-templates, and `interval` is 10m.
                    chartRef:
                      type: object
                      required:
                        - kind
                        - name
                      properties:
                        apiVersion:
                          type: string
                          description: The group and version of the object.
                        kind:
                          enum:
                            - HelmChart
                            - OCIRepository
                            - ExternalArtifact
                          type: string
                          description: The kind of the object. ExternalArtifact is not implemented.
                        name:
                          type: string
                          description: The name of the object.
                          minLength: 1
                          maxLength: 253
                        namespace:
                          type: string
                          description: "By default the template's. In another, the object needs the label beachhead.dev/shared: \"true\"."
                      description: A HelmChart, or an OCIRepository that holds a chart, that exists already.
                    chartSource:
                      type: object
                      properties:
                        path:
                          type: string
                          description: The folder within the source; by default its root.
                        deploymentType:
                          enum:
                            - Local
                            - Remote
                          type: string
                          description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                          default: Remote
                        localSourceRef:
                          type: object
                          required:
                            - kind
                            - name
                          properties:
                            kind:
                              enum:
                                - ConfigMap
                                - Secret
                                - GitRepository
                                - Bucket
                                - OCIRepository
                              type: string
                              description: The kind of the source.
                            name:
                              type: string
                              description: The name of the source.
                              minLength: 1
                              maxLength: 253
                            namespace:
                              type: string
                              description: "By default the template's. A k0rdent template may name another, for a Flux source that is labelled
                                beachhead.dev/shared: \"true\"."
                          description: A source that exists already.
                        remoteSourceSpec:
                          type: object
                          properties:
                            git:
                              type: object
                              required:
                                - url
                                - interval
                              properties:
                                url:
                                  type: string
                                  description: "The address to clone: http://, https://, or ssh://user@host/path."
                                  pattern: ^(http|https|ssh)://.*$
                                ref:
                                  type: object
                                  properties:
                                    commit:
                                      type: string
                                      description: The full hash of one commit.
                                    name:
                                      type: string
                                      description: A full reference, such as refs/pull/7/head.
                                    tag:
                                      type: string
                                      description: A tag.
                                    semver:
                                      type: string
                                      description: A range such as ^2.0.0. The highest tag in it is taken.
                                    branch:
                                      type: string
                                      description: A branch; master by default.
                                  description: What to follow. The first that is set counts, of commit, name, tag, semver and branch.
                                interval:
                                  type: string
                                  description: How often to look for a new commit. A duration in ms, s, m or h, such as 1h30m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                timeout:
                                  type: string
                                  description: How long one look, with its download, may take. A duration in ms, s or m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                                  default: 60s
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: "A Secret. For HTTP: `username` and `password`, or `bearerToken`; `ca.crt`; `tls.crt` and `tls.key`. For
                                    SSH: `identity`, `known_hosts`, and the passphrase of the key in `password`."
                                proxySecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the `address` of a proxy, and its `username` and `password`.
                                ignore:
                                  type: string
                                  description: Files to leave out, written like a .gitignore. It replaces the default exclusions.
                                recurseSubmodules:
                                  type: boolean
                                  description: Store the files of submodules too.
                                sparseCheckout:
                                  type: array
                                  items:
                                    type: string
                                  description: Store only these folders.
                                suspend:
                                  type: boolean
                                  description: Stop looking for commits. The stored archive stays.
                                provider:
                                  enum:
                                    - generic
                                    - aws
                                    - azure
                                    - github
                                  type: string
                                  description: "Log in with a platform's own identity, unless `generic`. Beachhead does not implement this: using it
                                    stalls the object."
                                  default: generic
                                serviceAccountName:
                                  type: string
                                  description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                    stalls the object."
                                verify:
                                  type: object
                                  required:
                                    - secretRef
                                  properties:
                                    mode:
                                      enum:
                                        - head
                                        - HEAD
                                        - Tag
                                        - TagAndHEAD
                                      type: string
                                      description: What must be signed.
                                      default: HEAD
                                    secretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with the public keys to trust.
                                  description: "Check signatures before storing a commit. Beachhead does not implement this: using it stalls the object."
                                include:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - repository
                                    properties:
                                      repository:
                                        type: object
                                        required:
                                          - name
                                        properties:
                                          name:
                                            type: string
                                            description: The name of the object, which is in this namespace.
                                        description: The GitRepository that has the files.
                                      fromPath:
                                        type: string
                                        description: The folder to take; its root by default.
                                      toPath:
                                        type: string
                                        description: Where to put it; a folder named after that GitRepository by default.
                                    description: Files to take from another GitRepository.
                                  description: "Other GitRepositories to copy into the archive. Beachhead does not implement this: using it stalls the
                                    object."
                                gitImplementation:
                                  enum:
                                    - go-git
                                    - libgit2
                                  type: string
                                  description: "The Git library that v1beta2 could choose. Beachhead does not implement this: using it stalls the object."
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
                              description: The spec of a GitRepository.
                            bucket:
                              type: object
                              required:
                                - endpoint
                                - bucketName
                                - interval
                              properties:
                                endpoint:
                                  type: string
                                  description: The host of the S3-compatible server, with its port if it needs one, and no scheme.
                                bucketName:
                                  type: string
                                  description: The name of the bucket.
                                region:
                                  type: string
                                  description: The region that requests are signed for.
                                prefix:
                                  type: string
                                  description: Store only the objects whose keys start with this. It stays part of their paths.
                                insecure:
                                  type: boolean
                                  description: Speak plain HTTP. It does not turn off certificate checks.
                                interval:
                                  type: string
                                  description: How often to list the objects. A duration in ms, s, m or h, such as 1h30m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                timeout:
                                  type: string
                                  description: How long the listing and the downloads may take. A duration in ms, s or m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                                  default: 60s
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with `accesskey` and `secretkey`.
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                                proxySecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the `address` of a proxy, and its `username` and `password`.
                                ignore:
                                  type: string
                                  description: Objects to leave out, written like a .gitignore.
                                suspend:
                                  type: boolean
                                  description: Stop listing the objects. The stored archive stays.
                                provider:
                                  enum:
                                    - generic
                                    - aws
                                    - gcp
                                    - azure
                                  type: string
                                  description: "Use a cloud's own API and identity, unless `generic`. Beachhead does not implement this: using it stalls
                                    the object."
                                  default: generic
                                serviceAccountName:
                                  type: string
                                  description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                    stalls the object."
                                sts:
                                  type: object
                                  required:
                                    - provider
                                    - endpoint
                                  properties:
                                    provider:
                                      enum:
                                        - aws
                                        - ldap
                                      type: string
                                      description: The kind of service.
                                    endpoint:
                                      type: string
                                      description: The address of the service.
                                      pattern: ^(http|https)://.*$
                                    secretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with the LDAP `username` and `password`.
                                    certSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with certificates for the service.
                                  description: "Get short-lived keys from a token service. Beachhead does not implement this: using it stalls the object."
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
                              description: The spec of a Bucket.
                            oci:
                              type: object
                              required:
                                - url
                                - interval
                              properties:
                                url:
                                  type: string
                                  description: The repository, as oci://HOST/NAME, with no tag or digest.
                                  pattern: ^oci://.*$
                                ref:
                                  type: object
                                  properties:
                                    digest:
                                      type: string
                                      description: The digest of one manifest, as sha256:HEX.
                                    semver:
                                      type: string
                                      description: A range such as ^2.0.0. The highest tag in it is taken.
                                    semverFilter:
                                      type: string
                                      description: A regular expression that a tag must match before `semver` is applied.
                                    tag:
                                      type: string
                                      description: A tag; latest by default.
                                  description: What to follow. The first that is set counts, of digest, semver and tag.
                                layerSelector:
                                  type: object
                                  properties:
                                    mediaType:
                                      type: string
                                      description: Take the first layer of this type. The first of any type by default.
                                    operation:
                                      enum:
                                        - extract
                                        - copy
                                      type: string
                                      description: "`extract`, the default, stores the files of a gzipped tar. `copy` stores the layer as it is."
                                  description: Which layer of the artifact to store, and how.
                                interval:
                                  type: string
                                  description: How often to look for a new artifact. A duration in ms, s, m or h, such as 1h30m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                timeout:
                                  type: string
                                  description: How long one look, with its download, may take. A duration in ms, s or m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                                  default: 60s
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with a Docker config that has the login.
                                serviceAccountName:
                                  type: string
                                  description: A ServiceAccount whose pull Secrets have the login.
                                provider:
                                  enum:
                                    - generic
                                    - aws
                                    - azure
                                    - gcp
                                  type: string
                                  description: Log in with a cloud's own identity, unless `generic`.
                                  default: generic
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                                proxySecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the `address` of a proxy, and its `username` and `password`.
                                insecure:
                                  type: boolean
                                  description: Speak plain HTTP to the registry.
                                ignore:
                                  type: string
                                  description: Files to leave out, written like a .gitignore.
                                suspend:
                                  type: boolean
                                  description: Stop looking for artifacts. The stored archive stays.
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
                                    trustedRootSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with the Sigstore roots in `trusted_root.json`.
                                  description: Check the artifact's signature before storing it.
                              description: The spec of an OCIRepository.
                          description: A source to make for this template, under its name.
                          x-kubernetes-validations:
                            - rule: "[has(self.git), has(self.bucket), has(self.oci)].exists_one(given, given)"
                              message: set exactly one of git, bucket and oci
                      description: A GitRepository, Bucket or OCIRepository that has the chart.
                      x-kubernetes-validations:
                        - rule: "[has(self.localSourceRef), has(self.remoteSourceSpec)].exists_one(given, given)"
                          message: set exactly one of localSourceRef and remoteSourceSpec
                  description: The chart, given as exactly one of `chartSpec`, `chartRef` and `chartSource`.
                  x-kubernetes-validations:
                    - rule: "[has(self.chartSpec), has(self.chartRef), has(self.chartSource)].exists_one(given, given)"
                      message: set exactly one of chartSpec, chartRef and chartSource
                resources:
                  type: object
                  properties:
                    path:
                      type: string
                      description: The folder within the source; by default its root.
                    deploymentType:
                      enum:
                        - Local
                        - Remote
                      type: string
                      description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                      default: Remote
                    localSourceRef:
                      type: object
                      required:
                        - kind
                        - name
                      properties:
                        kind:
                          enum:
                            - ConfigMap
                            - Secret
                            - GitRepository
                            - Bucket
                            - OCIRepository
                          type: string
                          description: The kind of the source.
                        name:
                          type: string
                          description: The name of the source.
                          minLength: 1
                          maxLength: 253
                        namespace:
                          type: string
                          description: "By default the template's. A k0rdent template may name another, for a Flux source that is labelled
                            beachhead.dev/shared: \"true\"."
                      description: A source that exists already.
                    remoteSourceSpec:
                      type: object
                      properties:
                        git:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: "The address to clone: http://, https://, or ssh://user@host/path."
                              pattern: ^(http|https|ssh)://.*$
                            ref:
                              type: object
                              properties:
                                commit:
                                  type: string
                                  description: The full hash of one commit.
                                name:
                                  type: string
                                  description: A full reference, such as refs/pull/7/head.
                                tag:
                                  type: string
                                  description: A tag.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                branch:
                                  type: string
                                  description: A branch; master by default.
                              description: What to follow. The first that is set counts, of commit, name, tag, semver and branch.
                            interval:
                              type: string
                              description: How often to look for a new commit. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: "A Secret. For HTTP: `username` and `password`, or `bearerToken`; `ca.crt`; `tls.crt` and `tls.key`. For
                                SSH: `identity`, `known_hosts`, and the passphrase of the key in `password`."
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore. It replaces the default exclusions.
                            recurseSubmodules:
                              type: boolean
                              description: Store the files of submodules too.
                            sparseCheckout:
                              type: array
                              items:
                                type: string
                              description: Store only these folders.
                            suspend:
                              type: boolean
                              description: Stop looking for commits. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - github
                              type: string
                              description: "Log in with a platform's own identity, unless `generic`. Beachhead does not implement this: using it
                                stalls the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            verify:
                              type: object
                              required:
                                - secretRef
                              properties:
                                mode:
                                  enum:
                                    - head
                                    - HEAD
                                    - Tag
                                    - TagAndHEAD
                                  type: string
                                  description: What must be signed.
                                  default: HEAD
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the public keys to trust.
                              description: "Check signatures before storing a commit. Beachhead does not implement this: using it stalls the object."
                            include:
                              type: array
                              items:
                                type: object
                                required:
                                  - repository
                                properties:
                                  repository:
                                    type: object
                                    required:
                                      - name
                                    properties:
                                      name:
                                        type: string
                                        description: The name of the object, which is in this namespace.
                                    description: The GitRepository that has the files.
                                  fromPath:
                                    type: string
                                    description: The folder to take; its root by default.
                                  toPath:
                                    type: string
                                    description: Where to put it; a folder named after that GitRepository by default.
                                description: Files to take from another GitRepository.
                              description: "Other GitRepositories to copy into the archive. Beachhead does not implement this: using it stalls the
                                object."
                            gitImplementation:
                              enum:
                                - go-git
                                - libgit2
                              type: string
                              description: "The Git library that v1beta2 could choose. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a GitRepository.
                        bucket:
                          type: object
                          required:
                            - endpoint
                            - bucketName
                            - interval
                          properties:
                            endpoint:
                              type: string
                              description: The host of the S3-compatible server, with its port if it needs one, and no scheme.
                            bucketName:
                              type: string
                              description: The name of the bucket.
                            region:
                              type: string
                              description: The region that requests are signed for.
                            prefix:
                              type: string
                              description: Store only the objects whose keys start with this. It stays part of their paths.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP. It does not turn off certificate checks.
                            interval:
                              type: string
                              description: How often to list the objects. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long the listing and the downloads may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with `accesskey` and `secretkey`.
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Objects to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop listing the objects. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - gcp
                                - azure
                              type: string
                              description: "Use a cloud's own API and identity, unless `generic`. Beachhead does not implement this: using it stalls
                                the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            sts:
                              type: object
                              required:
                                - provider
                                - endpoint
                              properties:
                                provider:
                                  enum:
                                    - aws
                                    - ldap
                                  type: string
                                  description: The kind of service.
                                endpoint:
                                  type: string
                                  description: The address of the service.
                                  pattern: ^(http|https)://.*$
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the LDAP `username` and `password`.
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with certificates for the service.
                              description: "Get short-lived keys from a token service. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a Bucket.
                        oci:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: The repository, as oci://HOST/NAME, with no tag or digest.
                              pattern: ^oci://.*$
                            ref:
                              type: object
                              properties:
                                digest:
                                  type: string
                                  description: The digest of one manifest, as sha256:HEX.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                semverFilter:
                                  type: string
                                  description: A regular expression that a tag must match before `semver` is applied.
                                tag:
                                  type: string
                                  description: A tag; latest by default.
                              description: What to follow. The first that is set counts, of digest, semver and tag.
                            layerSelector:
                              type: object
                              properties:
                                mediaType:
                                  type: string
                                  description: Take the first layer of this type. The first of any type by default.
                                operation:
                                  enum:
                                    - extract
                                    - copy
                                  type: string
                                  description: "`extract`, the default, stores the files of a gzipped tar. `copy` stores the layer as it is."
                              description: Which layer of the artifact to store, and how.
                            interval:
                              type: string
                              description: How often to look for a new artifact. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a Docker config that has the login.
                            serviceAccountName:
                              type: string
                              description: A ServiceAccount whose pull Secrets have the login.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - gcp
                              type: string
                              description: Log in with a cloud's own identity, unless `generic`.
                              default: generic
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP to the registry.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop looking for artifacts. The stored archive stays.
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
                                trustedRootSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the Sigstore roots in `trusted_root.json`.
                              description: Check the artifact's signature before storing it.
                          description: The spec of an OCIRepository.
                      description: A source to make for this template, under its name.
                      x-kubernetes-validations:
                        - rule: "[has(self.git), has(self.bucket), has(self.oci)].exists_one(given, given)"
                          message: set exactly one of git, bucket and oci
                  description: Plain manifests, in place of a chart.
                  x-kubernetes-validations:
                    - rule: "[has(self.localSourceRef), has(self.remoteSourceSpec)].exists_one(given, given)"
                      message: set exactly one of localSourceRef and remoteSourceSpec
                kustomize:
                  type: object
                  properties:
                    path:
                      type: string
                      description: The folder within the source; by default its root.
                    deploymentType:
                      enum:
                        - Local
                        - Remote
                      type: string
                      description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                      default: Remote
                    localSourceRef:
                      type: object
                      required:
                        - kind
                        - name
                      properties:
                        kind:
                          enum:
                            - ConfigMap
                            - Secret
                            - GitRepository
                            - Bucket
                            - OCIRepository
                          type: string
                          description: The kind of the source.
                        name:
                          type: string
                          description: The name of the source.
                          minLength: 1
                          maxLength: 253
                        namespace:
                          type: string
                          description: "By default the template's. A k0rdent template may name another, for a Flux source that is labelled
                            beachhead.dev/shared: \"true\"."
                      description: A source that exists already.
                    remoteSourceSpec:
                      type: object
                      properties:
                        git:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: "The address to clone: http://, https://, or ssh://user@host/path."
                              pattern: ^(http|https|ssh)://.*$
                            ref:
                              type: object
                              properties:
                                commit:
                                  type: string
                                  description: The full hash of one commit.
                                name:
                                  type: string
                                  description: A full reference, such as refs/pull/7/head.
                                tag:
                                  type: string
                                  description: A tag.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                branch:
                                  type: string
                                  description: A branch; master by default.
                              description: What to follow. The first that is set counts, of commit, name, tag, semver and branch.
                            interval:
                              type: string
                              description: How often to look for a new commit. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: "A Secret. For HTTP: `username` and `password`, or `bearerToken`; `ca.crt`; `tls.crt` and `tls.key`. For
                                SSH: `identity`, `known_hosts`, and the passphrase of the key in `password`."
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore. It replaces the default exclusions.
                            recurseSubmodules:
                              type: boolean
                              description: Store the files of submodules too.
                            sparseCheckout:
                              type: array
                              items:
                                type: string
                              description: Store only these folders.
                            suspend:
                              type: boolean
                              description: Stop looking for commits. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - github
                              type: string
                              description: "Log in with a platform's own identity, unless `generic`. Beachhead does not implement this: using it
                                stalls the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            verify:
                              type: object
                              required:
                                - secretRef
                              properties:
                                mode:
                                  enum:
                                    - head
                                    - HEAD
                                    - Tag
                                    - TagAndHEAD
                                  type: string
                                  description: What must be signed.
                                  default: HEAD
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the public keys to trust.
                              description: "Check signatures before storing a commit. Beachhead does not implement this: using it stalls the object."
                            include:
                              type: array
                              items:
                                type: object
                                required:
                                  - repository
                                properties:
                                  repository:
                                    type: object
                                    required:
                                      - name
                                    properties:
                                      name:
                                        type: string
                                        description: The name of the object, which is in this namespace.
                                    description: The GitRepository that has the files.
                                  fromPath:
                                    type: string
                                    description: The folder to take; its root by default.
                                  toPath:
                                    type: string
                                    description: Where to put it; a folder named after that GitRepository by default.
                                description: Files to take from another GitRepository.
                              description: "Other GitRepositories to copy into the archive. Beachhead does not implement this: using it stalls the
                                object."
                            gitImplementation:
                              enum:
                                - go-git
                                - libgit2
                              type: string
                              description: "The Git library that v1beta2 could choose. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a GitRepository.
                        bucket:
                          type: object
                          required:
                            - endpoint
                            - bucketName
                            - interval
                          properties:
                            endpoint:
                              type: string
                              description: The host of the S3-compatible server, with its port if it needs one, and no scheme.
                            bucketName:
                              type: string
                              description: The name of the bucket.
                            region:
                              type: string
                              description: The region that requests are signed for.
                            prefix:
                              type: string
                              description: Store only the objects whose keys start with this. It stays part of their paths.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP. It does not turn off certificate checks.
                            interval:
                              type: string
                              description: How often to list the objects. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long the listing and the downloads may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with `accesskey` and `secretkey`.
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Objects to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop listing the objects. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - gcp
                                - azure
                              type: string
                              description: "Use a cloud's own API and identity, unless `generic`. Beachhead does not implement this: using it stalls
                                the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            sts:
                              type: object
                              required:
                                - provider
                                - endpoint
                              properties:
                                provider:
                                  enum:
                                    - aws
                                    - ldap
                                  type: string
                                  description: The kind of service.
                                endpoint:
                                  type: string
                                  description: The address of the service.
                                  pattern: ^(http|https)://.*$
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the LDAP `username` and `password`.
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with certificates for the service.
                              description: "Get short-lived keys from a token service. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a Bucket.
                        oci:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: The repository, as oci://HOST/NAME, with no tag or digest.
                              pattern: ^oci://.*$
                            ref:
                              type: object
                              properties:
                                digest:
                                  type: string
                                  description: The digest of one manifest, as sha256:HEX.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                semverFilter:
                                  type: string
                                  description: A regular expression that a tag must match before `semver` is applied.
                                tag:
                                  type: string
                                  description: A tag; latest by default.
                              description: What to follow. The first that is set counts, of digest, semver and tag.
                            layerSelector:
                              type: object
                              properties:
                                mediaType:
                                  type: string
                                  description: Take the first layer of this type. The first of any type by default.
                                operation:
                                  enum:
                                    - extract
                                    - copy
                                  type: string
                                  description: "`extract`, the default, stores the files of a gzipped tar. `copy` stores the layer as it is."
                              description: Which layer of the artifact to store, and how.
                            interval:
                              type: string
                              description: How often to look for a new artifact. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a Docker config that has the login.
                            serviceAccountName:
                              type: string
                              description: A ServiceAccount whose pull Secrets have the login.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - gcp
                              type: string
                              description: Log in with a cloud's own identity, unless `generic`.
                              default: generic
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP to the registry.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop looking for artifacts. The stored archive stays.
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
                                trustedRootSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the Sigstore roots in `trusted_root.json`.
                              description: Check the artifact's signature before storing it.
                          description: The spec of an OCIRepository.
                      description: A source to make for this template, under its name.
                      x-kubernetes-validations:
                        - rule: "[has(self.git), has(self.bucket), has(self.oci)].exists_one(given, given)"
                          message: set exactly one of git, bucket and oci
                  description: A kustomization, in place of a chart.
                  x-kubernetes-validations:
                    - rule: "[has(self.localSourceRef), has(self.remoteSourceSpec)].exists_one(given, given)"
                      message: set exactly one of localSourceRef and remoteSourceSpec
                version:
                  type: string
                  description: The add-on's version, for chains and statuses; by default the chart's, or the name.
                k8sConstraint:
                  type: string
                  description: The Kubernetes versions that the add-on is for, as a range. A cluster outside it keeps what it has.
                helmOptions:
                  type: object
                  description: Options for each service that does not set them itself.
                  properties:
                    wait:
                      type: boolean
                      description: Count the release as deployed only once its workloads are ready.
                    waitForJobs:
                      type: boolean
                      description: With `wait`, also wait for Jobs to complete.
                    atomic:
                      type: boolean
                      description: Undo an install or upgrade that fails; true by default. Implies `wait`.
                    timeout:
                      type: string
                      description: How long hooks and waiting may take, as a duration; 5m by default.
                    skipCRDs:
                      type: boolean
                      description: Leave out the chart's crds/ folder.
                    skipSchemaValidation:
                      type: boolean
                      description: Do not check the values against the chart's values.schema.json.
                    disableHooks:
                      type: boolean
                      description: Run no hooks at all.
                    disableOpenAPIValidation:
                      type: boolean
                      description: Leave the checking of rendered objects to the API server, as Beachhead always does.
                    dependencyUpdate:
                      type: boolean
                      description: "Changes nothing: a chart always comes with its dependencies."
                    enableClientCache:
                      type: boolean
                      description: Reuse what was pulled from the registry, as Beachhead always does.
                    passCredentialsAll:
                      type: boolean
                      description: Send the repository's credentials to every host that its index names.
                    runTests:
                      type: boolean
                      description: Run the chart's tests after each install and upgrade.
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
                    createNamespace:
                      type: boolean
                      description: Replaces `installOptions.createNamespace`.
                    replace:
                      type: boolean
                      description: Replaces `installOptions.replace`.
              description: "What the template stands for: exactly one of `helm`, `resources` and `kustomize`. It cannot be changed."
              x-kubernetes-validations:
                - rule: "[has(self.helm), has(self.resources), has(self.kustomize)].exists_one(given, given)"
                  message: set exactly one of helm, resources and kustomize
                - rule: self == oldSelf
                  message: "the spec cannot be changed: make a template with another name"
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
                valid:
                  type: boolean
                  description: Whether the chart or the source was fetched and can be installed.
                validationError:
                  type: string
                  description: Why the template is not valid, and the fix.
                chartRef:
                  type: object
                  required:
                    - kind
                    - name
                  properties:
                    apiVersion:
                      type: string
                      description: The group and version of the object.
                    kind:
                      enum:
                        - HelmChart
                        - OCIRepository
                      type: string
                      description: The kind of the object.
                    name:
                      type: string
                      description: The name of the object.
                      minLength: 1
                      maxLength: 253
                    namespace:
                      type: string
                      description: The namespace of the object.
                      minLength: 1
                      maxLength: 63
                  description: The HelmChart that the template resolves to.
                chartVersion:
                  type: string
                  description: The exact version of the chart.
                sourceStatus:
                  type: object
                  required:
                    - kind
                    - name
                    - namespace
                  properties:
                    kind:
                      type: string
                      description: The kind of the source.
                    name:
                      type: string
                      description: The name of the source.
                    namespace:
                      type: string
                      description: The namespace of the source.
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
                  description: The source that the template resolves to, unless that is a HelmChart.
                description:
                  type: string
                  description: The chart's description.
                config:
                  description: The chart's default values, unless they are too large to store.
                  x-kubernetes-preserve-unknown-fields: true
                k8sConstraint:
                  type: string
                  description: "`spec.k8sConstraint`, or else the chart's annotation k8s-version-constraint of this API group."
                usedBy:
                  type: object
                  required:
                    - count
                    - objects
                  properties:
                    count:
                      type: integer
                      description: How many there are.
                    objects:
                      type: array
                      items:
                        type: string
                      description: The kind and name of the first ten.
                  description: The objects that have releases from this template. It cannot be deleted until there is none.
              description: Whether the template can be used, and what its chart says of itself.
          required:
            - spec
    - name: v1alpha1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: boolean
          name: Valid
          jsonPath: .status.valid
        - type: string
          name: Version
          jsonPath: .status.chartVersion
        - type: integer
          name: Users
          jsonPath: .status.usedBy.count
        - type: string
          name: Error
          jsonPath: .status.validationError
        - type: string
          name: Description
          jsonPath: .status.description
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: "One version of an add-on, for the clusters of this namespace: a chart, manifests or a kustomization."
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
                helm:
                  type: object
                  properties:
                    chartSpec:
                      type: object
                      required:
                        - chart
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
                      description: The spec of a HelmChart to make for this template. By default `sourceRef` is the HelmRepository
                        kcm-templates, and `interval` is 10m.
                    chartRef:
                      type: object
                      required:
                        - kind
                        - name
                      properties:
                        apiVersion:
                          type: string
                          description: The group and version of the object.
                        kind:
                          enum:
                            - HelmChart
                            - OCIRepository
                            - ExternalArtifact
                          type: string
                          description: The kind of the object. ExternalArtifact is not implemented.
                        name:
                          type: string
                          description: The name of the object.
                          minLength: 1
                          maxLength: 253
                        namespace:
                          type: string
                          description: "By default the template's. In another, the object needs the label beachhead.dev/shared: \"true\"."
                      description: A HelmChart, or an OCIRepository that holds a chart, that exists already.
                    chartSource:
                      type: object
                      properties:
                        path:
                          type: string
                          description: The folder within the source; by default its root.
                        deploymentType:
                          enum:
                            - Local
                            - Remote
                          type: string
                          description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                          default: Remote
                        localSourceRef:
                          type: object
                          required:
                            - kind
                            - name
                          properties:
                            kind:
                              enum:
                                - ConfigMap
                                - Secret
                                - GitRepository
                                - Bucket
                                - OCIRepository
                              type: string
                              description: The kind of the source.
                            name:
                              type: string
                              description: The name of the source.
                              minLength: 1
                              maxLength: 253
                            namespace:
                              type: string
                              description: "By default the template's. A k0rdent template may name another, for a Flux source that is labelled
                                beachhead.dev/shared: \"true\"."
                          description: A source that exists already.
                        remoteSourceSpec:
                          type: object
                          properties:
                            git:
                              type: object
                              required:
                                - url
                                - interval
                              properties:
                                url:
                                  type: string
                                  description: "The address to clone: http://, https://, or ssh://user@host/path."
                                  pattern: ^(http|https|ssh)://.*$
                                ref:
                                  type: object
                                  properties:
                                    commit:
                                      type: string
                                      description: The full hash of one commit.
                                    name:
                                      type: string
                                      description: A full reference, such as refs/pull/7/head.
                                    tag:
                                      type: string
                                      description: A tag.
                                    semver:
                                      type: string
                                      description: A range such as ^2.0.0. The highest tag in it is taken.
                                    branch:
                                      type: string
                                      description: A branch; master by default.
                                  description: What to follow. The first that is set counts, of commit, name, tag, semver and branch.
                                interval:
                                  type: string
                                  description: How often to look for a new commit. A duration in ms, s, m or h, such as 1h30m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                timeout:
                                  type: string
                                  description: How long one look, with its download, may take. A duration in ms, s or m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                                  default: 60s
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: "A Secret. For HTTP: `username` and `password`, or `bearerToken`; `ca.crt`; `tls.crt` and `tls.key`. For
                                    SSH: `identity`, `known_hosts`, and the passphrase of the key in `password`."
                                proxySecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the `address` of a proxy, and its `username` and `password`.
                                ignore:
                                  type: string
                                  description: Files to leave out, written like a .gitignore. It replaces the default exclusions.
                                recurseSubmodules:
                                  type: boolean
                                  description: Store the files of submodules too.
                                sparseCheckout:
                                  type: array
                                  items:
                                    type: string
                                  description: Store only these folders.
                                suspend:
                                  type: boolean
                                  description: Stop looking for commits. The stored archive stays.
                                provider:
                                  enum:
                                    - generic
                                    - aws
                                    - azure
                                    - github
                                  type: string
                                  description: "Log in with a platform's own identity, unless `generic`. Beachhead does not implement this: using it
                                    stalls the object."
                                  default: generic
                                serviceAccountName:
                                  type: string
                                  description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                    stalls the object."
                                verify:
                                  type: object
                                  required:
                                    - secretRef
                                  properties:
                                    mode:
                                      enum:
                                        - head
                                        - HEAD
                                        - Tag
                                        - TagAndHEAD
                                      type: string
                                      description: What must be signed.
                                      default: HEAD
                                    secretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with the public keys to trust.
                                  description: "Check signatures before storing a commit. Beachhead does not implement this: using it stalls the object."
                                include:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - repository
                                    properties:
                                      repository:
                                        type: object
                                        required:
                                          - name
                                        properties:
                                          name:
                                            type: string
                                            description: The name of the object, which is in this namespace.
                                        description: The GitRepository that has the files.
                                      fromPath:
                                        type: string
                                        description: The folder to take; its root by default.
                                      toPath:
                                        type: string
                                        description: Where to put it; a folder named after that GitRepository by default.
                                    description: Files to take from another GitRepository.
                                  description: "Other GitRepositories to copy into the archive. Beachhead does not implement this: using it stalls the
                                    object."
                                gitImplementation:
                                  enum:
                                    - go-git
                                    - libgit2
                                  type: string
                                  description: "The Git library that v1beta2 could choose. Beachhead does not implement this: using it stalls the object."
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
                              description: The spec of a GitRepository.
                            bucket:
                              type: object
                              required:
                                - endpoint
                                - bucketName
                                - interval
                              properties:
                                endpoint:
                                  type: string
                                  description: The host of the S3-compatible server, with its port if it needs one, and no scheme.
                                bucketName:
                                  type: string
                                  description: The name of the bucket.
                                region:
                                  type: string
                                  description: The region that requests are signed for.
                                prefix:
                                  type: string
                                  description: Store only the objects whose keys start with this. It stays part of their paths.
                                insecure:
                                  type: boolean
                                  description: Speak plain HTTP. It does not turn off certificate checks.
                                interval:
                                  type: string
                                  description: How often to list the objects. A duration in ms, s, m or h, such as 1h30m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                timeout:
                                  type: string
                                  description: How long the listing and the downloads may take. A duration in ms, s or m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                                  default: 60s
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with `accesskey` and `secretkey`.
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                                proxySecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the `address` of a proxy, and its `username` and `password`.
                                ignore:
                                  type: string
                                  description: Objects to leave out, written like a .gitignore.
                                suspend:
                                  type: boolean
                                  description: Stop listing the objects. The stored archive stays.
                                provider:
                                  enum:
                                    - generic
                                    - aws
                                    - gcp
                                    - azure
                                  type: string
                                  description: "Use a cloud's own API and identity, unless `generic`. Beachhead does not implement this: using it stalls
                                    the object."
                                  default: generic
                                serviceAccountName:
                                  type: string
                                  description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                    stalls the object."
                                sts:
                                  type: object
                                  required:
                                    - provider
                                    - endpoint
                                  properties:
                                    provider:
                                      enum:
                                        - aws
                                        - ldap
                                      type: string
                                      description: The kind of service.
                                    endpoint:
                                      type: string
                                      description: The address of the service.
                                      pattern: ^(http|https)://.*$
                                    secretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with the LDAP `username` and `password`.
                                    certSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with certificates for the service.
                                  description: "Get short-lived keys from a token service. Beachhead does not implement this: using it stalls the object."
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
                              description: The spec of a Bucket.
                            oci:
                              type: object
                              required:
                                - url
                                - interval
                              properties:
                                url:
                                  type: string
                                  description: The repository, as oci://HOST/NAME, with no tag or digest.
                                  pattern: ^oci://.*$
                                ref:
                                  type: object
                                  properties:
                                    digest:
                                      type: string
                                      description: The digest of one manifest, as sha256:HEX.
                                    semver:
                                      type: string
                                      description: A range such as ^2.0.0. The highest tag in it is taken.
                                    semverFilter:
                                      type: string
                                      description: A regular expression that a tag must match before `semver` is applied.
                                    tag:
                                      type: string
                                      description: A tag; latest by default.
                                  description: What to follow. The first that is set counts, of digest, semver and tag.
                                layerSelector:
                                  type: object
                                  properties:
                                    mediaType:
                                      type: string
                                      description: Take the first layer of this type. The first of any type by default.
                                    operation:
                                      enum:
                                        - extract
                                        - copy
                                      type: string
                                      description: "`extract`, the default, stores the files of a gzipped tar. `copy` stores the layer as it is."
                                  description: Which layer of the artifact to store, and how.
                                interval:
                                  type: string
                                  description: How often to look for a new artifact. A duration in ms, s, m or h, such as 1h30m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                timeout:
                                  type: string
                                  description: How long one look, with its download, may take. A duration in ms, s or m.
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                                  default: 60s
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with a Docker config that has the login.
                                serviceAccountName:
                                  type: string
                                  description: A ServiceAccount whose pull Secrets have the login.
                                provider:
                                  enum:
                                    - generic
                                    - aws
                                    - azure
                                    - gcp
                                  type: string
                                  description: Log in with a cloud's own identity, unless `generic`.
                                  default: generic
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                                proxySecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the `address` of a proxy, and its `username` and `password`.
                                insecure:
                                  type: boolean
                                  description: Speak plain HTTP to the registry.
                                ignore:
                                  type: string
                                  description: Files to leave out, written like a .gitignore.
                                suspend:
                                  type: boolean
                                  description: Stop looking for artifacts. The stored archive stays.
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
                                    trustedRootSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The name of the object, which is in this namespace.
                                      description: A Secret with the Sigstore roots in `trusted_root.json`.
                                  description: Check the artifact's signature before storing it.
                              description: The spec of an OCIRepository.
                          description: A source to make for this template, under its name.
                          x-kubernetes-validations:
                            - rule: "[has(self.git), has(self.bucket), has(self.oci)].exists_one(given, given)"
                              message: set exactly one of git, bucket and oci
                      description: A GitRepository, Bucket or OCIRepository that has the chart.
                      x-kubernetes-validations:
                        - rule: "[has(self.localSourceRef), has(self.remoteSourceSpec)].exists_one(given, given)"
                          message: set exactly one of localSourceRef and remoteSourceSpec
                  description: The chart, given as exactly one of `chartSpec`, `chartRef` and `chartSource`.
                  x-kubernetes-validations:
                    - rule: "[has(self.chartSpec), has(self.chartRef), has(self.chartSource)].exists_one(given, given)"
                      message: set exactly one of chartSpec, chartRef and chartSource
                resources:
                  type: object
                  properties:
                    path:
                      type: string
                      description: The folder within the source; by default its root.
                    deploymentType:
                      enum:
                        - Local
                        - Remote
                      type: string
                      description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                      default: Remote
                    localSourceRef:
                      type: object
                      required:
                        - kind
                        - name
                      properties:
                        kind:
                          enum:
                            - ConfigMap
                            - Secret
                            - GitRepository
                            - Bucket
                            - OCIRepository
                          type: string
                          description: The kind of the source.
                        name:
                          type: string
                          description: The name of the source.
                          minLength: 1
                          maxLength: 253
                        namespace:
                          type: string
                          description: "By default the template's. A k0rdent template may name another, for a Flux source that is labelled
                            beachhead.dev/shared: \"true\"."
                      description: A source that exists already.
                    remoteSourceSpec:
                      type: object
                      properties:
                        git:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: "The address to clone: http://, https://, or ssh://user@host/path."
                              pattern: ^(http|https|ssh)://.*$
                            ref:
                              type: object
                              properties:
                                commit:
                                  type: string
                                  description: The full hash of one commit.
                                name:
                                  type: string
                                  description: A full reference, such as refs/pull/7/head.
                                tag:
                                  type: string
                                  description: A tag.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                branch:
                                  type: string
                                  description: A branch; master by default.
                              description: What to follow. The first that is set counts, of commit, name, tag, semver and branch.
                            interval:
                              type: string
                              description: How often to look for a new commit. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: "A Secret. For HTTP: `username` and `password`, or `bearerToken`; `ca.crt`; `tls.crt` and `tls.key`. For
                                SSH: `identity`, `known_hosts`, and the passphrase of the key in `password`."
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore. It replaces the default exclusions.
                            recurseSubmodules:
                              type: boolean
                              description: Store the files of submodules too.
                            sparseCheckout:
                              type: array
                              items:
                                type: string
                              description: Store only these folders.
                            suspend:
                              type: boolean
                              description: Stop looking for commits. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - github
                              type: string
                              description: "Log in with a platform's own identity, unless `generic`. Beachhead does not implement this: using it
                                stalls the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            verify:
                              type: object
                              required:
                                - secretRef
                              properties:
                                mode:
                                  enum:
                                    - head
                                    - HEAD
                                    - Tag
                                    - TagAndHEAD
                                  type: string
                                  description: What must be signed.
                                  default: HEAD
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the public keys to trust.
                              description: "Check signatures before storing a commit. Beachhead does not implement this: using it stalls the object."
                            include:
                              type: array
                              items:
                                type: object
                                required:
                                  - repository
                                properties:
                                  repository:
                                    type: object
                                    required:
                                      - name
                                    properties:
                                      name:
                                        type: string
                                        description: The name of the object, which is in this namespace.
                                    description: The GitRepository that has the files.
                                  fromPath:
                                    type: string
                                    description: The folder to take; its root by default.
                                  toPath:
                                    type: string
                                    description: Where to put it; a folder named after that GitRepository by default.
                                description: Files to take from another GitRepository.
                              description: "Other GitRepositories to copy into the archive. Beachhead does not implement this: using it stalls the
                                object."
                            gitImplementation:
                              enum:
                                - go-git
                                - libgit2
                              type: string
                              description: "The Git library that v1beta2 could choose. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a GitRepository.
                        bucket:
                          type: object
                          required:
                            - endpoint
                            - bucketName
                            - interval
                          properties:
                            endpoint:
                              type: string
                              description: The host of the S3-compatible server, with its port if it needs one, and no scheme.
                            bucketName:
                              type: string
                              description: The name of the bucket.
                            region:
                              type: string
                              description: The region that requests are signed for.
                            prefix:
                              type: string
                              description: Store only the objects whose keys start with this. It stays part of their paths.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP. It does not turn off certificate checks.
                            interval:
                              type: string
                              description: How often to list the objects. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long the listing and the downloads may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with `accesskey` and `secretkey`.
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Objects to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop listing the objects. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - gcp
                                - azure
                              type: string
                              description: "Use a cloud's own API and identity, unless `generic`. Beachhead does not implement this: using it stalls
                                the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            sts:
                              type: object
                              required:
                                - provider
                                - endpoint
                              properties:
                                provider:
                                  enum:
                                    - aws
                                    - ldap
                                  type: string
                                  description: The kind of service.
                                endpoint:
                                  type: string
                                  description: The address of the service.
                                  pattern: ^(http|https)://.*$
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the LDAP `username` and `password`.
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with certificates for the service.
                              description: "Get short-lived keys from a token service. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a Bucket.
                        oci:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: The repository, as oci://HOST/NAME, with no tag or digest.
                              pattern: ^oci://.*$
                            ref:
                              type: object
                              properties:
                                digest:
                                  type: string
                                  description: The digest of one manifest, as sha256:HEX.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                semverFilter:
                                  type: string
                                  description: A regular expression that a tag must match before `semver` is applied.
                                tag:
                                  type: string
                                  description: A tag; latest by default.
                              description: What to follow. The first that is set counts, of digest, semver and tag.
                            layerSelector:
                              type: object
                              properties:
                                mediaType:
                                  type: string
                                  description: Take the first layer of this type. The first of any type by default.
                                operation:
                                  enum:
                                    - extract
                                    - copy
                                  type: string
                                  description: "`extract`, the default, stores the files of a gzipped tar. `copy` stores the layer as it is."
                              description: Which layer of the artifact to store, and how.
                            interval:
                              type: string
                              description: How often to look for a new artifact. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a Docker config that has the login.
                            serviceAccountName:
                              type: string
                              description: A ServiceAccount whose pull Secrets have the login.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - gcp
                              type: string
                              description: Log in with a cloud's own identity, unless `generic`.
                              default: generic
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP to the registry.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop looking for artifacts. The stored archive stays.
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
                                trustedRootSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the Sigstore roots in `trusted_root.json`.
                              description: Check the artifact's signature before storing it.
                          description: The spec of an OCIRepository.
                      description: A source to make for this template, under its name.
                      x-kubernetes-validations:
                        - rule: "[has(self.git), has(self.bucket), has(self.oci)].exists_one(given, given)"
                          message: set exactly one of git, bucket and oci
                  description: Plain manifests, in place of a chart.
                  x-kubernetes-validations:
                    - rule: "[has(self.localSourceRef), has(self.remoteSourceSpec)].exists_one(given, given)"
                      message: set exactly one of localSourceRef and remoteSourceSpec
                kustomize:
                  type: object
                  properties:
                    path:
                      type: string
                      description: The folder within the source; by default its root.
                    deploymentType:
                      enum:
                        - Local
                        - Remote
                      type: string
                      description: Remote deploys to the cluster. Local, for the hub, is not implemented.
                      default: Remote
                    localSourceRef:
                      type: object
                      required:
                        - kind
                        - name
                      properties:
                        kind:
                          enum:
                            - ConfigMap
                            - Secret
                            - GitRepository
                            - Bucket
                            - OCIRepository
                          type: string
                          description: The kind of the source.
                        name:
                          type: string
                          description: The name of the source.
                          minLength: 1
                          maxLength: 253
                        namespace:
                          type: string
                          description: "By default the template's. A k0rdent template may name another, for a Flux source that is labelled
                            beachhead.dev/shared: \"true\"."
                      description: A source that exists already.
                    remoteSourceSpec:
                      type: object
                      properties:
                        git:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: "The address to clone: http://, https://, or ssh://user@host/path."
                              pattern: ^(http|https|ssh)://.*$
                            ref:
                              type: object
                              properties:
                                commit:
                                  type: string
                                  description: The full hash of one commit.
                                name:
                                  type: string
                                  description: A full reference, such as refs/pull/7/head.
                                tag:
                                  type: string
                                  description: A tag.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                branch:
                                  type: string
                                  description: A branch; master by default.
                              description: What to follow. The first that is set counts, of commit, name, tag, semver and branch.
                            interval:
                              type: string
                              description: How often to look for a new commit. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: "A Secret. For HTTP: `username` and `password`, or `bearerToken`; `ca.crt`; `tls.crt` and `tls.key`. For
                                SSH: `identity`, `known_hosts`, and the passphrase of the key in `password`."
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore. It replaces the default exclusions.
                            recurseSubmodules:
                              type: boolean
                              description: Store the files of submodules too.
                            sparseCheckout:
                              type: array
                              items:
                                type: string
                              description: Store only these folders.
                            suspend:
                              type: boolean
                              description: Stop looking for commits. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - github
                              type: string
                              description: "Log in with a platform's own identity, unless `generic`. Beachhead does not implement this: using it
                                stalls the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            verify:
                              type: object
                              required:
                                - secretRef
                              properties:
                                mode:
                                  enum:
                                    - head
                                    - HEAD
                                    - Tag
                                    - TagAndHEAD
                                  type: string
                                  description: What must be signed.
                                  default: HEAD
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the public keys to trust.
                              description: "Check signatures before storing a commit. Beachhead does not implement this: using it stalls the object."
                            include:
                              type: array
                              items:
                                type: object
                                required:
                                  - repository
                                properties:
                                  repository:
                                    type: object
                                    required:
                                      - name
                                    properties:
                                      name:
                                        type: string
                                        description: The name of the object, which is in this namespace.
                                    description: The GitRepository that has the files.
                                  fromPath:
                                    type: string
                                    description: The folder to take; its root by default.
                                  toPath:
                                    type: string
                                    description: Where to put it; a folder named after that GitRepository by default.
                                description: Files to take from another GitRepository.
                              description: "Other GitRepositories to copy into the archive. Beachhead does not implement this: using it stalls the
                                object."
                            gitImplementation:
                              enum:
                                - go-git
                                - libgit2
                              type: string
                              description: "The Git library that v1beta2 could choose. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a GitRepository.
                        bucket:
                          type: object
                          required:
                            - endpoint
                            - bucketName
                            - interval
                          properties:
                            endpoint:
                              type: string
                              description: The host of the S3-compatible server, with its port if it needs one, and no scheme.
                            bucketName:
                              type: string
                              description: The name of the bucket.
                            region:
                              type: string
                              description: The region that requests are signed for.
                            prefix:
                              type: string
                              description: Store only the objects whose keys start with this. It stays part of their paths.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP. It does not turn off certificate checks.
                            interval:
                              type: string
                              description: How often to list the objects. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long the listing and the downloads may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with `accesskey` and `secretkey`.
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            ignore:
                              type: string
                              description: Objects to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop listing the objects. The stored archive stays.
                            provider:
                              enum:
                                - generic
                                - aws
                                - gcp
                                - azure
                              type: string
                              description: "Use a cloud's own API and identity, unless `generic`. Beachhead does not implement this: using it stalls
                                the object."
                              default: generic
                            serviceAccountName:
                              type: string
                              description: "The ServiceAccount whose cloud identity `provider` uses. Beachhead does not implement this: using it
                                stalls the object."
                            sts:
                              type: object
                              required:
                                - provider
                                - endpoint
                              properties:
                                provider:
                                  enum:
                                    - aws
                                    - ldap
                                  type: string
                                  description: The kind of service.
                                endpoint:
                                  type: string
                                  description: The address of the service.
                                  pattern: ^(http|https)://.*$
                                secretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the LDAP `username` and `password`.
                                certSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with certificates for the service.
                              description: "Get short-lived keys from a token service. Beachhead does not implement this: using it stalls the object."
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
                          description: The spec of a Bucket.
                        oci:
                          type: object
                          required:
                            - url
                            - interval
                          properties:
                            url:
                              type: string
                              description: The repository, as oci://HOST/NAME, with no tag or digest.
                              pattern: ^oci://.*$
                            ref:
                              type: object
                              properties:
                                digest:
                                  type: string
                                  description: The digest of one manifest, as sha256:HEX.
                                semver:
                                  type: string
                                  description: A range such as ^2.0.0. The highest tag in it is taken.
                                semverFilter:
                                  type: string
                                  description: A regular expression that a tag must match before `semver` is applied.
                                tag:
                                  type: string
                                  description: A tag; latest by default.
                              description: What to follow. The first that is set counts, of digest, semver and tag.
                            layerSelector:
                              type: object
                              properties:
                                mediaType:
                                  type: string
                                  description: Take the first layer of this type. The first of any type by default.
                                operation:
                                  enum:
                                    - extract
                                    - copy
                                  type: string
                                  description: "`extract`, the default, stores the files of a gzipped tar. `copy` stores the layer as it is."
                              description: Which layer of the artifact to store, and how.
                            interval:
                              type: string
                              description: How often to look for a new artifact. A duration in ms, s, m or h, such as 1h30m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            timeout:
                              type: string
                              description: How long one look, with its download, may take. A duration in ms, s or m.
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                              default: 60s
                            secretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a Docker config that has the login.
                            serviceAccountName:
                              type: string
                              description: A ServiceAccount whose pull Secrets have the login.
                            provider:
                              enum:
                                - generic
                                - aws
                                - azure
                                - gcp
                              type: string
                              description: Log in with a cloud's own identity, unless `generic`.
                              default: generic
                            certSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.
                            proxySecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                  description: The name of the object, which is in this namespace.
                              description: A Secret with the `address` of a proxy, and its `username` and `password`.
                            insecure:
                              type: boolean
                              description: Speak plain HTTP to the registry.
                            ignore:
                              type: string
                              description: Files to leave out, written like a .gitignore.
                            suspend:
                              type: boolean
                              description: Stop looking for artifacts. The stored archive stays.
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
                                trustedRootSecretRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the object, which is in this namespace.
                                  description: A Secret with the Sigstore roots in `trusted_root.json`.
                              description: Check the artifact's signature before storing it.
                          description: The spec of an OCIRepository.
                      description: A source to make for this template, under its name.
                      x-kubernetes-validations:
                        - rule: "[has(self.git), has(self.bucket), has(self.oci)].exists_one(given, given)"
                          message: set exactly one of git, bucket and oci
                  description: A kustomization, in place of a chart.
                  x-kubernetes-validations:
                    - rule: "[has(self.localSourceRef), has(self.remoteSourceSpec)].exists_one(given, given)"
                      message: set exactly one of localSourceRef and remoteSourceSpec
                version:
                  type: string
                  description: The add-on's version, for chains and statuses; by default the chart's, or the name.
                k8sConstraint:
                  type: string
                  description: The Kubernetes versions that the add-on is for, as a range. A cluster outside it keeps what it has.
                helmOptions:
                  type: object
                  description: Options for each service that does not set them itself.
                  properties:
                    wait:
                      type: boolean
                      description: Count the release as deployed only once its workloads are ready.
                    waitForJobs:
                      type: boolean
                      description: With `wait`, also wait for Jobs to complete.
                    atomic:
                      type: boolean
                      description: Undo an install or upgrade that fails; true by default. Implies `wait`.
                    timeout:
                      type: string
                      description: How long hooks and waiting may take, as a duration; 5m by default.
                    skipCRDs:
                      type: boolean
                      description: Leave out the chart's crds/ folder.
                    skipSchemaValidation:
                      type: boolean
                      description: Do not check the values against the chart's values.schema.json.
                    disableHooks:
                      type: boolean
                      description: Run no hooks at all.
                    disableOpenAPIValidation:
                      type: boolean
                      description: Leave the checking of rendered objects to the API server, as Beachhead always does.
                    dependencyUpdate:
                      type: boolean
                      description: "Changes nothing: a chart always comes with its dependencies."
                    enableClientCache:
                      type: boolean
                      description: Reuse what was pulled from the registry, as Beachhead always does.
                    passCredentialsAll:
                      type: boolean
                      description: Send the repository's credentials to every host that its index names.
                    runTests:
                      type: boolean
                      description: Run the chart's tests after each install and upgrade.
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
                    createNamespace:
                      type: boolean
                      description: Replaces `installOptions.createNamespace`.
                    replace:
                      type: boolean
                      description: Replaces `installOptions.replace`.
              description: "What the template stands for: exactly one of `helm`, `resources` and `kustomize`. It cannot be changed."
              x-kubernetes-validations:
                - rule: "[has(self.helm), has(self.resources), has(self.kustomize)].exists_one(given, given)"
                  message: set exactly one of helm, resources and kustomize
                - rule: self == oldSelf
                  message: "the spec cannot be changed: make a template with another name"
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
                valid:
                  type: boolean
                  description: Whether the chart or the source was fetched and can be installed.
                validationError:
                  type: string
                  description: Why the template is not valid, and the fix.
                chartRef:
                  type: object
                  required:
                    - kind
                    - name
                  properties:
                    apiVersion:
                      type: string
                      description: The group and version of the object.
                    kind:
                      enum:
                        - HelmChart
                        - OCIRepository
                      type: string
                      description: The kind of the object.
                    name:
                      type: string
                      description: The name of the object.
                      minLength: 1
                      maxLength: 253
                    namespace:
                      type: string
                      description: The namespace of the object.
                      minLength: 1
                      maxLength: 63
                  description: The HelmChart that the template resolves to.
                chartVersion:
                  type: string
                  description: The exact version of the chart.
                sourceStatus:
                  type: object
                  required:
                    - kind
                    - name
                    - namespace
                  properties:
                    kind:
                      type: string
                      description: The kind of the source.
                    name:
                      type: string
                      description: The name of the source.
                    namespace:
                      type: string
                      description: The namespace of the source.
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
                  description: The source that the template resolves to, unless that is a HelmChart.
                description:
                  type: string
                  description: The chart's description.
                config:
                  description: The chart's default values, unless they are too large to store.
                  x-kubernetes-preserve-unknown-fields: true
                k8sConstraint:
                  type: string
                  description: "`spec.k8sConstraint`, or else the chart's annotation k8s-version-constraint of this API group."
                usedBy:
                  type: object
                  required:
                    - count
                    - objects
                  properties:
                    count:
                      type: integer
                      description: How many there are.
                    objects:
                      type: array
                      items:
                        type: string
                      description: The kind and name of the first ten.
                  description: The objects that have releases from this template. It cannot be deleted until there is none.
              description: Whether the template can be used, and what its chart says of itself.
          required:
            - spec
