import { Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../api/failure.ts';
import { parseDuration } from '../values/duration.ts';

/** A command-line flag. Its name is its key in `flags`, in kebab case: `storagePath` is `--storage-path`. */
export interface Flag<T> {
  readonly help: string;
  /** What the value is called in `--help`. A switch has none. */
  readonly placeholder?: string;
  /** The default, as a user would type it. */
  readonly preset?: string;
  parse(text: string | undefined): T;
}

export type Flags = Record<string, Flag<unknown>>;
export type FlagValues<F extends Flags> = { readonly [Name in keyof F]: ReturnType<F[Name]['parse']> };

export function textFlag(help: string, preset: string, placeholder = 'text'): Flag<string> {
  return { help, preset, placeholder, parse: (text = preset) => text };
}

export function optionalFlag(help: string, placeholder = 'text'): Flag<string | undefined> {
  return { help, placeholder, parse: (text) => text || undefined };
}

/** On as `--name` or `--name=true`; off as `--name=false`. */
export function switchFlag(help: string, preset = false): Flag<boolean> {
  const choice = choiceFlag(help, ['true', 'false'], preset ? 'true' : 'false');
  return { help, preset: choice.preset, parse: (text) => choice.parse(text) === 'true' };
}

export function choiceFlag<T extends string>(help: string, choices: readonly T[], preset: NoInfer<T>): Flag<T> {
  const parse = (text: string = preset): T =>
    choices.find((choice) => choice === text) ?? refuse(`Use one of ${choices.join(', ')}.`);
  return { help, preset, placeholder: choices.join('|'), parse };
}

export function countFlag(help: string, preset: number, least = 1): Flag<number> {
  const parse = (text = String(preset)): number =>
    /^\d+$/.test(text) && Number(text) >= least ? Number(text) : refuse(`Use a whole number, ${least} or more.`);
  return { help, preset: String(preset), placeholder: 'number', parse };
}

/** In milliseconds. */
export function durationFlag(help: string, preset: string, least = '0'): Flag<number> {
  const parse = (text = preset): number => {
    const duration = parseDuration(text) ?? refuse('Use a duration such as 30s or 1h30m.');
    return duration >= (parseDuration(least) ?? 0) ? duration : refuse(`Use ${least} or more.`);
  };
  return { help, preset, placeholder: 'duration', parse };
}

export interface ListenAddress {
  /** Every interface when left out. */
  host?: string;
  port: number;
}

/** `host:port` or `:port`. Undefined for `0`, which turns the listener off. */
export function addressFlag(help: string, preset: string): Flag<ListenAddress | undefined> {
  const parse = (text = preset): ListenAddress | undefined => {
    if (text === '0') return undefined;
    const [, ipv6, name, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
    if (!port || Number(port) > 65535) refuse('Use host:port, or :port for every interface.');
    return { host: ipv6 ?? (name || undefined), port: Number(port) };
  };
  return { help, preset, placeholder: 'host:port', parse };
}

/** Reads `argv`. For `--help`, `--version` and mistakes it prints, and exits. */
export function parseFlags<F extends Flags>(
  about: { name: string; description: string; version: string },
  flags: F,
  argv: string[],
): FlagValues<F> {
  const command = new Command(about.name).description(about.description).version(about.version, '--version');
  for (const [name, flag] of Object.entries(flags)) command.addOption(optionFor(name, flag));
  const given = command.parse(argv, { from: 'user' }).opts<Record<string, string | undefined>>();
  const values = Object.entries(flags).map(([name, flag]) => [name, flag.parse(given[name])]);
  return Object.fromEntries(values) as FlagValues<F>;
}

function optionFor(name: string, flag: Flag<unknown>): Option {
  const spelled = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const value = flag.placeholder ? `<${flag.placeholder}>` : '[true|false]';
  const option = new Option(`--${spelled} ${value}`, flag.help).argParser((text) => {
    try {
      flag.parse(text);
      return text;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
  if (flag.preset) option.default(flag.preset, flag.preset);
  return flag.placeholder ? option : option.preset('true');
}

function refuse(fix: string): never {
  throw new Error(fix);
}
