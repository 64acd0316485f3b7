# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: releasehistories.beachhead.dev
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: beachhead.dev
  scope: Namespaced
  names:
    kind: ReleaseHistory
    listKind: ReleaseHistoryList
    plural: releasehistories
    singular: releasehistory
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
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: What "beachhead history" shows of one cluster, in that cluster's namespace. profile-deployer writes it, and
            decides nothing by it.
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
                - cluster
                - entries
                - releases
              properties:
                cluster:
                  type: string
                  description: The name of the cluster, for people.
                entries:
                  type: array
                  items:
                    type: object
                    required:
                      - time
                      - release
                      - declaredBy
                      - causes
                      - result
                    properties:
                      time:
                        type: string
                        description: When the hub learnt of it, or of its last repeat.
                        format: date-time
                      release:
                        type: string
                        description: The release, as NAMESPACE/NAME.
                      declaredBy:
                        type: string
                        description: The object that asked for it, such as "ManagedCluster default/dev".
                      from:
                        type: object
                        properties:
                          version:
                            type: string
                            description: The version of the chart.
                          revision:
                            type: integer
                            description: Helm's revision.
                        description: What was deployed before.
                      to:
                        type: object
                        properties:
                          version:
                            type: string
                            description: The version of the chart.
                          revision:
                            type: integer
                            description: Helm's revision.
                        description: What was deployed afterwards.
                      attempted:
                        type: string
                        description: The chart version that was asked for, if that did not succeed.
                      causes:
                        type: array
                        items:
                          enum:
                            - Install
                            - Reinstall
                            - TakeOver
                            - ChartVersion
                            - ChartContent
                            - Values
                            - Objects
                            - Patches
                            - Metadata
                            - Options
                            - Inputs
                            - Retry
                            - Recovery
                            - Rollout
                            - Drift
                            - OtherTool
                            - Removal
                          type: string
                          description: One cause.
                        description: Why it happened. Empty if that is not known.
                      formerly:
                        type: string
                        description: The object from which the release was taken over.
                      result:
                        enum:
                          - Deployed
                          - Failed
                          - RolledBack
                          - Retrying
                          - Repaired
                          - Removed
                          - Left
                        type: string
                        description: What came of it.
                      reason:
                        type: string
                        description: The cause of a failure, in one word.
                      message:
                        type: string
                        description: The cause of a failure, or what was repaired.
                      count:
                        type: integer
                        description: How often it happened, if more than once.
                      firstTime:
                        type: string
                        description: When it first happened, if more than once.
                        format: date-time
                    description: One thing that happened to a release.
                  description: The latest entries, oldest first.
                releases:
                  type: array
                  items:
                    type: object
                    required:
                      - release
                    properties:
                      release:
                        type: string
                        description: The release, as NAMESPACE/NAME.
                      declaredBy:
                        type: string
                        description: The object that held it. None, if it was installed by hand or left behind.
                      version:
                        type: string
                        description: The version of the chart.
                      revision:
                        type: integer
                        description: Helm's revision.
                      record:
                        type: string
                        description: The start of the UID of that revision's record, which tells it from a reinstall.
                      request:
                        type: string
                        description: The digest of what was last asked for.
                      inputs:
                        type: object
                        description: A short digest of each part of that, to tell which part changes.
                        additionalProperties:
                          type: string
                      retry:
                        type: string
                        description: A digest of the last request for a retry.
                      failures:
                        type: array
                        items:
                          type: string
                        description: The reasons for which that request has failed, so that each is entered once.
                    description: How a release stood at its last entry.
                  description: What the next entries are told from.
              description: What has happened to the releases of one cluster.
            status:
              type: object
              properties: {}
              description: "Not used: the spec is the record."
          required:
            - spec
