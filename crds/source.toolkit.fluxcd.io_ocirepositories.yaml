# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ocirepositories.source.toolkit.fluxcd.io
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names:
    kind: OCIRepository
    listKind: OCIRepositoryList
    plural: ocirepositories
    singular: ocirepository
    shortNames:
      - ocirepo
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
          name: URL
          jsonPath: .spec.url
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
          description: One artifact of an OCI registry, such as a chart or a folder of manifests, stored as an archive.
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
              description: Where the artifact is, and which of its versions and files to store.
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
                observedIgnore:
                  type: string
                  description: The `ignore` that the archive was made with.
                observedLayerSelector:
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
          name: URL
          jsonPath: .spec.url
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
          description: One artifact of an OCI registry, such as a chart or a folder of manifests, stored as an archive.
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
              description: Where the artifact is, and which of its versions and files to store.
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
                observedIgnore:
                  type: string
                  description: The `ignore` that the archive was made with.
                observedLayerSelector:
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
                lastHandledReconcileAt:
                  type: string
                  description: The value of the reconcile.fluxcd.io/requestedAt annotation that was last acted on.
              description: The stored archive, and how the last attempt to fetch it went.
              default:
                observedGeneration: -1
          required:
            - spec
