import { messageOf } from '../runtime/failure.ts';
import type { Logger } from './logger.ts';

/** Logs what Node would print as plain text, which a collector of JSON lines cannot read. */
export function logProcessEvents(log: Logger): void {
  process.removeAllListeners('warning');
  process.on('warning', ({ name, message }) => log.warn('Node warns', { warning: name, error: message }));
  // Rejections that nobody handles arrive here too.
  process.on('uncaughtException', (error) => {
    log.error('Crashed', { error: messageOf(error), stack: (error as Error | undefined)?.stack });
    setImmediate(() => process.exit(1));
  });
}
