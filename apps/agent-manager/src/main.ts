import { runApp } from '@beachhead/core';
import { accessFlags } from './access/access-flags.ts';
import { clusterAccess } from './access/cluster-access.ts';
import { installControllers } from './installs/install-controller.ts';
import { installFlags } from './installs/install-flags.ts';
import { moveToPull } from './move-to-pull.ts';
import { certificateRequests } from './requests/certificate-requests.ts';
import { syncControllers } from './sync/status-syncs.ts';
import { HubTrust } from './trust/hub-trust.ts';

runApp({
  name: 'agent-manager',
  description: 'Lets clusters in pull mode join the hub.',
  flags: { ...accessFlags, ...installFlags },
  async start(context) {
    const { flags, namespace } = context;
    if (flags.watchNamespace) {
      throw new Error('--watch-namespace would hide the namespaces that this app makes. Use --watch-label-selector.');
    }
    const trust = await HubTrust.open(namespace, flags.kubeconfig);
    return {
      controllers: [
        clusterAccess({ deployer: { namespace, ...flags.deployerServiceAccount }, trust }),
        moveToPull,
        certificateRequests({ longestLifetime: flags.maxCertificateLifetime, retention: flags.requestRetention }),
        ...syncControllers,
        ...(await installControllers(context)),
      ],
    };
  },
});
