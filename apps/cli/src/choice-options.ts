import { messageOf } from '@beachhead/core';
import { NAMEABLE_KINDS, parseClusterSelector, spansNamespaces, wordsFor, type Choice } from '@beachhead/fleet';
import { InvalidArgumentError, Option } from 'commander';
import type { HubAccess, HubOptions } from './hub-options.ts';

export type ChoiceOptions = HubOptions & Pick<Choice, 'selector' | 'chart'>;

export const KIND_NAME_HELP: string = `KIND/NAME, where KIND is one of ${wordsFor(NAMEABLE_KINDS).join(', ')}`;

export function selectorOption(): Option {
  const option = new Option('-l, --selector <labels>', 'only the clusters with these labels, such as env=prod,!legacy');
  return option.argParser((text) => {
    try {
      parseClusterSelector(text);
      return text;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}

/** What to read and what to choose from it. An object without a namespace brings all its clusters, unless -n is given. */
export function choiceOf<T extends HubAccess>(
  hub: T,
  names: readonly string[],
  { namespace, selector, chart }: ChoiceOptions,
): { hub: T; choice: Choice } {
  const scope = namespace === undefined && !chart && spansNamespaces(names) ? undefined : hub.scope;
  return { hub: { ...hub, scope }, choice: { names, selector, chart, namespace: hub.scope } };
}
