import winston from 'winston';
import { messageOf } from '../api/failure.ts';

export type LogFields = Record<string, unknown>;

/** Messages are constant; whatever varies goes in the fields. */
export interface Logger {
  debug(message: string, fields?: LogFields): void;
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
  child(fields: LogFields): Logger;
}

export interface LogOptions {
  level: 'debug' | 'info' | 'warn' | 'error';
  format: 'json' | 'text';
  /** Standard error when left out. */
  stream?: NodeJS.WritableStream;
}

export function createLogger({ level, format, stream = process.stderr }: LogOptions): Logger {
  const line = winston.format.printf(({ level, message, fields }) => {
    const ts = new Date().toISOString();
    if (format === 'json') return JSON.stringify({ level, ts, msg: message, ...(fields as LogFields) });
    const given = Object.entries(fields as LogFields).filter(([, value]) => value !== undefined);
    return [ts, level.toUpperCase(), message, ...given.map(([k, v]) => `${k}=${JSON.stringify(v)}`)].join(' ');
  });
  const sink = winston.createLogger({ level, format: line, transports: [new winston.transports.Stream({ stream })] });

  const withFields = (bound: LogFields): Logger => {
    const at = (level: string) => (message: string, fields?: LogFields) => {
      if (sink.isLevelEnabled(level)) sink.log({ level, message, fields: { ...bound, ...fields } });
    };
    const child = (fields: LogFields): Logger => withFields({ ...bound, ...fields });
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error'), child };
  };
  return withFields({});
}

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
