# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: releaseorders.beachhead.dev
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: beachhead.dev
  scope: Namespaced
  names:
    kind: ReleaseOrder
    listKind: ReleaseOrderList
    plural: releaseorders
    singular: releaseorder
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
          name: Cluster
          jsonPath: .spec.cluster
        - type: integer
          name: Ordered
          jsonPath: .metadata.generation
        - type: integer
          name: Answered
          jsonPath: .status.observedGeneration
        - type: string
          name: Agent
          jsonPath: .status.agentVersion
        - type: string
          name: Hold
          jsonPath: .status.hold
        - type: string
          name: Failure
          jsonPath: .status.failure.message
        - type: boolean
          name: Withdrawn
          jsonPath: .spec.withdrawn
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: What one pull-mode cluster should run. profile-deployer writes the spec, and the cluster's agent the status.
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
                - format
                - cluster
              properties:
                format:
                  type: integer
                  description: The version of this layout. An agent refuses one that it does not know.
                cluster:
                  type: string
                  description: The SveltosCluster, as namespace/name.
                withdrawn:
                  type: boolean
                  description: "The cluster has left pull mode: the agent is to stop, and uninstall nothing."
                context:
                  type: object
                  description: Which cluster is meant, who gives the order, and what is only watched.
                  x-kubernetes-preserve-unknown-fields: true
                releases:
                  type: array
                  items:
                    type: object
                    required:
                      - id
                      - releaseName
                      - releaseNamespace
                      - options
                      - chart
                      - archive
                      - archiveVersion
                      - digest
                      - owner
                      - rivals
                      - once
                    properties:
                      id:
                        type: string
                        description: Changes whenever the work does. A status counts only if it repeats this.
                      releaseName:
                        type: string
                        description: The name of the Helm release.
                      releaseNamespace:
                        type: string
                        description: The namespace of the Helm release.
                      options:
                        type: object
                        description: Helm's options, without those that are at their defaults.
                        x-kubernetes-preserve-unknown-fields: true
                      after:
                        type: string
                        description: A release, as namespace/name, that must be done first.
                      awaits:
                        type: array
                        items:
                          type: string
                        description: The releases that a dependency puts before this one.
                      hold:
                        type: string
                        description: Why the release may not be changed now.
                      dryRun:
                        type: boolean
                        description: "Only look: write nothing, not even labels."
                      retry:
                        type: string
                        description: When this changes, what has failed is tried again at once.
                      tier:
                        type: integer
                        description: The profile's tier. A release that a better one has won on the cluster is left to it.
                      closed:
                        type: boolean
                        description: "The maintenance window is closed: finish what has begun, and repair no drift."
                      chart:
                        type: object
                        description: The repository, name and version of the chart, and its digest if that is pinned.
                        x-kubernetes-preserve-unknown-fields: true
                      archive:
                        type: object
                        required:
                          - digest
                          - size
                        properties:
                          digest:
                            type: string
                            description: The SHA-256 of the bytes. The names of the Secrets that hold them follow from it.
                          size:
                            type: integer
                            description: How many bytes there are.
                        description: The parcel that holds the chart's archive.
                      archiveVersion:
                        type: string
                        description: The version of the chart in that archive.
                      values:
                        type: object
                        required:
                          - digest
                          - size
                        properties:
                          digest:
                            type: string
                            description: The SHA-256 of the bytes. The names of the Secrets that hold them follow from it.
                          size:
                            type: integer
                            description: How many bytes there are.
                        description: The parcel that holds the rendered values as JSON, unless there are none.
                      extras:
                        type: object
                        required:
                          - digest
                          - size
                        properties:
                          digest:
                            type: string
                            description: The SHA-256 of the bytes. The names of the Secrets that hold them follow from it.
                          size:
                            type: integer
                            description: How many bytes there are.
                        description: The parcel that holds the plain objects, the patches and the image mirrors, if any.
                      objects:
                        type: object
                        description: Present if the release is of plain objects, and so has an empty chart.
                        x-kubernetes-preserve-unknown-fields: true
                      valuesDigest:
                        type: string
                        description: For templated values, the digest of the templates and of what they read.
                      secretPaths:
                        type: array
                        items:
                          type: string
                        description: JSON pointers to the values that came from a Secret, which no message may repeat.
                      digest:
                        type: string
                        description: The digest of the chart, values and options. Helm runs only when it changes.
                      owner:
                        type: string
                        description: The label value that stands for the profile.
                      rivals:
                        type: array
                        items:
                          type: string
                        description: Owners with an equal claim, who keep the release if they have it.
                      contested:
                        type: boolean
                        description: Another profile wants the release too, so its record is to note the tier.
                      twins:
                        type: array
                        items:
                          type: string
                        description: Other registrations of this cluster, which keep the release if they have it.
                      checks:
                        type: object
                        description: The user's own checks.
                        x-kubernetes-preserve-unknown-fields: true
                      displaced:
                        type: array
                        items:
                          type: string
                        description: The owners that the release is taken from.
                      once:
                        type: boolean
                        description: Never upgrade the release once it is deployed.
                      maxFailures:
                        type: integer
                        description: How often the release may fail before it is given up.
                      keepRevision:
                        type: integer
                        description: A revision whose record is not to be pruned.
                      returnTo:
                        type: integer
                        description: The revision to roll back to.
                      drift:
                        type: object
                        description: Present if live edits are to be repaired, with the fields that are exempt.
                        x-kubernetes-preserve-unknown-fields: true
                    description: One release to install or keep.
                    x-kubernetes-preserve-unknown-fields: true
                  description: The releases that the cluster should run.
                removals:
                  type: array
                  items:
                    type: object
                    required:
                      - id
                      - releaseName
                      - releaseNamespace
                      - options
                    properties:
                      id:
                        type: string
                        description: Changes whenever the work does. A status counts only if it repeats this.
                      releaseName:
                        type: string
                        description: The name of the Helm release.
                      releaseNamespace:
                        type: string
                        description: The namespace of the Helm release.
                      options:
                        type: object
                        description: Helm's options, without those that are at their defaults.
                        x-kubernetes-preserve-unknown-fields: true
                      after:
                        type: string
                        description: A release, as namespace/name, that must be done first.
                      awaits:
                        type: array
                        items:
                          type: string
                        description: The releases that a dependency puts before this one.
                      hold:
                        type: string
                        description: Why the release may not be changed now.
                      dryRun:
                        type: boolean
                        description: "Only look: write nothing, not even labels."
                      retry:
                        type: string
                        description: When this changes, what has failed is tried again at once.
                      tier:
                        type: integer
                        description: The profile's tier. A release that a better one has won on the cluster is left to it.
                      closed:
                        type: boolean
                        description: "The maintenance window is closed: finish what has begun, and repair no drift."
                      owners:
                        type: array
                        items:
                          type: string
                        description: It goes only if one of these owns it. Left out, it goes whoever does.
                    description: One release to uninstall.
                    x-kubernetes-preserve-unknown-fields: true
                  description: The releases that it should no longer run.
              description: All that the agent is to do. A release that is not named is left as it is.
              x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that the agent last took or refused.
                  format: int64
                agentVersion:
                  type: string
                  description: The version of the agent.
                  maxLength: 128
                kubernetesVersion:
                  type: string
                  description: The Kubernetes version of the cluster.
                  maxLength: 128
                clusterUid:
                  type: string
                  description: The UID of the namespace kube-system there.
                  maxLength: 128
                watchesHealth:
                  type: boolean
                  description: Whether the agent goes on watching the health of a release once it is deployed.
                unreachable:
                  type: object
                  required:
                    - remedy
                    - reason
                    - message
                  properties:
                    remedy:
                      enum:
                        - retry
                        - wait
                        - stall
                      type: string
                      description: Whether it is tried again, waits for something, or needs a person.
                    reason:
                      type: string
                      description: One CamelCase word.
                      maxLength: 128
                    message:
                      type: string
                      description: The cause and the fix.
                      maxLength: 1500
                  description: Why the agent cannot use its own cluster's API server.
                failure:
                  type: object
                  required:
                    - remedy
                    - reason
                    - message
                  properties:
                    remedy:
                      enum:
                        - retry
                        - wait
                        - stall
                      type: string
                      description: Whether it is tried again, waits for something, or needs a person.
                    reason:
                      type: string
                      description: One CamelCase word.
                      maxLength: 128
                    message:
                      type: string
                      description: The cause and the fix.
                      maxLength: 1500
                  description: Why the agent could not take that generation. It keeps to the order before.
                hold:
                  type: string
                  description: Present while the site's operator holds updates, with their reason.
                  maxLength: 1500
                stopped:
                  type: boolean
                  description: The agent has ended all work, since the order is withdrawn.
                parcels:
                  type: array
                  items:
                    type: string
                    description: A digest.
                    maxLength: 128
                  description: The parcels of the order that the agent last took. The hub keeps them.
                  maxItems: 500
                releases:
                  type: array
                  items:
                    type: object
                    required:
                      - release
                      - id
                      - state
                    properties:
                      release:
                        type: string
                        description: The release, as namespace/name.
                        maxLength: 128
                      id:
                        type: string
                        description: The id of the step that this answers.
                        maxLength: 128
                      state:
                        enum:
                          - Unchecked
                          - Waiting
                          - Working
                          - Done
                          - Failed
                        type: string
                        description: How far the step has come.
                      failure:
                        type: object
                        required:
                          - remedy
                          - reason
                          - message
                        properties:
                          remedy:
                            enum:
                              - retry
                              - wait
                              - stall
                            type: string
                            description: Whether it is tried again, waits for something, or needs a person.
                          reason:
                            type: string
                            description: One CamelCase word.
                            maxLength: 128
                          message:
                            type: string
                            description: The cause and the fix.
                            maxLength: 1500
                        description: Why it failed.
                      obstacle:
                        type: string
                        description: What it waits for.
                        maxLength: 1500
                      seen:
                        type: object
                        properties:
                          owner:
                            type: string
                            description: The owner that they name.
                            maxLength: 128
                          revision:
                            type: integer
                            description: The deployed revision.
                          chartVersion:
                            type: string
                            description: That revision's chart version.
                            maxLength: 128
                          request:
                            type: string
                            description: The digest that the revision answers.
                            maxLength: 128
                          record:
                            type: string
                            description: The start of the UID of that revision's record, which tells it from a reinstall.
                            maxLength: 128
                          former:
                            type: object
                            required:
                              - revision
                            properties:
                              revision:
                                type: integer
                                description: Its number.
                              chartVersion:
                                type: string
                                description: Its chart's version.
                                maxLength: 128
                            description: The revision that the latest one replaces, if that has another owner or none.
                          registration:
                            type: string
                            description: The registration of the cluster that made the latest revision.
                            maxLength: 128
                          unmatched:
                            type: string
                            description: Which patches of the deployed revision matched nothing, as bits in hex.
                            maxLength: 128
                        description: What Helm's records showed when they were last read.
                      returned:
                        type: boolean
                        description: Whether it has been rolled back as ordered.
                      health:
                        type: object
                        required:
                          - state
                        properties:
                          state:
                            enum:
                              - Healthy
                              - Degraded
                              - Unknown
                            type: string
                            description: Whether they are all healthy.
                          message:
                            type: string
                            description: The workload and the cause.
                            maxLength: 1500
                          failed:
                            type: boolean
                            description: It is down or has failed, and is not merely short of Pods for a while.
                          relapses:
                            type: integer
                            description: How often this process has seen it turn Degraded.
                        description: How its workloads and checks stand now.
                      drift:
                        type: object
                        required:
                          - reason
                          - message
                        properties:
                          reason:
                            enum:
                              - DriftNotRepaired
                              - DriftContested
                            type: string
                            description: Whether its repair fails, or is undone again and again.
                          message:
                            type: string
                            description: The object, its fields and the fix.
                            maxLength: 1500
                        description: An object that stays unlike its manifest.
                    description: How one release stands.
                  description: The steps of the order that it last took.
                  maxItems: 250
                events:
                  type: array
                  items:
                    type: object
                    required:
                      - id
                      - release
                      - type
                      - reason
                      - message
                    properties:
                      id:
                        type: string
                        description: Tells this event from all others, so that the hub records it once.
                        maxLength: 128
                      release:
                        type: string
                        description: The release, as namespace/name.
                        maxLength: 128
                      type:
                        enum:
                          - Normal
                          - Warning
                        type: string
                        description: Whether something is wrong.
                      reason:
                        type: string
                        description: One CamelCase word.
                        maxLength: 128
                      message:
                        type: string
                        description: What happened.
                        maxLength: 1500
                    description: Something that happened to a release.
                  description: The latest events, oldest first.
                  maxItems: 20
              description: The agent's report.
          required:
            - spec
