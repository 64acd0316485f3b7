# Every reason that a status or an event can have, as [what it means, what to do]. docs/reference/reasons.md is made from
# this, and `npm run generate` fails on a reason that is only here or only in the code.

sections:
  Any object:
    Progressing: [Work is under way, Wait. The message says on what]
    NotObserved:
      [No controller has acted on the object as it is now, 'If it lasts, check the controller that the message names']
    UnsupportedField: [A field is not implemented, Remove it. The message says what to use in its place]
    CrossNamespaceReference: [A reference leaves the object's namespace, Move or copy what it names into that namespace]
    InvalidSelector: [A label selector is malformed, Correct it]
    Paused: [The object or its cluster is paused, Run `beachhead resume`]
    Suspended: [A source has `spec.suspend`, Remove it]
    Unknown: [Health is not known while Ready has a failure, Correct that failure]
    ManagedByK0rdent:
      [
        "k0rdent's own controller is at work, so Beachhead keeps out",
        'Nothing, or [migrate](../guides/migrate.md#from-k0rdent)',
      ]
    Failed:
      [
        'An error with no reason of its own, such as an index that cannot be downloaded',
        Read the message. It is retried,
      ]

  Sources:
    AuthenticationFailed:
      [
        'A Secret or ServiceAccount is missing or malformed, the server refuses the login or is not trusted, or the Pod has no cloud identity',
        Correct the Secret that the message names,
      ]
    URLInvalid: ['`url`, `endpoint`, `bucketName` or `region` is malformed', Correct it]
    InvalidReference: [An OCIRepository's `ref` is malformed, Correct it]
    InvalidProviderConfiguration:
      [
        '`provider` is not allowed, or does not fit the host or the other fields',
        "Add it to source-fetcher's `--cloud-providers`, or use `secretRef`",
      ]
    IndexationFailed: [What the URL gives is no index, 'Correct `url`, or set `type: oci`']
    InvalidChartReference:
      [
        'The index lacks the chart or version, there is no chart at the path, or the name or range is malformed',
        Correct `chart` or `version`,
      ]
    ChartPullError:
      [
        'A download failed, or the registry lacks the chart or version. The condition `RepositoryFailed` marks a fault of the server',
        "Correct the version, or the repository's `url`, `insecure` or Secrets",
      ]
    SourceUnavailable: [The source is missing or failing, Look at that source]
    NoSourceArtifact: [The source has stored nothing yet, Look at that source]
    GitOperationFailed:
      [
        'The server is unreachable, refuses the login or lacks the reference, a limit is passed, or `proxySecretRef` is used with SSH',
        'Correct `url`, `ref` or the Secret',
      ]
    EmptyGitRepository: [The repository has no commit, Push one]
    BucketOperationFailed:
      [
        'The server is unreachable, refuses the keys or lacks the bucket, a limit is passed, or a key cannot be a file, as in `../a`, `/a`, `a//b`, or `a` beside `a/b`',
        'Correct the spec or the Secret, or ignore that key',
      ]
    OCIArtifactPullFailed:
      [
        'The registry is unreachable or not trusted, has no such tag, or the artifact is too large',
        'Correct `url`, `ref` or the Secrets',
      ]
    OCIArtifactLayerOperationFailed:
      ['No layer has that media type, or the layer is not a gzipped tar', Correct `layerSelector`]
    ValuesFilesError:
      [
        'A file of `valuesFiles` is missing or malformed, or the chart has no values.yaml',
        'Correct the list, or set `ignoreMissingValuesFiles`',
      ]
    DependencyBuildError:
      [
        A chart's dependency cannot be found or downloaded,
        'Add a HelmRepository with its login, or commit it to `charts/`',
      ]
    ChartPackageError:
      ['The chart is malformed, or over a limit', 'Correct the chart, or raise the flag that the message names']
    VerificationError:
      [The artifact has no trusted signature, '[Sign it](../guides/verify-signatures.md), or correct `verify`']
    NotInMirror:
      [
        'No bundle in the mirror was made for this URL, `ref`, `ignore`, `sparseCheckout`, `recurseSubmodules` or `prefix`',
        Create a bundle from the changed files,
      ]
    MirrorFailed:
      ['The mirror cannot be reached, or refuses the login', Correct the mirror's field that the message names]
    InvalidMirror: ['`beachhead.dev/mirror-for` is on an `index.yaml` repository', 'Set `type: oci`']
    ArchiveOperationFailed: [source-fetcher cannot write a file, 'Make `--storage-path` writable, with room to spare']
    DirectoryCreationFailed: [source-fetcher cannot make a folder, The same]
    ArtifactVerificationFailed:
      [A stored file was lost or altered, Nothing. It is copied from a replica or fetched again]
    NewChart: [The source offers a version that is not stored yet, Look at the failure in Ready]
    NewRevision: [The source has a revision that is not stored yet, The same]
    ChartVersionUnchanged:
      [
        'The source has a new revision, but Chart.yaml has the same version',
        'Raise the version, or set `reconcileStrategy: Revision`',
      ]
    CheckPostponed:
      ['The registry could not be asked whether a stored chart may still be pulled', Nothing. The chart stays Ready]

  Templates and declarations:
    RepositoryNotFound: [The template's HelmRepository does not exist, Create it]
    ChartNotFound: [The HelmChart that is named does not exist, 'Create it, or correct the name']
    SourceNotFound: [A source or ConfigMap that is named does not exist, 'Create it, or correct the name']
    SourceNotReady: [That source has no archive, Look at that source]
    InvalidSource:
      [
        'A source is of the wrong kind, has a `path` that cannot apply, or is a Secret that is not marked',
        Correct the reference or the Secret,
      ]
    ArchiveUnavailable:
      [
        template-resolver cannot download a chart,
        'Check that source-fetcher runs, and that its `--storage-adv-addr` can be reached',
      ]
    InvalidChart: [The archive is no usable chart, 'Publish a corrected chart, or choose another version']
    LibraryChart: [Helm cannot install a library chart, Name an application chart]
    InvalidConstraint: ['`k8sConstraint` is no version range', Write one such as `>=1.30`]
    InUse: [A deleted template still has releases, 'Move those services to another template, or remove them']
    TemplateNotFound:
      [
        A service names a template that does not exist,
        "Create it in the declaration's namespace, or for a MultiClusterService in the system namespace",
      ]
    TemplateInvalid: [The template is not valid, Read its `status.validationError`]
    TemplateDeleted: [A new service names a template that is being deleted, Name another]
    InvalidService:
      [
        "A service's fields contradict each other, two services make one release, or all are too large",
        Correct the entry,
      ]
    InvalidSpec: [A field of a k0rdent declaration cannot apply where it is, Move or remove it]
    InvalidAnnotation: ['`beachhead.dev/services` or `beachhead.dev/rollout` cannot be read', Correct its YAML]
    ChainNotFound: ["A service's `templateChain` does not exist", 'Create it, or correct the name']
    InvalidChain: [A chain does not list a template that it or a service names, List it]
    UpgradeForbidden: [No chain allows this change of template, Choose one that the message lists]
    UpgradeUnderWay: [The previous step of the chain has not reached every cluster, Wait]
    MixedTemplates: [One service is a chart on some clusters and plain objects on others, Give those templates one form]
    TooManyVariants:
      [
        The clusters of a k0rdent MultiClusterService differ too much,
        "Split it, or let chains copy the system namespace's templates",
      ]
    VariantUnheeded:
      [
        'Sveltos is the deployer, and does not read what differs for this cluster',
        'Use profile-deployer, or give the clusters the same templates',
      ]
    ClusterSelectionFailed: [A HelmChartProxy's selector is malformed, Correct it]
    NameTaken: [An object that Beachhead would generate exists and is someone else's, Delete or rename that object]
    InvalidProfile:
      [One of a profile's `beachhead.dev` annotations is damaged, 'Correct it, or let profile-generator write it again']

  Clusters:
    ClusterNotFound: [The cluster is not registered, 'Run `beachhead cluster add`, or correct the name']
    ProfileNotFound:
      [A ClusterSummary's profile is missing, 'Restore it, or annotate the summary with `beachhead.dev/abandon=true`']
    ClusterUnavailable: [The cluster's own status says that it cannot be used, Run `beachhead why`]
    ClusterAbandoned: [The cluster has `beachhead.dev/abandon`, Remove the annotation to take it back]
    KubeconfigNotFound: [The cluster's kubeconfig Secret does not exist, Create it]
    InvalidKubeconfig:
      ['The kubeconfig is malformed, runs a program or reads a file', Write one with inline certificates or a token]
    ClusterUnreachable:
      [
        "The cluster does not answer, or its agent's Lease has lapsed or it cannot use its own API server",
        "Check the network, or the agent's Pod",
      ]
    ClusterUnauthorized: [The cluster refuses the kubeconfig, Write a valid one to its Secret]
    ClusterError:
      [
        The API server has failed four times in a row for reasons of its own,
        Check it and the way to it. The same revision goes on,
      ]
    SameCluster: [The cluster is registered twice, 'Nothing, or remove one registration']
    WrongCluster:
      [
        The kubeconfig or agent leads to the cluster of another registration,
        'Correct it, or set the annotation that the message gives',
      ]
    ShardUnserved: [The cluster's shard has no deployer, 'Run one with that `--shard`, or change the label']
    InvalidImageMirrors: ['`beachhead.dev/image-mirrors` cannot be read', Correct its JSON]
    InvalidWindow: [The maintenance window cannot be read, Correct it. No change is made until then]

  What a release is made from:
    InvalidName:
      [Helm cannot use the release's name or namespace, 'Use lower-case letters, digits and `-`: up to 53 for the name']
    InvalidOptions: [An option is malformed, Correct it]
    InvalidValues: ["The values do not parse, or break the chart's schema", Correct the path that the message names]
    ValuesSourceNotFound: [A source in `valuesFrom` does not exist, 'Create it, or set `optional: true`']
    ValuesSourceUnavailable: [The hub did not hand over that source, Nothing. It is retried]
    InvalidValuesSource:
      [
        'That source is not marked, is out of reach or lacks the key, or `targetPath` is malformed',
        Correct the source or the entry,
      ]
    InvalidTemplate:
      ['A Go template does not parse, reads a missing key, or passes a limit', Correct the line that the message names]
    TemplateFailed: [A Go template ran out of time, Look for a long loop]
    TemplateObjectUnavailable: [An object that a template reads is missing, 'Create it, or test for it with `if`']
    TemplateObjectForbidden: [The deployer may not read that object's kind, '[Grant it](values.md#objects-of-the-hub)']
    TemplateKindNotServed: [The hub does not serve that kind, Install its CRD]
    ChartForbidden: [A profile pins a HelmChart that is missing or not shared with it, Use one of its own namespace]
    ChartUnavailable:
      [The deployer cannot download the chart, 'Check the repository, or that source-fetcher can be reached']
    VerificationFailed:
      [The chart fails the profile's check of its signature or provenance, 'Sign it, or correct the key']
    InvalidVerification:
      [That check cannot apply to this entry, '[Use the other check](signatures.md#checks-that-cannot-apply)']
    EmptySource: [A source of plain objects has none, 'Add some, or remove the entry to remove its objects']
    SourceTooLarge:
      ['A source passes a [limit](limits.md#plain-objects-and-patches)', 'Split it, or leave files out with `ignore`']
    InvalidManifest: ['A manifest does not parse, or an object has no name', Correct the line that the message names]
    InvalidKustomization:
      ['kustomize fails, or the kustomization leaves its source', Correct the file that the message names]
    InvalidPatch: [A patch is malformed or cannot be applied, Correct it]
    InvalidCheck: [A check is malformed, Correct it]
    InvalidDriftExclusion: [A path is no JSON pointer or a target is malformed, Write one such as `/spec/replicas`]
    HelmUnavailable: ['helm cannot be started, or was killed', "Check `--helm`, and the Pod's memory"]
    KustomizeUnavailable: [kustomize cannot be started, 'Put Kustomize 5 in `PATH`, or name it with `--kustomize`']

  Releases:
    RenderFailed: [The chart does not render, Correct the values or the chart]
    RenderTooLarge:
      [
        'The render passes a [limit](limits.md#rendering) on time, memory or size',
        Look for a loop,
        or turn parts of the chart off,
      ]
    KindMissing: [The cluster does not serve a kind that the release has, Install its CRD]
    IncompatibleKubernetes:
      [
        "The cluster's version, without a suffix such as `-eks-7f9249a`, is outside `k8sConstraint`. Nothing is changed or removed",
        'Upgrade the cluster, or choose another template',
      ]
    InstallFailed: ['The cluster refused an object, or a hook failed', Correct what the message names. It is retried]
    UpgradeFailed: [The same in an upgrade, The same]
    CrdUpgradeFailed: [The cluster refused a CRD under `upgradeCRDs`, Correct what the message names]
    RollbackFailed:
      ['The cluster refused a rollback, or its record is gone', 'Correct that on the cluster, or change the release']
    UninstallFailed:
      ['A delete hook fails, or an object has waited for a finalizer past `timeout`', Look at what the message names]
    InstallCleared:
      [A first install failed so often that it was uninstalled before the next try, Correct the cause of the failures]
    Unhealthy: [A workload or a check did not become healthy within `timeout`, Look at the Pod that the message names]
    Degraded: [A deployed release is no longer healthy, The same]
    NotWatched: [No release waits for health, Set `options.wait`]
    TestFailed: [A test hook failed, Run `helm test --logs` on the cluster]
    CheckFailed:
      [A check before a change or around a removal does not pass, 'Correct that on the cluster, or the check']
    RolledBack: ['`atomic` or a rollout undid the change', 'Make another change, or run `beachhead retry`']
    ReleaseBusy: [Someone's helm command has left a revision unfinished, Wait. It is marked failed after `timeout`]
    NameInUse: [An uninstalled release of this name still has its history, 'Set `options.installOptions.replace: true`']
    RecordTooLarge: [Helm's record would be over 1 MiB, Turn parts of the chart off]
    RecordUnavailable:
      [Helm's records cannot be read or written, "Let the kubeconfig's user manage Secrets in that namespace"]
    DamagedRecord: [A Secret with the name of a record holds no release, Delete it]
    Conflict:
      [
        'Another profile, hub or release holds the release or one of its objects',
        'Remove it from one of the two, or change the tier or priority',
      ]
    Overridden: [A higher priority has the release, Nothing]
    DependencyNotFound: ['A prerequisite is missing, or is being deleted', 'Create it, or correct `dependsOn`']
    DependencyCycle: [Prerequisites form the cycle that the message lists, Break it]
    StillNeeded:
      ['A prerequisite is to be removed, but its dependant is not', 'Remove the dependant, or its `dependsOn`']
    Adopted:
      [A release that something else made was taken over. It is a warning for a downgrade, Check the two versions]
    Recreated: ['An object was deleted and made again, under `force`', Nothing]
    SchemaNotFollowed: ['A `$ref` leads out of the chart, so that part of its schema is not checked', Nothing]
    DriftRepaired: [An object was put back, Nothing]
    DriftNotRepaired: [The server refused a repair, Delete the object if the field is immutable]
    DriftContested: [Something keeps changing a field back, 'Stop that, or add the field to `driftExclusions`']
    ForeignFields:
      ['Someone has added fields to an object that has `beachhead.dev/report-foreign-fields`', 'Nothing. They stay']

  Holds:
    DryRun: ['The release would change, but this is a dry run', End the dry run]
    Disabled: ['The service has `disable: true`, so its release stays as it is', Remove that to manage it again]
    AwaitingRollout: [It is not this cluster's turn, Wait]
    AwaitingApproval: [A stage waits for a person, Run `beachhead promote`]
    RolloutHalted: [A cluster has failed, 'Fix it, or pause it']
    RolloutBlocked: [A stage has no cluster that can take the change, 'Give it one, or set `optional: true`']
    RollingBack: [The clusters that had the change are returning, Wait]
    InvalidRollout: [The policy cannot be read, Correct it. Every change is held until then]
    OutsideWindow: [The maintenance window is closed, 'Wait, or run `beachhead retry --now`']
    RemovalHeld: [The removal guard waits for a person, 'Run `beachhead approve` or `keep`, or undo the edit']
    RemovalUncounted:
      [The guard's ConfigMap cannot be written, "Check the deployer's rights, and its namespace's quota"]
    HeldBySite: [The site has the ConfigMap `beachhead-hold`, Its operator deletes that]

  Pull mode, on the hub:
    NoAgentManager: [The cluster has no hub namespace, 'Run `beachhead install agent-manager`, or read its log']
    AgentNotJoined:
      [No agent has held the Lease yet, "Apply what `cluster join` prints. If you have, read the agent's events"]
    OrderNotPublished:
      [
        'The ReleaseOrder CRD is missing, or the hub refuses the deployer',
        'Install the CRD, or look for a quota on the hub namespace',
      ]
    OrderNotTaken: [The agent has not taken the latest order, Read the order's `status.failure`]
    OrderTooLarge: ['The order passes its [limit](pull-mode.md#limits)', Give the cluster fewer releases]
    ParcelTooLarge: [A chart or its values cannot be sent to an agent, Make it smaller]
    ParcelMissing: [One of the order's Secrets is gone, Check that profile-deployer runs]
    ParcelDamaged: [A parcel does not match its digest, 'Delete its Secrets, which are written again']
    ParcelUnreadable: ['The download failed, or the hub refused it', 'Check the link, and that agent-manager runs']
    UnknownOrderFormat: [The hub writes a format that this agent does not know, Upgrade the agent]
    InvalidOrder: [Someone else has edited the order, Leave its spec to profile-deployer]
    CRDMissing: [agent-manager lacks a CRD that it needs, Apply it from `crds/`]
    NamespaceTaken: [Someone else's namespace has the name of the cluster's, Delete that namespace]
    NamespaceTerminating: [The cluster's hub namespace is still being deleted, Wait]
    AccessNotGranted:
      [The hub refused an object that the agent needs, "Check agent-manager's roles, admission policies and quotas"]
    NotSigned: [An approved request was never signed, Check that the hub signs client certificates]
    RequestsSuspended:
      [The cluster has 20 requests that got no certificate, Correct the cause. They are deleted after five minutes]
    InvalidCertificate: ['`beachhead-hub-trust` holds something else than certificates, or over 32 KiB', Correct it]

  Pull mode, at the site:
    HubUnreachable: [The hub does not answer, Check the network]
    HubFailed: [The hub answers with an error, Check the hub]
    ProxyRefused: [The proxy turns the agent away, Check `proxy` in the agent's values]
    ProxyLoginMissing: [The proxy's Secret is missing, Create it]
    HubNotTrusted: [The hub's certificate is from an unknown CA, Join again]
    HubNameMismatch:
      [That certificate lacks the name that was dialled, Join again with `--hub-server` or `--hub-server-name`]
    HubCertificateOutOfDate: ['It is expired, or not yet valid', Check the site's clock]
    BootstrapMissing: [The agent's bootstrap Secret is absent, Join again]
    BootstrapInvalid: [That Secret was edited, Join again]
    CredentialsDamaged: [The Secret `beachhead-agent-hub` was edited, Join again]
    BootstrapTokenExpired: [The manifest is over an hour old, Join again]
    BootstrapTokenRejected: ['The manifest has been used, or is of a removed cluster', Join again]
    RequestNotApproved: [The certificate request has waited 30 seconds, Check agent-manager]
    RequestNotSigned: ['It is approved, but not signed', Check the hub's signer]
    RequestDenied:
      ['It [failed a check](#certificate-requests)', Put that right. The agent files again once the request is gone]
    CertificateUnusable: [The hub issued a certificate that cannot be used, The same]
    CertificateExpired: [The site was cut off for too long, Join again]
    CertificateRejected:
      [The hub answers the certificate with 401, 'Join again, unless the bootstrap token still works']
    AccessRevoked: ['The cluster was removed, is back in push mode or has a new UID', 'Join again, or delete the agent']

  Certificate requests:
    WrongSigner:
      [
        'The signer is not `kubernetes.io/kube-apiserver-client`. The manager cannot deny for another, so it deletes the request',
        Find out who filed it,
      ]
    UnknownCluster: [The cluster or its hub namespace does not exist, Join again]
    WrongRequester: [The requester is neither that cluster's `bootstrap` account nor its agent, Find out who filed it]
    TokenSpent:
      [
        The token is of an earlier `bootstrap` account. An API server accepts an ended token for ten more seconds,
        Join again,
      ]
    WrongUsages: [The usages are not exactly `digital signature` and `client auth`, Find out who filed it]
    LifetimeTooLong:
      [
        '`expirationSeconds` is missing, or over `--max-certificate-lifetime`',
        Lower the agent's `--certificate-lifetime`,
      ]
    Unreadable: [It is not one PEM request, Find out who filed it]
    BadSignature: [It is not signed by its own key, The same]
    WeakKey: ['The key is neither ECDSA on P-256 or larger, nor RSA of at least 2048 bits', The same]
    WrongSubject: ['The subject is not exactly `CN=beachhead:agent:UID, O=beachhead:cluster:UID`', The same]
    ExtraNames: ['It has alternative names, extensions or attributes', The same]
    TooManyPending: [Three of the requester's approved requests wait for the signer, Check the hub's signer]

  Agents that the hub installs:
    Installing: [The first attempt is under way, Wait]
    Installed: [The objects are applied, Nothing. Its Lease shows whether the agent runs]
    InvalidAgentValues: ['`beachhead.dev/agent-values` is malformed', Correct the field that the message names]
    InstallRefused: [The cluster forbids one of the objects, Give its kubeconfig the right]
    AgentInUse:
      [
        'The agent in that namespace serves another hub, or another SveltosCluster',
        'Choose another `namespace`, or remove that registration',
      ]
    AgentElsewhere:
      [The cluster's agent runs in another namespace than its values name, Put that `namespace` in the values]
    NotSelected: [The cluster no longer matches `--install-selector`, Nothing. Its agent stays as it is]
    LeftAlone: ['The cluster is paused, or has no kubeconfig', Upgrade its agent with `beachhead cluster join`]

  Status sync:
    InvalidPath: [A `jsonPath` cannot be read, Correct it at the character that the message names]
    TooManyFields: [There are more than 16 `fields`, Split the StatusSync]
    SecretsRefused: [Secrets cannot be synced, Name another kind]
    NotNamespaced: [The kind has no namespaces, Remove `resource.namespace`]
    KindNotServed: [A cluster lacks the kind or that version, 'Install its CRD, or correct `resource`']
    NotHandedOut: [The hub refused a StatusReport, Check agent-manager's roles and the quotas]
    NoClusters: [No cluster of the namespace is selected, Check `clusterSelector`]

  chart-operator:
    InvalidChartSource: ['`spec.chart` is malformed', Correct it]
    FetchFailed: [The chart cannot be downloaded, "Check the address, the login and the server's certificate"]
    SecretNotFound: [The Secret of `secretRef` or `certSecretRef` does not exist, Create it]
    InvalidSecret: [It lacks the keys that are needed, Add those that the message names]
    SecretForbidden: [The author may not read that Secret, Grant that]
    LookupForbidden:
      [The chart looks up what its author may not read, 'Grant that, or set values so that it does not look']
    InvalidObject: [The chart renders something that is no valid object, Correct the chart or the values]
    NotAdmitted: [The webhook has not checked this HelmChart, Give the annotation `beachhead.dev/render` a new value]
    ObjectOwned: [An object exists and is not this HelmChart's, 'Delete it, or rename it in the values']
    ApplyFailed: [The cluster refused an object, Correct what the message names]
    PruneFailed: [The cluster refused a deletion, The same]
    SigningKeyInvalid: [The Secret `chart-operator-signing-key` is damaged, Restore it from a backup]
    StoreBusy: [A Secret is in the way of a render, 'Delete it, and its finalizers']

  Plans:
    Undetermined: [The outcome depends on something that a plan cannot fetch, Read the message]
    ChartNotBuilt: [Only source-fetcher can build the chart, Apply it and its source first]
    PullMode: [The release cannot be planned without reading its pull-mode cluster, Try the change on a canary]
    ClusterUnreadable: [The cluster cannot be read from this machine, Plan from where the hub runs]

# These report that all is well.
successes:
  [
    AgentVerified,
    CertificateApproved,
    CertificateRenewed,
    ChartPackageSucceeded,
    ChartPullSucceeded,
    Deployed,
    Generated,
    Healthy,
    HubReached,
    Joined,
    MovedToPull,
    NewArtifact,
    Provisioned,
    Pruned,
    Reachable,
    Succeeded,
    TrustUpdated,
  ]

# These are in a field called `reason` too, but of something else than a status or an event.
others:
  # Holds that the deployer and a driver tell each other.
  - [Dependency, Ordered, Rival, Site, Successor, Unconfirmed]
  # What `import` and `bundle` leave out, which docs/reference/cli.md and bundles.md explain.
  - [AlreadyManaged, ChartDiffers, Drifted, NotBundled, NotDeployed, WouldChange]
  # An API server's replies, and the outcome in a log line.
  - [BadRequest, Done, Forbidden, NotFound]
