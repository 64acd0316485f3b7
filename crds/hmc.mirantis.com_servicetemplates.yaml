# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servicetemplates.hmc.mirantis.com
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: hmc.mirantis.com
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
    - name: v1alpha1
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
          description: "An add-on that the clusters of this namespace may list: a chart, plain manifests or a kustomization."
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
                - helm
              properties:
                helm:
                  type: object
                  properties:
                    chartName:
                      type: string
                      description: "A chart of the default HelmRepository: the one in this namespace, else the one in the system namespace."
                      minLength: 1
                    chartVersion:
                      type: string
                      description: The version or range for `chartName`; by default the newest stable version.
                    chartSpec:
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
                      description: The spec of a HelmChart to make for this template.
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
                      description: A HelmChart, or an OCIRepository that holds a chart, that exists already.
                  description: The chart, given as exactly one of `chartName`, `chartSpec` and `chartRef`. It is empty if there is none.
                  default: {}
                  x-kubernetes-validations:
                    - rule: size([has(self.chartName), has(self.chartSpec), has(self.chartRef)].filter(given, given)) <= 1
                      message: set exactly one of chartName, chartSpec and chartRef
                    - rule: "!has(self.chartVersion) || has(self.chartName)"
                      message: chartVersion goes with chartName; with chartSpec, set chartSpec.version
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
                k8sConstraint:
                  type: string
                  description: The Kubernetes versions that the chart is for, as a range. A cluster outside it keeps what it has.
                providers:
                  type: array
                  items:
                    type: string
                  description: The Cluster API providers that the chart is for. They are published in the status.
              description: "What the template stands for: exactly one of `helm`, `resources` and `kustomize`."
              x-kubernetes-validations:
                - rule: "[has(self.helm.chartName) || has(self.helm.chartSpec) || has(self.helm.chartRef), has(self.resources),
                    has(self.kustomize)].exists_one(given, given)"
                  message: set exactly one of helm.chartName, helm.chartSpec, helm.chartRef, resources and kustomize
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
                providers:
                  type: array
                  items:
                    type: string
                  description: "`spec.providers`, or else the chart's cluster.x-k8s.io/provider annotation."
              description: Whether the template can be used, and what its chart says of itself.
          required:
            - spec
