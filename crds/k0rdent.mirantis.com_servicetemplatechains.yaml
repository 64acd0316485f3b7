# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servicetemplatechains.k0rdent.mirantis.com
  labels:
    app.kubernetes.io/part-of: beachhead
spec:
  group: k0rdent.mirantis.com
  scope: Namespaced
  names:
    kind: ServiceTemplateChain
    listKind: ServiceTemplateChainList
    plural: servicetemplatechains
    singular: servicetemplatechain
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
          name: Error
          jsonPath: .status.validationError
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: The steps by which a service that names this chain is upgraded.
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
                supportedTemplates:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: The name of a ServiceTemplate.
                        minLength: 1
                        maxLength: 253
                      availableUpgrades:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                              description: The name of a ServiceTemplate.
                              minLength: 1
                              maxLength: 253
                            version:
                              type: string
                              description: The version that the step leads to. Give it on all steps of a template, or on none.
                          description: One step.
                        description: The templates that may follow it. Each must be listed in the chain too.
                    description: One template, and the steps that lead on from it.
                  description: 'The templates. With the label k0rdent.mirantis.com/managed: "true", the chain copies those that this
                    namespace lacks from the system namespace.'
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
              description: Which template may follow which. It cannot be changed.
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "the spec cannot be changed: make a chain with another name"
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
                  description: Whether the chain is sound in itself. Ready also asks that each of its templates exists.
                validationError:
                  type: string
                  description: What is wrong, and the fix.
              description: Whether services can use the chain.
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
          name: Error
          jsonPath: .status.validationError
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: The steps by which a service that names this chain is upgraded.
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
                supportedTemplates:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: The name of a ServiceTemplate.
                        minLength: 1
                        maxLength: 253
                      availableUpgrades:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                              description: The name of a ServiceTemplate.
                              minLength: 1
                              maxLength: 253
                            version:
                              type: string
                              description: The version that the step leads to. Give it on all steps of a template, or on none.
                          description: One step.
                        description: The templates that may follow it. Each must be listed in the chain too.
                    description: One template, and the steps that lead on from it.
                  description: 'The templates. With the label k0rdent.mirantis.com/managed: "true", the chain copies those that this
                    namespace lacks from the system namespace.'
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
              description: Which template may follow which. It cannot be changed.
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "the spec cannot be changed: make a chain with another name"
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
                  description: Whether the chain is sound in itself. Ready also asks that each of its templates exists.
                validationError:
                  type: string
                  description: What is wrong, and the fix.
              description: Whether services can use the chain.
          required:
            - spec
