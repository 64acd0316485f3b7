export { hostnameOf, portOf } from './proxy-choice.ts';
export { createAgent, dialTls, type Route } from './agent.ts';
export { dialPatiently } from './tunnel.ts';
export { environmentProxy, parseProxy, type ProxyChoice } from './proxy-choice.ts';
export { ProxyError } from './proxy-choice.ts';
export { isTrustFault, networkFaultOf } from './network-fault.ts';
export { trustIn, trustInClientsOf, usualRoots } from './trust.ts';
