import { defaultLimits } from '@beachhead/charts';
import { keyOf, publishedSettingsOn, type KubeClient, type PublishedSettings } from '@beachhead/core';
import { K0RDENT_SYSTEM_NAMESPACE } from '@beachhead/profiles';

/** The flags of the hub's controllers that decide what they do with an object. */
export interface ControllerSettings {
  systemNamespace: string;
  k0rdentNamespace: string;
  defaultRepository: string;
  helmChartProxies: boolean;
  removalGuard: boolean;
  maxRemovals: number;
  /** Milliseconds. */
  removalWindow: number;
  /** Where profile-deployer counts removals. */
  deployerNamespace: string;
  /** Whether profile-deployer has a --sigstore-trusted-root. */
  ownTrustedRoot: boolean;
  helmIndexMaxSize: number;
  helmChartMaxSize: number;
  helmChartMaxUnpackedSize: number;
  helmChartMaxNesting: number;
}

/** The settings that a user may override with flags. */
export type SettingOverrides = Partial<
  Pick<ControllerSettings, 'systemNamespace' | 'k0rdentNamespace' | 'defaultRepository'>
>;

export interface FoundSettings {
  settings: ControllerSettings;
  /** Each way in which the settings may differ from what the controllers run with. */
  warnings: string[];
}

export const DEFAULT_SETTINGS: Readonly<ControllerSettings> = {
  systemNamespace: 'beachhead-system',
  k0rdentNamespace: K0RDENT_SYSTEM_NAMESPACE,
  defaultRepository: 'hmc-templates',
  helmChartProxies: true,
  removalGuard: true,
  maxRemovals: 10,
  removalWindow: 600_000,
  deployerNamespace: 'beachhead-system',
  ownTrustedRoot: false,
  helmIndexMaxSize: defaultLimits.index,
  helmChartMaxSize: defaultLimits.archive,
  helmChartMaxUnpackedSize: defaultLimits.unpacked,
  helmChartMaxNesting: defaultLimits.nesting,
};

/** By app, the settings that a warning lists as assumed if that app has published none. */
const NEEDED: Record<string, (keyof ControllerSettings)[]> = {
  'template-resolver': ['systemNamespace', 'defaultRepository'],
  'profile-generator': ['systemNamespace'],
  'profile-deployer': ['maxRemovals'],
};

const FLAGS: Partial<Record<keyof ControllerSettings, string>> = {
  deployerNamespace: 'the namespace',
  ownTrustedRoot: '--sigstore-trusted-root',
};

/**
 * The settings that the controllers have published on the hub. `overrides` win over them, and defaults fill the gaps.
 */
export async function controllerSettingsOf(
  client: KubeClient,
  overrides: SettingOverrides = {},
  signal?: AbortSignal,
): Promise<FoundSettings> {
  const home = overrides.systemNamespace ?? DEFAULT_SETTINGS.systemNamespace;
  return settingsFrom(await publishedSettingsOn(client, [home, DEFAULT_SETTINGS.systemNamespace], signal), overrides);
}

export function settingsFrom(published: readonly PublishedSettings[], overrides: SettingOverrides): FoundSettings {
  const { systemNamespace, k0rdentNamespace, defaultRepository } = overrides;
  const given: Partial<ControllerSettings> = { systemNamespace, k0rdentNamespace, defaultRepository };
  // A tenant can write a Lease in its own namespace, so Leases in the system namespace take precedence.
  const homes = [systemNamespace, DEFAULT_SETTINGS.systemNamespace];
  const rankOf = (one: PublishedSettings): number =>
    Number(!homes.includes(one.lease.namespace)) * 2 + Number(isConfined(one));
  const ranked = published.toSorted((a, b) => rankOf(a) - rankOf(b));

  const settings = { ...DEFAULT_SETTINGS };
  const warnings: string[] = [];
  for (const name of Object.keys(settings) as (keyof ControllerSettings)[]) {
    const sources = ranked.filter((one) => typeof one.settings[name] === typeof DEFAULT_SETTINGS[name]);
    const value = given[name] ?? sources[0]?.settings[name] ?? DEFAULT_SETTINGS[name];
    Object.assign(settings, { [name]: value });
    const other = sources.find((one) => one.settings[name] !== value);
    if (!other) continue;
    const fact = `${other.app} runs with ${wordsFor(name, other.settings[name])}`;
    warnings.push(
      given[name] === undefined
        ? `${fact}, but this goes by ${wordsFor(name, value)} of ${sources[0]?.app}. Give them the same, or delete Lease ${keyOf(other.lease)} if that process is gone.`
        : `${fact}, but this goes by your ${wordsFor(name, value)}. Leave the flag out to see what the hub would do.`,
    );
  }
  return { settings, warnings: [...warnings, ...gapsIn(ranked, settings, given)] };
}

function gapsIn(
  published: readonly PublishedSettings[],
  settings: ControllerSettings,
  given: Partial<ControllerSettings>,
): string[] {
  return Object.entries(NEEDED).flatMap(([app, names]) => {
    const own = published.filter((one) => one.app === app);
    if (own.length > 0) {
      const flag = own[0]?.settings.watchNamespace ? '--watch-namespace' : '--watch-label-selector';
      return own.every(isConfined) ? `${app} runs with ${flag}, so it may leave out objects that count here.` : [];
    }
    const isKnown = (name: keyof ControllerSettings): boolean =>
      given[name] !== undefined || published.some((one) => name in one.settings);
    const assumed = names.filter((name) => !isKnown(name)).map((name) => wordsFor(name, settings[name]));
    if (assumed.length === 0) return [];
    const fix = 'Check that it runs in this version, and that you may list Leases in its namespace.';
    return `the settings of ${app} are not on the hub, so this assumes ${assumed.join(' and ')}. ${fix}`;
  });
}

function isConfined({ settings }: PublishedSettings): boolean {
  return Boolean(settings.watchNamespace) || settings.watchesLabels === true;
}

function wordsFor(name: keyof ControllerSettings, value: unknown): string {
  const flag = FLAGS[name] ?? `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  return `${flag} ${String(value)}${name === 'removalWindow' ? 'ms' : ''}`;
}
