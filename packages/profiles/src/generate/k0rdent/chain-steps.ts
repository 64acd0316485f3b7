import { compareVersions, isFullVersion, parseVersion } from '@beachhead/charts';
import { K0rdentServiceTemplateChain, keyOf, stall, titleOf, wait } from '@beachhead/core';
import type { K0rdentServiceTemplate } from '@beachhead/core';
import { helmOptionsFor } from '../../templates/k0rdent-options.ts';
import { usesHelmChart } from '../../templates/template-source.ts';
import type { TemplateUse } from '../../templates/template-use.ts';
import { chainFailureOf } from '../../templates/upgrade-paths.ts';
import { resolvedIn, templateNamed, type Reach } from '../services/chart-source.ts';
import type { ResolvedService } from '../services/releases.ts';
import type { Service } from '../services/service.ts';

type Chain = K0rdentServiceTemplateChain;

interface Step {
  name: string;
  version?: string;
}

/** The service with the template that it is to run now, and that template's options. */
export function stepOf(service: Service, use: TemplateUse | undefined, reach: Reach): ResolvedService {
  const named = (name: string): K0rdentServiceTemplate => templateNamed(name, reach);
  const chain = service.chain === undefined ? undefined : chainNamedBy(service, reach);
  const goal = goalOf(service, named(service.template), chain);
  // Throws if the final template is missing, so that an upgrade that could not finish never starts.
  named(goal);
  const template = chain ? nextTemplate(chain, use, goal) : goal;
  const current = named(template);
  return {
    ...service,
    template,
    ...(template !== goal && { goal }),
    options: helmOptionsFor(service.options, current.spec.helmOptions),
    templateVersion: versionOf(current),
    ...(chain && {
      upgradePaths: [...pathsFrom(chain, template).values()],
      availableUpgrades: upgradesOf(chain, template).map(({ name }) => name),
    }),
  };
}

/**
 * The template that a release runs next on its way to `goal`. A step that has begun is finished first. Where the chain
 * has no path, as for a downgrade, the move is direct.
 */
export function nextTemplate(chain: Chain, use: TemplateUse | undefined, goal: string): string {
  const from = use?.deployed;
  if (!use || !from || from === goal) return goal;
  const leadsToGoal = (name: string): boolean => name === goal || pathsFrom(chain, name, from).has(goal);
  if (use.template !== from && leadsToGoal(use.template)) return use.template;

  const [low, high] = [from, goal].map((name) => parseVersion(versionIn(chain, name) ?? ''));
  const ascending = upgradesOf(chain, from)
    .flatMap(({ name, version = '' }) => {
      const parsed = parseVersion(version);
      const between =
        parsed && (!low || compareVersions(parsed, low) > 0) && (!high || compareVersions(parsed, high) <= 0);
      return between && leadsToGoal(name) ? { name, parsed } : [];
    })
    .sort((a, b) => compareVersions(a.parsed, b.parsed));
  return ascending[0]?.name ?? pathsFrom(chain, from).get(goal)?.[0]?.name ?? goal;
}

/** The shortest upgrade path to each template that can be reached from `start` without passing `avoided`. */
function pathsFrom(chain: Chain, start: string, avoided?: string): Map<string, Step[]> {
  const paths = new Map<string, Step[]>([[start, []]]);
  for (const [name, path] of paths) {
    for (const step of upgradesOf(chain, name)) {
      if (!paths.has(step.name) && step.name !== avoided) paths.set(step.name, [...path, step]);
    }
  }
  paths.delete(start);
  return paths;
}

function upgradesOf({ spec }: Chain, template: string): Step[] {
  return spec?.supportedTemplates?.find(({ name }) => name === template)?.availableUpgrades ?? [];
}

function versionIn({ spec }: Chain, template: string): string | undefined {
  const steps = spec?.supportedTemplates?.flatMap(({ availableUpgrades = [] }) => availableUpgrades);
  return steps?.find(({ name, version }) => name === template && version)?.version;
}

function versionOf({ spec, metadata }: K0rdentServiceTemplate): string {
  const ofChart = spec.helm?.chartSpec?.version;
  return spec.version || (ofChart === '*' ? undefined : ofChart) || metadata.name;
}

function goalOf({ field, version }: Service, template: K0rdentServiceTemplate, chain: Chain | undefined): string {
  const { name } = template.metadata;
  const isAsked = (other: string | undefined): boolean => other?.replace(/^v/, '') === version?.replace(/^v/, '');
  const own = [versionOf(template), template.status?.chartVersion, chain && versionIn(chain, name)];
  if (version === undefined || own.some(isAsked)) return name;
  const ahead = chain && [...pathsFrom(chain, name).keys()].find((other) => isAsked(versionIn(chain, other)));
  if (ahead) return ahead;
  // The chart's own version may still match, so wait until the template has resolved.
  if (!template.spec.version && usesHelmChart(template) && !isFullVersion(versionOf(template))) {
    resolvedIn(template, 'chartRef');
  }
  throw stall(
    'InvalidService',
    `${field}.version is "${version}", but ${titleOf(template)} is version ${versionOf(template)}` +
      `${chain ? `, and no upgrade in ${titleOf(chain)} leads from it to that one` : ''}. Remove it, or name the ` +
      'template of that version.',
  );
}

function chainNamedBy({ field, chain: name = '', template }: Service, { namespace, lookup }: Reach): Chain {
  const chain = lookup(K0rdentServiceTemplateChain, { namespace, name });
  if (!chain) {
    const key = keyOf({ namespace, name });
    throw wait(
      'ChainNotFound',
      `ServiceTemplateChain ${key} does not exist. Create it, or correct ${field}.templateChain.`,
    );
  }
  const invalid = chainFailureOf(chain);
  if (invalid) throw stall(invalid.reason, `${titleOf(chain)} is not valid: ${invalid.message}`);
  if (chain.spec?.supportedTemplates?.some((link) => link.name === template)) return chain;
  throw stall(
    'InvalidChain',
    `${titleOf(chain)} does not list template "${template}". Name one that it lists, or correct ${field}.templateChain.`,
  );
}
