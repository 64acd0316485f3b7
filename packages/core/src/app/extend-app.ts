import type { Kind } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import type { Controller, ObjectController } from '../runtime/controller.ts';
import type { Flags } from './flags.ts';
import type { App } from './run-app.ts';

/** The same app, with its controller of one kind replaced by what `extend` makes of it. */
export function extendController<F extends Flags, T extends KubeObject>(
  app: App<F>,
  kind: Kind<T>,
  extend: (stock: ObjectController<T>) => ObjectController<T>,
): App<F> {
  const isForKind = (controller: Controller): controller is ObjectController<T> & Controller =>
    'for' in controller && controller.for === kind;
  return {
    ...app,
    async start(context) {
      const running = await app.start(context);
      if (!running.controllers.some(isForKind)) {
        throw new Error(
          `${app.name} runs no controller for ${kind.kind} of ${kind.apiVersion}. Extend the app that does.`,
        );
      }
      return { ...running, controllers: running.controllers.map((one) => (isForKind(one) ? extend(one) : one)) };
    },
  };
}
