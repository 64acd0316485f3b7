import { durationFlag, nameOfKey, type Flag, type ObjectName } from '@beachhead/core';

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
