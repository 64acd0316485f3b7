import type { Values } from '@beachhead/charts';
import { isRecord } from '@beachhead/core';
import type { TracedLayer } from '@beachhead/releases';
import { maskerOf } from '../plan/diff/masking.ts';
import { MASK, SECRET_KEY } from '../text/secret-keys.ts';

const URL_PASSWORD = /(\w:\/\/[^\s:/@]*:)[^\s/]+(?=@)/g;
/** Shorter texts are not masked: hiding every "on" or "80" that a Secret also has would reveal that it has them. */
const SHORTEST_COPY = 4;
const TEMPLATE_FAULTS = ['InvalidTemplate', 'TemplateFailed'];

export function isSecretLayer({ kind, secrets }: TracedLayer): boolean {
  return kind === 'Secret' || secrets !== undefined;
}

/** Masks secret text that may have leaked out of a secret layer's own values: into keys, copies and errors. */
export class ValuesMask {
  /** Hides the contents of the Secrets in a text. */
  readonly text: (text: string) => string;
  /** The keys that appear in the chart's defaults or in a layer that is not secret. */
  readonly #openKeys: Set<string>;
  readonly #openTemplates: string[];

  constructor(layers: readonly TracedLayer[], defaults: Values) {
    const secrets = layers.flatMap(({ kind, values, secrets = [] }) => [
      ...secrets,
      ...(kind === 'Secret' ? textsIn(values) : []),
    ]);
    const pieces = secrets.flatMap((text) => [text, ...text.split('\n').map((line) => line.trim())]);
    this.text = maskerOf(pieces.filter(({ length }) => length >= SHORTEST_COPY));
    const open = [defaults, ...layers.filter((layer) => !isSecretLayer(layer)).map(({ values }) => values)];
    this.#openKeys = new Set([...open.flatMap(keysIn), ...layers.flatMap(({ target = [] }) => target.map(String))]);
    this.#openTemplates = layers.flatMap(({ kind, template }) => (kind !== 'Secret' && template) || []);
  }

  key(key: string): string {
    const isWritten = (template: string): boolean => [`${key}:`, `${key}":`].some((form) => template.includes(form));
    return this.#openKeys.has(key) || this.#openTemplates.some(isWritten) ? this.text(key) : MASK;
  }

  /** A value of a layer that is no secret. A boolean, a null or an empty text gives nothing away. */
  value(value: unknown, keys: readonly string[]): unknown {
    if (Array.isArray(value)) return value.map((item) => this.value(item, keys));
    if (isRecord(value)) {
      // In a list of variables, the name says what the value is.
      const named = (key: string): string[] => (key === 'value' && typeof value.name === 'string' ? [value.name] : []);
      const entries = Object.entries(value);
      return Object.fromEntries(
        entries.map(([key, inner]) => [this.text(key), this.value(inner, [...keys, key, ...named(key)])]),
      );
    }
    if ((typeof value !== 'string' && typeof value !== 'number') || value === '') return value;
    if (keys.some((key) => SECRET_KEY.test(key))) return MASK;
    const shown = this.text(String(value)).replace(URL_PASSWORD, `$1${MASK}`);
    return shown === String(value) ? value : shown;
  }

  fault(layer: TracedLayer): string | undefined {
    const { fault } = layer;
    if (fault?.reason === 'TemplateObjectForbidden')
      return 'its template reads an object of templateResourceRefs that you may not get.';
    if (!fault || !isSecretLayer(layer) || !TEMPLATE_FAULTS.includes(fault.reason))
      return fault && this.text(fault.message);
    return 'its template cannot be rendered, for a reason that may quote a Secret. "beachhead why" gives the line.';
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(textsIn);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

function keysIn(value: unknown): string[] {
  return isRecord(value) ? Object.entries(value).flatMap(([key, inner]) => [key, ...keysIn(inner)]) : [];
}
