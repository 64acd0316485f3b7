import * as network from '@beachhead/network';
import { proxyFault } from './network-fault.ts';

/** Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY as helm does. A bad address is a `ChartError`. */
export function environmentProxy(url: URL, environment?: NodeJS.ProcessEnv): URL | undefined {
  return withChartError(() => network.environmentProxy(url, environment));
}

/** `setting` says where the address was given. A bad one is a `ChartError`, which does not repeat it. */
export function parseProxy(address: string, setting: string): URL {
  return withChartError(() => network.parseProxy(address, setting));
}

function withChartError<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof network.ProxyError ? proxyFault(error) : error;
  }
}
