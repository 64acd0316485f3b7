import { formatIdentity, type Bootstrap, type ClusterIdentity } from '@beachhead/agents';
import { hashOf } from '@beachhead/core';
import type { HubCredentials, HubRoute } from '../credentials/credentials.ts';
import type { HubLogin } from '../dialer.ts';

/** One way to ask the hub for a certificate. */
export interface CsrAttempt {
  route: HubRoute;
  cluster: ClusterIdentity;
  login: HubLogin;
  origin: string;
}

interface RotationInputs {
  held: HubCredentials | undefined;
  bootstrap: Bootstrap | undefined;
  /** The hub answers the held certificate with 401. Its word counts, as the site's clock may be wrong. */
  rejected: boolean;
  due: boolean;
}

/** What to try, in order, until one is heard. Empty when the held certificate will do, or nothing can be done. */
export function csrAttemptsFor({ held, bootstrap, rejected, due }: RotationInputs): CsrAttempt[] {
  const usable = rejected ? undefined : held;
  const renewal = usable && due ? [{ ...termsOf(usable), login: pairOf(usable) }] : [];
  if (!bootstrap) return renewal;

  const { hub, cluster, token } = bootstrap;
  const origin = hashOf({ hub, cluster, token });
  // The held route has the CAs that were handed out since.
  if (held?.origin === origin) return rejected ? [{ ...termsOf(held), login: { token } }] : renewal;

  const terms = { route: { ...hub, publicRoots: !hub.ca }, cluster, origin };
  const moved = usable && formatIdentity(usable.cluster) === formatIdentity(cluster);
  return [
    { ...terms, login: { token } },
    // The same cluster at a new address, or under a new CA, need not be there before the token expires.
    ...(moved ? [{ ...terms, login: pairOf(usable) }] : []),
    // A bootstrap that leads nowhere must not cost the access that there is.
    ...renewal,
  ];
}

const termsOf = ({ route, cluster, origin }: HubCredentials): Omit<CsrAttempt, 'login'> => ({ route, cluster, origin });
const pairOf = ({ cert, key }: HubCredentials): HubLogin => ({ cert, key });
