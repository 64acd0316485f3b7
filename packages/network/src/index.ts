export { hostnameOf, portOf } from './address.ts';
export { createAgent, dialTls, type Route } from './agent.ts';
export { dialPatiently } from './dialling.ts';
export { environmentProxy, parseProxy, type ProxyChoice } from './proxy-choice.ts';
export { ProxyError } from './proxy-error.ts';
export { isTrustFault, networkFaultOf } from './network-fault.ts';
export { trustIn, trustInClientsOf, usualRoots } from './trust.ts';
