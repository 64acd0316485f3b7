import { ChartError, escapeLiteralValues, isWithinValuesLimits, ValuesReader } from '@beachhead/charts';
import { canonicalJson, isRecord, stall } from '@beachhead/core';
import { isTemplate } from '../../intent/release-request.ts';

/** A service's values as a profile holds them. `field` names them in a failure. An object's services share `reader`. */
export function valuesText(
  values: unknown,
  field: string,
  reader: ValuesReader = new ValuesReader(),
): string | undefined {
  if (values === undefined || values === null) return undefined;
  if (isRecord(values)) return Object.keys(values).length > 0 ? objectText(values, field, reader) : undefined;
  if (typeof values !== 'string') {
    throw stall(
      'InvalidValues',
      `${field} is a list or a single value. Write a map of values, as an object or as YAML.`,
    );
  }
  // A template is YAML only once it has been rendered for a cluster.
  if (!isTemplate(values)) checkYaml(values, field, reader);
  return values || undefined;
}

function objectText(values: Record<string, unknown>, field: string, reader: ValuesReader): string {
  if (!isWithinValuesLimits(values)) {
    throw stall('InvalidValues', `${field} passes the limit of 250,000 YAML tokens or of 500 levels. Make it smaller.`);
  }
  const text = literalText(values);
  checkYaml(text, field, reader);
  return text;
}

/** JSON, because Helm reads unquoted YAML such as `yes`, `0755` or `1e3` as other types. */
function literalText(values: Record<string, unknown>): string {
  return escapeLiteralValues(JSON.stringify(JSON.parse(canonicalJson(values)), undefined, 2));
}

function checkYaml(text: string, field: string, reader: ValuesReader): void {
  try {
    reader.check(text);
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    throw stall('InvalidValues', `${field} cannot be parsed: ${error.message}. Correct the YAML.`);
  }
}
