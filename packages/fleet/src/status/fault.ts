import { holdFor, notActedOn } from './placement.ts';

export type LinkName =
  | 'declaration'
  | 'template'
  | 'chart'
  | 'repository'
  | 'profile'
  | 'cluster'
  | 'summary'
  | 'order'
  | 'agent'
  | 'release'
  | ChartStage;

/** The stages through which chart-operator takes a HelmChart. */
export type ChartStage = 'fetch' | 'render' | 'admission' | 'apply' | 'health';

/** One link on the way from a declaration to its release, before its state is known. */
export interface Stop {
  link: LinkName;
  /** Such as `HelmChart default/ingress`. */
  object: string;
  detail?: string;
  read: boolean;
}

/** The link at which a service is broken or waiting. */
export interface Fault {
  link: LinkName;
  state: 'broken' | 'waiting';
  reason: string;
  /** The cause and the fix. */
  message: string;
}

export function faultAt(
  link: LinkName,
  { reason = 'Failed', message = 'no cause was given' }: { reason?: string; message?: string },
): Fault {
  return { link, state: reason === 'Progressing' || holdFor(reason) ? 'waiting' : 'broken', reason, message };
}

/** From the hub's objects, a controller that is not running looks the same as one that is about to act. */
export function notObservedFault(link: LinkName, controller: string, title: string): Fault {
  return { link, state: 'waiting', reason: 'NotObserved', message: notActedOn(controller, title) };
}
