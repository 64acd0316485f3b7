import { LARGEST_HEAD, MOST_CHARTS, type Outline, type Span } from './outline.ts';

const [quote, backslash, comma, openMap, closeMap, openList, closeList, apostrophe, hash] = Buffer.from('"\\,{}[]\'#');

interface Member extends Span {
  name: string;
  /** Where its value starts. */
  value: number;
}

/** Finds the charts by counting brackets. Anything but JSON gives `undefined`, here or when a part is parsed. */
export function jsonOutlineOf(index: Buffer): Outline | undefined {
  const start = index.toString('latin1', 0, 256).search(/\S/);
  const entries = membersAt(index, start)?.findLast(({ name }) => name === 'entries');
  const charts = entries && membersAt(index, entries.value);
  if (!charts || entries.start + index.length - entries.end > LARGEST_HEAD) return undefined;
  return {
    head: `${index.toString('utf8', 0, entries.start)}"":0${index.toString('utf8', entries.end)}`,
    charts: new Map(charts.map(({ name, start, end }) => [name, { start, end }])),
  };
}

function membersAt(index: Buffer, opening: number): Member[] | undefined {
  if (index[opening] !== openMap) return undefined;
  const members: Member[] = [];
  for (let start = opening + 1, at = start, depth = 0; at < index.length; at++) {
    const byte = index[at];
    if (byte === quote) {
      while (++at < index.length && index[at] !== quote) if (index[at] === backslash) at++;
    } else if (byte === openMap || byte === openList) depth++;
    else if (depth > 0 && (byte === closeMap || byte === closeList)) depth--;
    // Not JSON but YAML's flow style, where an apostrophe or a hash can hide a bracket.
    else if (byte === apostrophe || byte === hash) return undefined;
    else if (depth === 0 && (byte === comma || byte === closeMap)) {
      const lead = index.toString('latin1', start, Math.min(at, start + 512));
      const [key, name] = /^\s*"([\w./-]+)"\s*:\s*/.exec(lead) ?? [];
      if (key === undefined || name === undefined || members.length >= MOST_CHARTS) return undefined;
      members.push({ name, start, end: at, value: start + key.length });
      if (byte === closeMap) return members;
      start = at + 1;
    }
  }
  return undefined;
}
