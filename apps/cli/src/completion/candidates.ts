import { kindWordsFor, NAMEABLE_KINDS, parseKindName, wordsFor, type Verb } from '@beachhead/fleet';
import type { Argument, Command, Option } from 'commander';
import { homedir } from 'node:os';
import type { HubOptions } from '../hub-options.ts';
import { INSTALLABLE } from '../install/app-manifests.ts';

export interface Completion {
  word: string;
  description?: string;
}

/** What the hub is asked for. */
export type Question =
  | { about: 'clusters' | 'namespaces' | 'labels' }
  | { about: 'services'; cluster?: string }
  | { about: 'objects'; word: string };

export type AskHub = (question: Question, options: HubOptions) => Promise<string[]>;

/** The parser's state after the words before the cursor. */
interface Position {
  command: Command;
  operands: string[];
  /** The values of the flags so far, by their attribute names. */
  given: Record<string, string | true>;
  /** The flag that the next word is a value of. */
  open?: Option;
  /** After `--`. */
  literal?: boolean;
}

/** Only words that a shell reads literally are offered, since a profile's author can give a release any name. */
const INERT_WORD = /^[\w@%+=:,./-]+$/;
const FILES = /^(file|path|bundle|dir|directory)$/;

/** What the argument `name` means in each command. In other commands it is a new name, and is not completed. */
const NAMES: Record<string, 'cluster' | 'subject'> = {
  status: 'subject',
  wait: 'subject',
  plan: 'subject',
  why: 'cluster',
  remove: 'cluster',
};
const FLAGS: Record<string, string> = { '--namespace': 'namespace', '--selector': 'selector', '--cluster': 'cluster' };

const PART = /'([^']*)'?|"([^"]*)"?|\\(.)|([^'"\\]+)/gs;

/**
 * The completions for the last word, derived from the command tree alone. A new command gets completion through the
 * names of its placeholders: `cluster`, `service`, `object` and `file`.
 */
export async function completionsFor(
  program: Command,
  words: readonly string[],
  ask: AskHub,
): Promise<Completion[] | 'files'> {
  const current = words.at(-1) ?? '';
  const position = words.slice(0, -1).reduce(advance, { command: program, operands: [], given: {} });
  const all = await offersAt(position, current, ask);
  if (all === 'files') return all;
  const fitting = all.filter(({ word }) => word.startsWith(current) && INERT_WORD.test(word));
  return [...new Map(fitting.map((candidate) => [candidate.word, candidate])).values()];
}

function advance(position: Position, word: string): Position {
  const { command, operands, given, open, literal } = position;
  const isFlag = !literal && /^-./.test(word);
  if (open && !(isFlag && open.attributeName() in given)) {
    return { ...position, given: { ...given, [open.attributeName()]: word }, open: open.variadic ? open : undefined };
  }
  if (isFlag && word === '--') return { ...position, open: undefined, literal: true };
  if (isFlag) {
    const { option, value } = flagIn(command, word);
    if (!option || (takesValue(option) && value === undefined)) return { ...position, open: option };
    return { ...position, open: undefined, given: { ...given, [option.attributeName()]: value ?? true } };
  }
  const next = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
  return next && operands.length === 0
    ? { ...position, command: next }
    : { ...position, operands: [...operands, word] };
}

/** Reads `--namespace`, `--namespace=team`, `-n` and `-nteam`. */
function flagIn(command: Command, word: string): { option?: Option; value?: string } {
  const [, name, value] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? /^(-[^-])(.+)?$/s.exec(word) ?? [];
  const option = command.options.find(({ long, short }) => name !== undefined && [long, short].includes(name));
  return { option, value: option && takesValue(option) ? value : undefined };
}

function takesValue({ required, optional }: Option): boolean {
  return required || optional;
}

async function offersAt(position: Position, current: string, ask: AskHub): Promise<Completion[] | 'files'> {
  const { command, operands, given, open, literal } = position;
  const help = command.createHelp();
  const valuesOf = (input: Option | Argument, typed: string): Promise<Completion[] | 'files'> =>
    valuesFor(input, typed, position, ask);
  const isFlag = !literal && current.startsWith('-');
  if (open && !(isFlag && open.attributeName() in given)) return valuesOf(open, current);
  if (isFlag) {
    const { option, value } = flagIn(command, current);
    if (option && value !== undefined) {
      const values = await valuesOf(option, value);
      const flag = current.slice(0, current.length - value.length);
      return values === 'files' ? values : values.map(({ word }) => ({ word: flag + word }));
    }
    return help
      .visibleOptions(command)
      .flatMap(({ long, short, description }) => ({ word: long ?? short ?? '', description }));
  }
  const parent = operands[0] === 'help' && operands.length === 1;
  if (command.commands.length > 0 && (operands.length === 0 || parent)) {
    return help.visibleCommands(command).map((one) => ({ word: one.name(), description: one.description() }));
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  const values = argument ? await valuesOf(argument, current) : [];
  return values === 'files' ? values : values.filter(({ word }) => !argument?.variadic || !operands.includes(word));
}

async function valuesFor(
  input: Option | Argument,
  typed: string,
  { command, operands, given }: Position,
  ask: AskHub,
): Promise<Completion[] | 'files'> {
  const meaning = meaningOf(input, command);
  if (!input.argChoices && FILES.test(meaning)) return 'files';
  const options = given as HubOptions;
  const objects = async (kinds: string[]): Promise<string[]> => {
    const [word = ''] = typed.split('/');
    if (!typed.includes('/')) return kinds.map((kind) => `${kind}/`);
    const names = parseKindName(`${word}/any`) ? await ask({ about: 'objects', word }, options) : [];
    return names.map((name) => `${word}/${name}`);
  };
  const clusters = async (): Promise<string[]> => {
    const [namespace] = typed.split('/');
    if (!typed.includes('/')) return ask({ about: 'clusters' }, options);
    const names = await ask({ about: 'clusters' }, { ...options, namespace, allNamespaces: false });
    return names.map((name) => `${namespace}/${name}`);
  };
  const sources: Record<string, () => Promise<string[]>> = {
    app: () => Promise.resolve([...INSTALLABLE]),
    cluster: clusters,
    service: () => ask({ about: 'services', cluster: 'flags' in input ? undefined : operands[0] }, options),
    object: () => objects(kindWordsFor(command.name() as Verb).split(', ')),
    subject: async () => (await Promise.all([clusters(), objects(wordsFor(NAMEABLE_KINDS))])).flat(),
    namespace: () => ask({ about: 'namespaces' }, options),
    selector: async () => (await ask({ about: 'labels' }, options)).map((term) => typed.replace(/[^,]*$/, '') + term),
  };
  const words = input.argChoices ?? (await sources[meaning]?.()) ?? [];
  return words.map((word) => ({ word }));
}

function meaningOf(input: Option | Argument, command: Command): string {
  if ('flags' in input) return FLAGS[input.long ?? ''] ?? /[<[](\w+)/.exec(input.flags)?.[1] ?? '';
  return input.name() === 'name' ? (NAMES[command.name()] ?? '') : input.name();
}

/** Splits and unquotes the NUL-terminated words that a completion script sends. It executes nothing. */
export function typedWords(input: string, env: NodeJS.ProcessEnv = process.env): string[] {
  // Expands $VAR and ${VAR}, since the path in --kubeconfig often begins with a variable.
  const expanded = (text: string): string =>
    text.replace(
      /\$(?:(\w+)|\{(\w+)\})/g,
      (whole, bare?: string, braced?: string) => env[bare ?? braced ?? ''] ?? whole,
    );
  return input
    .split('\0')
    .slice(0, -1)
    .map((word) =>
      word
        .replace(
          PART,
          (_, single?: string, double?: string, escaped?: string, bare?: string) =>
            single ?? escaped ?? expanded(double ?? bare ?? ''),
        )
        .replace(/^~(?=\/)/, () => homedir()),
    );
}
