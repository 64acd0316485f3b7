import { isRecord } from '@beachhead/core';
import type { Filter, JsonPath, Selector } from './parse.ts';

// Each `..` and each union multiplies the work, so a short path could otherwise hold up the agent for hours.
const MOST_VISITS = 50_000;

/** The values at a path, in kubectl's order. Undefined when finding them takes too many steps. */
export function findValues(path: JsonPath, root: unknown): unknown[] | undefined {
  const search = new Search();
  const found = search.follow(path, root);
  return search.exhausted ? undefined : found;
}

class Search {
  #visits = 0;

  get exhausted(): boolean {
    return this.#visits > MOST_VISITS;
  }

  follow(path: JsonPath, root: unknown): unknown[] {
    let values = [root];
    for (const { selectors, deep } of path) {
      const parents = deep ? values.flatMap((value) => this.#withDescendants(value)) : values;
      values = selectors.flatMap((selector) => parents.flatMap((parent) => this.#select(selector, parent)));
    }
    return values;
  }

  #select(selector: Selector, parent: unknown): unknown[] {
    if (!this.#spend(1)) return [];
    if (selector.type === 'all') return this.#childrenOf(parent);
    if (selector.type === 'name') {
      return isRecord(parent) && Object.hasOwn(parent, selector.name) ? [parent[selector.name]] : [];
    }
    if (!Array.isArray(parent)) return [];
    if (selector.type === 'index') {
      const item: unknown = parent.at(selector.index);
      return item === undefined ? [] : [item];
    }
    const items = this.#childrenOf(parent);
    if (selector.type === 'filter') return items.filter((item) => this.#passes(selector, item));
    return items.slice(selector.start, selector.end).filter((_, place) => place % selector.stride === 0);
  }

  #passes({ path, test }: Filter, item: unknown): boolean {
    return !this.exhausted && this.follow(path, item).some((value) => !test || holds(value, test));
  }

  #withDescendants(root: unknown): unknown[] {
    const found: unknown[] = [];
    for (const pending = [root]; pending.length > 0 && !this.exhausted;) {
      const value = pending.pop();
      found.push(value);
      for (const child of this.#childrenOf(value).toReversed()) pending.push(child);
    }
    return found;
  }

  #childrenOf(value: unknown): unknown[] {
    const children: unknown[] = Array.isArray(value) ? value : isRecord(value) ? Object.values(value) : [];
    return this.#spend(children.length) ? children : [];
  }

  #spend(visits: number): boolean {
    this.#visits += visits;
    return !this.exhausted;
  }
}

function holds(value: unknown, { operator, literal }: NonNullable<Filter['test']>): boolean {
  if (operator === '==') return value === literal;
  if (operator === '!=') return value !== literal;
  if (typeof value !== typeof literal) return false;
  if (value === literal) return operator.endsWith('=');
  return (value as typeof literal) < literal === operator.startsWith('<');
}
