export { mayDo } from './subject-access-review.ts';
export { inputOf, RENDER_ANNOTATION, type Render, type ResourceAccess, type UserInfo, type Viewer } from './render.ts';
export { Renderer, type RenderOptions } from './renderer.ts';
export { RenderStore } from './store/render-store.ts';
export type { Signer } from './store/signing-key.ts';
