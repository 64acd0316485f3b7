import { isRecord, type KubeObject, sameJson } from '@beachhead/core';

type FieldSet = Record<string, unknown>;

interface Claim {
  manager: string;
  fields: FieldSet;
}

/** Who has written one field of a live object, or something below it, by the object's managedFields. */
export class Ownership {
  static readonly NONE: Ownership = new Ownership([], '');
  readonly #claims: Claim[];
  readonly #fieldManager: string;

  constructor(claims: Claim[], fieldManager: string) {
    this.#fieldManager = fieldManager;
    this.#claims = claims;
  }

  static of({ metadata }: KubeObject, fieldManager: string): Ownership {
    const entries = (metadata.managedFields ?? []).filter(
      ({ subresource, fieldsV1 = {} }) => subresource !== 'status' && Object.keys(fieldsV1).length > 0,
    );
    return new Ownership(
      entries.map(({ manager = '', fieldsV1 = {} }) => ({ manager, fields: fieldsV1 })),
      fieldManager,
    );
  }

  /** Whether `keeper`, the field manager that was given to `of`, is among the owners. */
  get byKeeper(): boolean {
    return this.#claims.some(({ manager }) => manager === this.#fieldManager);
  }

  get others(): string[] {
    return [...new Set(this.#claims.map(({ manager }) => manager))].filter((manager) => manager !== this.#fieldManager);
  }

  /** The value is owned as a whole: a scalar, or a list or map that the server does not merge. */
  get atomic(): boolean {
    return this.#claims.length > 0 && this.#children().length === 0;
  }

  /** The fields that tell a list's items apart; none for a set of scalars; undefined if the list is not merged. */
  get mergeKeys(): string[] | undefined {
    const items = this.#children().filter((child) => /^[kv]:/.test(child));
    if (items.length === 0) return undefined;
    const keys = items
      .filter((item) => item.startsWith('k:'))
      .flatMap((item) => Object.keys(identityOf(item) as object));
    return [...new Set(keys)];
  }

  field(name: string): Ownership {
    return this.#below(`f:${name}`);
  }

  /** The ownership of one item of a merged list. Pass the item as the live object has it. */
  item(item: unknown): Ownership {
    const identifies = (identity: unknown): boolean =>
      isRecord(identity) && isRecord(item)
        ? Object.entries(identity).every(([key, value]) => item[key] === value)
        : sameJson(identity, item);
    return this.#below(this.#children().find((child) => /^[kv]:/.test(child) && identifies(identityOf(child))) ?? '');
  }

  #children(): string[] {
    return this.#claims.flatMap(({ fields }) => Object.keys(fields));
  }

  #below(child: string): Ownership {
    return new Ownership(
      this.#claims.flatMap(({ manager, fields: { [child]: below } }) =>
        isRecord(below) ? [{ manager, fields: below }] : [],
      ),
      this.#fieldManager,
    );
  }
}

function identityOf(child: string): unknown {
  return JSON.parse(child.slice(2));
}
