import { setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';

/**
 * Node tries a name's addresses in turn, and by itself gives up each but the last after 250 ms, which is less than
 * one round trip of a satellite link. This outlasts two lost SYNs, which are sent again after 1 s and 3 s.
 */
export const PATIENT_DIALLING: { autoSelectFamilyAttemptTimeout: number } = { autoSelectFamilyAttemptTimeout: 4000 };

/** For the connections that libraries make without our agents, such as a cloud's login. */
export function dialPatiently(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(PATIENT_DIALLING.autoSelectFamilyAttemptTimeout);
}
