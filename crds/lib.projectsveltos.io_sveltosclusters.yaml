# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sveltosclusters.lib.projectsveltos.io
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: lib.projectsveltos.io
  scope: Namespaced
  names:
    kind: SveltosCluster
    listKind: SveltosClusterList
    plural: sveltosclusters
    singular: sveltoscluster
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
          name: Ready
          jsonPath: .status.ready
        - type: string
          name: Version
          jsonPath: .status.version
        - type: string
          name: Connection
          jsonPath: .status.connectionStatus
        - type: string
          name: Failure
          jsonPath: .status.failureMessage
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Registers a cluster with the fleet, by way of a kubeconfig in a Secret or of an agent.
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
                kubeconfigName:
                  type: string
                  description: The Secret in this namespace that holds the kubeconfig; by default <name>-sveltos-kubeconfig.
                kubeconfigKeyName:
                  type: string
                  description: The key of the kubeconfig in that Secret, if it has several.
                paused:
                  type: boolean
                  description: Change nothing on the cluster while this is set.
                consecutiveFailureThreshold:
                  type: integer
                  description: How many checks in a row must fail before the connection counts as Down.
                  default: 3
                data:
                  type: object
                  description: Facts of your own about the cluster.
                  additionalProperties:
                    type: string
                pullMode:
                  type: boolean
                  description: An agent in the cluster fetches its work from the hub, which needs no kubeconfig.
                  default: false
                activeWindow:
                  type: object
                  required:
                    - from
                    - to
                  properties:
                    from:
                      type: string
                      description: When the window opens, as a cron expression of five fields.
                      minLength: 1
                    to:
                      type: string
                      description: When it closes, in the same form.
                      minLength: 1
                  description: When changes may begin. The times are in UTC, unless the annotation beachhead.dev/window names a zone.
                tokenRequestRenewalOption:
                  type: object
                  description: "Renew the kubeconfig's token at intervals. Beachhead does not implement this: using it stalls the object."
                  x-kubernetes-preserve-unknown-fields: true
                workloadIdentity:
                  type: object
                  description: "Log in with a cloud's own identity instead of a kubeconfig. Beachhead does not implement this: using it
                    stalls the object."
                  x-kubernetes-preserve-unknown-fields: true
                readinessChecks:
                  type: array
                  items:
                    type: object
                    description: One entry, stored as written.
                    x-kubernetes-preserve-unknown-fields: true
                  description: "Checks that must pass before the cluster is ready. Beachhead does not implement this: using it stalls the
                    object."
                livenessChecks:
                  type: array
                  items:
                    type: object
                    description: One entry, stored as written.
                    x-kubernetes-preserve-unknown-fields: true
                  description: "Checks that must keep passing for the cluster to be healthy. Beachhead does not implement this: using it
                    stalls the object."
              description: How to reach the cluster.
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
                ready:
                  type: boolean
                  description: Whether the cluster can be given releases.
                version:
                  type: string
                  description: The Kubernetes version of the cluster.
                connectionStatus:
                  enum:
                    - Healthy
                    - Down
                  type: string
                  description: Whether the API server answers.
                connectionFailures:
                  type: integer
                  description: How many checks in a row have failed.
                  default: 0
                failureMessage:
                  type: string
                  description: Why the last check failed, and the fix.
                agentLastReportTime:
                  type: string
                  description: In pull mode, when the agent last had news, to within five minutes, or when it was last seen.
                  format: date-time
                lastReconciledTokenRequestAt:
                  type: string
                  description: When the token was last renewed.
                activeWindowHash:
                  type: string
                  description: A digest of the active window that the next two times come from.
                  format: byte
                nextPause:
                  type: string
                  description: When the active window next closes.
                  format: date-time
                nextUnpause:
                  type: string
                  description: When the active window next opens.
                  format: date-time
              description: What the last check of the cluster found.
