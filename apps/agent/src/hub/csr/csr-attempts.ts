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
  /** The hub answers the current certificate with 401. This overrides its dates, as the site's clock may be wrong. */
  rejected: boolean;
  due: boolean;
}

/** Attempts to try in order, until the hub accepts one. Empty if the current certificate will do, or none can help. */
export function csrAttemptsFor({ held, bootstrap, rejected, due }: RotationInputs): CsrAttempt[] {
  const usable = rejected ? undefined : held;
  const renewal = usable && due ? [{ ...termsOf(usable), login: pairOf(usable) }] : [];
  if (!bootstrap) return renewal;

  const { hub, cluster, token } = bootstrap;
  const origin = hashOf({ hub, cluster, token });
  // The bootstrap is unchanged. Use the stored route, which also has the CAs that the hub has published since.
  if (held?.origin === origin) return rejected ? [{ ...termsOf(held), login: { token } }] : renewal;

  const terms = { route: { ...hub, publicRoots: !hub.ca }, cluster, origin };
  const moved = usable && formatIdentity(usable.cluster) === formatIdentity(cluster);
  return [
    { ...terms, login: { token } },
    // If only the hub's address or CA changed, the certificate is tried too, as the token may expire before the move.
    ...(moved ? [{ ...terms, login: pairOf(usable) }] : []),
    // Renewal stays as the fallback, so that a bootstrap that does not work never costs the current access.
    ...renewal,
  ];
}

const termsOf = ({ route, cluster, origin }: HubCredentials): Omit<CsrAttempt, 'login'> => ({ route, cluster, origin });
const pairOf = ({ cert, key }: HubCredentials): HubLogin => ({ cert, key });
