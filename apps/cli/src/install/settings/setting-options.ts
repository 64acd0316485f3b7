import { parseProxy } from '@beachhead/charts';
import { amountOf } from '@beachhead/objects';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { flagsIn, overrideArgs } from './app-args.ts';
import type { Amounts } from './app-pod.ts';
import type { ProxySetting } from './proxy-variables.ts';
import { RESETTABLE, type Resettable, type Settings, type SettingsRequest } from './settings.ts';

export interface SettingOptions {
  replicas?: number;
  requests?: Amounts;
  limits?: Amounts;
  extraArg?: string[];
  imagePullSecret?: string[];
  proxy?: string;
  proxyFromEnv?: boolean;
  proxyFromSecret?: string;
  proxyBypass?: string[];
  reset?: Resettable[];
}

const RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

export function withSettingOptions(command: Command): Command {
  const proxy = new Option('--proxy <url>', 'an HTTP proxy that needs no login');
  const fromEnv = new Option('--proxy-from-env', 'take HTTPS_PROXY, HTTP_PROXY and NO_PROXY from this environment');
  const fromSecret = new Option('--proxy-from-secret <name>', 'a Secret of yours with HTTPS_PROXY and any HTTP_PROXY');
  const reset = new Option('--reset <setting,…>', `go back to the default of ${RESETTABLE.join(', ')}`);
  return command
    .option('--replicas <number>', 'how many Pods each app has', count)
    .option('--requests <name=amount,…>', 'resource requests, such as cpu=200m,memory=256Mi', addAmounts)
    .option('--limits <name=amount,…>', 'resource limits, such as memory=4Gi', addAmounts)
    .option('--extra-arg <flag>', 'a flag for the apps, such as --log-level=debug; repeat it for more', addArgument)
    .option('--image-pull-secret <name,…>', "the Secrets with logins for the images' registry", listOf(secretName))
    .addOption(proxy.conflicts(['proxyFromEnv', 'proxyFromSecret']))
    .addOption(fromEnv.conflicts(['proxyFromSecret', 'export']))
    .addOption(fromSecret.argParser(secretName))
    .option(
      '--proxy-bypass <host,…>',
      "hosts to reach directly, besides the hub's API server and Services",
      listOf(hostPattern),
    )
    .addOption(reset.argParser(listOf(resettable)).conflicts('export'));
}

/** The settings that the flags ask for, except for the Secret of `--proxy-from-env`, which has yet to be written. */
export function settingsRequestOf(options: SettingOptions, environment: NodeJS.ProcessEnv): SettingsRequest {
  const { replicas, requests, limits, extraArg, imagePullSecret, reset = [] } = options;
  const proxy = proxyOf(options);
  const settings: Settings = {
    ...(replicas !== undefined && { replicas }),
    ...((requests ?? limits) && { resources: { requests, limits } }),
    ...(extraArg && { extraArgs: extraArg }),
    ...(imagePullSecret && { imagePullSecrets: imagePullSecret }),
    ...(proxy && { proxy }),
  };
  const inherited = options.proxyFromEnv ? variableOf(environment, 'NO_PROXY')?.match(/[^\s,]+/g) : undefined;
  const bypass = [...new Set([...(inherited ?? []), ...(options.proxyBypass ?? [])])];
  return { settings, reset, proxyBypass: bypass.length > 0 ? bypass : undefined };
}

/** What the Secret of `--proxy-from-env` holds. */
export function proxiesIn(environment: NodeJS.ProcessEnv): Record<string, string> {
  if (!variableOf(environment, 'HTTPS_PROXY')) {
    throw new Error("--proxy-from-env found no HTTPS_PROXY. Export it with the proxy's URL, or use --proxy.");
  }
  const entries = ['HTTPS_PROXY', 'HTTP_PROXY'].flatMap((name) => {
    const address = variableOf(environment, name);
    if (address) parseProxy(address, name);
    return address ? [[name, address] as const] : [];
  });
  return Object.fromEntries(entries);
}

// Not a commander argument parser, since commander's errors repeat the argument, which may hold a password.
function proxyOf({ proxy, proxyFromSecret }: SettingOptions): ProxySetting | undefined {
  if (proxyFromSecret !== undefined) return { secret: proxyFromSecret };
  if (proxy === undefined) return undefined;
  const { protocol, host } = parseProxy(proxy, '--proxy');
  if (!proxy.includes('@')) return { url: `${protocol}//${host}` };
  throw new Error(
    '--proxy has a login, which anyone who may read Pods would see. ' +
      'Export it as HTTPS_PROXY and give --proxy-from-env, or put it in a Secret and give --proxy-from-secret.',
  );
}

function variableOf(environment: NodeJS.ProcessEnv, name: string): string | undefined {
  return environment[name] || environment[name.toLowerCase()];
}

function count(text: string): number {
  return /^\d{1,4}$/.test(text) ? Number(text) : refuse('Write a whole number, such as 2.');
}

function addAmounts(text: string, earlier: Amounts | undefined): Amounts {
  const pairs = text.split(',').map((pair): [string, string] => {
    const [, name = '', amount = ''] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    if (!RESOURCES.includes(name)) refuse(`Write name=amount, with a name from ${RESOURCES.join(', ')}.`);
    return amountOf(amount) > 0 ? [name, amount] : refuse(`Give ${name} an amount over 0, such as 500m or 512Mi.`);
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

function addArgument(text: string, earlier: string[] | undefined): string[] {
  if (!/^--[a-z][a-z0-9-]*(=|$)/.test(text)) refuse('Write each flag as --name or --name=value.');
  if (flagsIn([text]).has('--webhook')) refuse('The webhook needs more than that flag. Use --webhook or --no-webhook.');
  return overrideArgs(earlier, [text]);
}

function listOf<T>(parse: (text: string) => T): (text: string, earlier: T[] | undefined) => T[] {
  return (text, earlier = []) => [...new Set([...earlier, ...text.split(',').map(parse)])];
}

function secretName(text: string): string {
  const valid = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(text);
  return valid
    ? text
    : refuse("Name a Secret in the apps' namespace, in lower-case letters, digits, hyphens and dots.");
}

function hostPattern(text: string): string {
  return /^[\w.*:/[\]-]+$/.test(text)
    ? text
    : refuse('Write hosts, domains or ranges, such as .corp.example,10.0.0.0/8.');
}

function resettable(text: string): Resettable {
  return RESETTABLE.includes(text) ? (text as Resettable) : refuse(`Choose from ${RESETTABLE.join(', ')}.`);
}

function refuse(fix: string): never {
  throw new InvalidArgumentError(fix);
}
