import { stall, titleOf, wait, type Failure } from '@beachhead/core';
import type { AnyChain } from './service-apis.ts';
import type { TemplateUse } from './template-use.ts';

export const UPGRADE_UNDER_WAY = 'UpgradeUnderWay';

/** The upgrades that the chains allow from a template. Undefined if no chain lists it, which allows any move. */
export function upgradesFrom(template: string, chains: readonly AnyChain[]): string[] | undefined {
  const links = chains.flatMap((chain) => linksOf(chain, template));
  if (links.length === 0) return undefined;
  return [...new Set(links.flatMap(({ availableUpgrades = [] }) => availableUpgrades.map(({ name }) => name)))].sort();
}

/**
 * Why a release may not move to template `to`. Moves count from what the clusters run rather than from what was last
 * asked for, so two quick edits cannot skip a step, and an upgrade that went wrong can be taken back.
 */
export function moveFailureOf(
  use: TemplateUse | undefined,
  to: string,
  chains: readonly AnyChain[],
): Failure | undefined {
  const from = use?.deployed;
  if (!use || !from || to === from || to === use.template) return undefined;
  const allowed = upgradesFrom(from, chains);
  if (!allowed || allowed.includes(to)) return undefined;
  if (upgradesFrom(use.template, chains)?.includes(to)) {
    return wait(
      UPGRADE_UNDER_WAY,
      `the move to "${to}" waits until "${use.template}" has replaced "${from}" on every cluster that answers.`,
    );
  }
  const titles = chains.filter((chain) => linksOf(chain, from).length > 0).map(titleOf);
  const choices = [from, ...allowed].map((name) => `"${name}"`).join(' or ');
  return stall(
    'UpgradeForbidden',
    `there is no upgrade from "${from}" to "${to}" in ${titles.sort().join(' or ')}, so the release stays as it is. ` +
      `Set the service's template to ${choices}, or add this upgrade to the chain.`,
  );
}

/** What is wrong with a chain in itself. */
export function chainFailureOf({ spec }: AnyChain): Failure | undefined {
  const links = spec?.supportedTemplates ?? [];
  for (const [index, { availableUpgrades = [] }] of links.entries()) {
    if (new Set(availableUpgrades.map((upgrade) => 'version' in upgrade && Boolean(upgrade.version))).size > 1) {
      return stall(
        'InvalidChain',
        `spec.supportedTemplates[${index}].availableUpgrades gives a version on some upgrades and not on others. ` +
          'Give it on all, or on none.',
      );
    }
    const unlisted = availableUpgrades.find((upgrade) => !links.some(({ name }) => name === upgrade.name));
    if (!unlisted) continue;
    return stall(
      'InvalidChain',
      `spec.supportedTemplates[${index}].availableUpgrades has "${unlisted.name}", which the chain does not list. ` +
        'Add it to spec.supportedTemplates.',
    );
  }
  return undefined;
}

function linksOf(
  { spec }: AnyChain,
  template: string,
): NonNullable<AnyChain['spec']['supportedTemplates']> {
  return spec?.supportedTemplates?.filter(({ name }) => name === template) ?? [];
}
