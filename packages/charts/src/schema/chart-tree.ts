import { readChart, type Chart } from '../archive/chart.ts';
import { ChartError } from '../chart-error.ts';
import { parseValues } from '../values/parse-values.ts';
import { isMap, mergeValues, type Values } from '../values/values.ts';

type Files = Chart['files'];

/** What a chart and its subcharts say about values. */
export interface ChartTree {
  defaults: Values;
  schema: unknown;
  subcharts: Subchart[];
}

export interface Subchart extends ChartTree {
  /** Where its values sit in its parent's: its alias, or else its name. */
  key: string;
  /** Its entry among the parent's dependencies; empty if it has none. */
  dependency: Values;
}

export async function chartTreeOf(files: Files): Promise<ChartTree> {
  const listed = yamlIn(files, 'Chart.yaml').dependencies ?? yamlIn(files, 'requirements.yaml').dependencies;
  const dependencies = Array.isArray(listed) ? listed.filter(isMap) : [];
  const subcharts: Subchart[] = [];
  for (const subchart of await subchartsIn(files)) {
    const { name } = yamlIn(subchart, 'Chart.yaml');
    if (typeof name !== 'string') continue;
    const tree = await chartTreeOf(subchart);
    const uses = dependencies.filter((dependency) => dependency.name === name);
    for (const dependency of uses.length > 0 ? uses : [{}]) {
      const { alias } = dependency;
      subcharts.push({ ...tree, dependency, key: typeof alias === 'string' && alias ? alias : name });
    }
  }
  const schema = textIn(files, 'values.schema.json').trim();
  return { defaults: yamlIn(files, 'values.yaml'), schema: schema ? JSON.parse(schema) : undefined, subcharts };
}

/** The values that a chart's templates see: those given, over its defaults and those of its subcharts. */
export function coalesce({ defaults, subcharts }: ChartTree, given: Values): Values {
  const values = new Map(Object.entries(mergeValues(defaults, given)));
  const own = (key: string): Values => {
    const value = values.get(key);
    return isMap(value) ? value : {};
  };
  for (const subchart of subcharts) {
    values.set(subchart.key, coalesce(subchart, mergeValues(own(subchart.key), { global: own('global') })));
  }
  return Object.fromEntries(values);
}

/** The tree without the subcharts that the values turn off. */
export function enabledTreeOf(tree: ChartTree, given: Values, topTags?: Values): ChartTree {
  const all = coalesce(tree, given);
  const tags = topTags ?? (isMap(all.tags) ? all.tags : {});
  const subcharts = tree.subcharts
    .filter((subchart) => isEnabled(subchart, all, tags))
    .map((subchart) => ({ ...subchart, ...enabledTreeOf(subchart, all[subchart.key] as Values, tags) }));
  return { ...tree, subcharts };
}

export function isEnabled({ dependency }: Subchart, values: Values, tags: Values): boolean {
  const conditions = typeof dependency.condition === 'string' ? dependency.condition.split(',') : [];
  const verdict = conditions
    .map((condition) =>
      condition
        .trim()
        .split('.')
        .reduce<unknown>((value, key) => (isMap(value) ? value[key] : undefined), values),
    )
    .find((value) => typeof value === 'boolean');
  const votes = Array.isArray(dependency.tags) ? dependency.tags.map((tag) => tags[String(tag)]) : [];
  return verdict ?? (votes.includes(true) || !votes.includes(false));
}

async function subchartsIn(files: Files): Promise<Files[]> {
  const folders = new Map<string, Map<string, Buffer>>();
  const packed: Files[] = [];
  for (const [path, bytes] of files) {
    const [, name, below] = /^charts\/([^_./][^/]*)(?:\/(.+))?$/.exec(path) ?? [];
    if (name && below) folders.set(name, (folders.get(name) ?? new Map<string, Buffer>()).set(below, bytes));
    else if (name?.endsWith('.tgz')) packed.push((await readChart(bytes)).files);
  }
  return [...folders.values(), ...packed];
}

function yamlIn(files: Files, path: string): Values {
  try {
    return parseValues(textIn(files, path));
  } catch (cause) {
    throw new ChartError('bad-archive', `the chart's ${path} cannot be read`, { cause });
  }
}

function textIn(files: Files, path: string): string {
  return new TextDecoder().decode(files.get(path));
}
