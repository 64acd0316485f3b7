import { durationFlag, nameOfKey, runApp, type Flag, type ObjectName } from '@beachhead/core';
import { clusterAccess } from './access/cluster-access.ts';
import { installControllers } from './installs/install-controller.ts';
import { installFlags } from './installs/install-flags.ts';
import { moveToPull } from './move-to-pull.ts';
import { certificateRequests } from './requests/certificate-requests.ts';
import { syncControllers } from './sync/status-syncs.ts';
import { HubTrust } from './trust/hub-trust.ts';

const DEPLOYER = 'beachhead-profile-deployer';
const ACCOUNT = /^([a-z0-9]([a-z0-9-]*[a-z0-9])?\/)?[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;

export const accessFlags: {
  deployerServiceAccount: Flag<ObjectName>;
  maxCertificateLifetime: Flag<number>;
  requestRetention: Flag<number>;
} = {
  deployerServiceAccount: {
    help: 'who may publish orders; in the namespace it runs in, unless one is given',
    placeholder: '[namespace/]name',
    preset: DEPLOYER,
    parse(text = DEPLOYER) {
      if (!ACCOUNT.test(text)) throw new Error('Use the name of a ServiceAccount, or namespace/name.');
      return nameOfKey(text);
    },
  },
  maxCertificateLifetime: durationFlag('longest lifetime that an agent may ask for its certificate', '8760h', '600s'),
  requestRetention: durationFlag('how long a certificate request stays once it is decided', '5m', '2s'),
};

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
