export { offlineTemplateFaultOf } from './inputs/offline-stalls.ts';
export { HELM_FUNCTIONS } from './templates/function-names.ts';
export { renderOffline } from './preview/offline-render.ts';
