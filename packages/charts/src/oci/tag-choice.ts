import { RE2JS } from 're2js';
import { ChartError } from '../chart-error.ts';
import { chooseVersion } from '../versions/choose-version.ts';
import { parseRange } from '../versions/range.ts';
import { isFullVersion } from '../versions/version.ts';
import { versionOfTag } from './tag-list.ts';

interface TagRange {
  range: string;
  /** A Go regular expression that a tag must match. */
  filter?: string;
  /** Whether the tags are a chart's, where "_" stands for "+". */
  ofChart?: boolean;
}

/** Chooses the highest tag in the range. A bad range or filter throws at once. `what` names the repository. */
export function tagChooser({ range, filter = '', ofChart }: TagRange): (tags: string[], what: string) => string {
  parseRange(range);
  let pattern: RE2JS;
  try {
    pattern = RE2JS.compile(filter);
  } catch {
    throw new ChartError('bad-range', `${JSON.stringify(filter)} is not a Go regular expression`);
  }
  return (tags, what) => {
    const candidates = tags
      .filter((tag) => pattern.test(tag))
      .map((tag) => ({ tag, version: ofChart ? versionOfTag(tag) : tag }))
      .filter(({ version }) => isFullVersion(version));
    return chooseVersion(candidates, range, what).tag;
  };
}
