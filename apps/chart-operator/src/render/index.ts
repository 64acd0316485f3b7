export { mayDo } from './chart-access.ts';
export { type Access, inputOf, type Render, RENDER_ANNOTATION, type Requester, type Viewer } from './render.ts';
export { Renderer, type RenderRequest } from './renderer.ts';
export { RenderStore } from './store/render-store.ts';
export type { Signer } from './store/signing-key.ts';
