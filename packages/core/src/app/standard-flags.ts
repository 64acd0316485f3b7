import { type LabelSelector, parseSelector } from '../api/selector.ts';
import type { LogOptions } from '../logging/logger.ts';
import {
  addressFlag,
  choiceFlag,
  countFlag,
  durationFlag,
  type Flag,
  type ListenAddress,
  optionalFlag,
  switchFlag,
} from './flags.ts';

export type StandardFlags = {
  kubeconfig: Flag<string | undefined>;
  concurrent: Flag<number>;
  watchNamespace: Flag<string | undefined>;
  watchLabelSelector: Flag<LabelSelector>;
  leaderElect: Flag<boolean>;
  leaderElectionId: Flag<string | undefined>;
  leaderElectionNamespace: Flag<string | undefined>;
  leaderElectionLeaseDuration: Flag<number>;
  metricsBindAddress: Flag<ListenAddress | undefined>;
  healthProbeBindAddress: Flag<ListenAddress | undefined>;
  shutdownDelay: Flag<number>;
  logLevel: Flag<LogOptions['level']>;
  logFormat: Flag<LogOptions['format']>;
};

/** The flags that every controller has. */
export function standardFlags(concurrent: number): StandardFlags {
  return {
    kubeconfig: optionalFlag("kubeconfig file; else KUBECONFIG, ~/.kube/config or the Pod's ServiceAccount", 'file'),
    concurrent: countFlag('workers for each controller', concurrent),
    watchNamespace: optionalFlag('see only this namespace, and cluster-scoped objects', 'name'),
    watchLabelSelector: {
      help: 'act only on objects with these labels',
      placeholder: 'selector',
      parse: (text = '') => parseSelector(text),
    },
    leaderElect: switchFlag('act only while holding a Lease, so that replicas can stand by'),
    leaderElectionId: optionalFlag("name of the Lease; else the program's name", 'name'),
    leaderElectionNamespace: optionalFlag('namespace of the Lease; else the one it runs in', 'name'),
    leaderElectionLeaseDuration: durationFlag('how long a silent leader keeps the Lease', '15s'),
    metricsBindAddress: addressFlag('where /metrics is served; 0 for nowhere', ':8080'),
    healthProbeBindAddress: addressFlag('where /healthz and /readyz are served; 0 for nowhere', ':8081'),
    shutdownDelay: {
      help: 'after SIGTERM, how long no request must have come before it stops; else 5s in a Pod, and 0 elsewhere',
      placeholder: 'duration',
      parse: (text = process.env.KUBERNETES_SERVICE_HOST ? '5s' : '0') => durationFlag('', '0').parse(text),
    },
    logLevel: choiceFlag('least severe level that is logged', ['debug', 'info', 'warn', 'error'], 'info'),
    logFormat: choiceFlag('form of a log line', ['json', 'text'], 'json'),
  };
}
