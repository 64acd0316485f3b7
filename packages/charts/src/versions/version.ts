/** A semantic version without its build metadata, which plays no part in ordering. */
export interface Version {
  /** Major, minor and patch. */
  readonly numbers: readonly bigint[];
  readonly prerelease: readonly string[];
}

const identifiers = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;

/** Matches what may follow the numbers, and captures the prerelease. */
export const suffixPattern: string = String.raw`(?:-(${identifiers}))?(?:\+${identifiers})?`;

const pattern = new RegExp(String.raw`^v?(\d+(?:\.\d+){0,2})${suffixPattern}$`);

/** Comparing numbers of a million digits would block the thread. */
const longestVersion = 256;

/** As lenient as Helm: a leading `v`, leading zeros and missing parts are allowed. */
export function parseVersion(text: string): Version | undefined {
  if (text.length > longestVersion) return undefined;
  const [, numbers, prerelease] = pattern.exec(text) ?? [];
  return numbers === undefined ? undefined : versionOf(numbers.split('.'), prerelease);
}

export function versionOf(numbers: readonly string[], prerelease: string | undefined): Version {
  return { numbers: [0, 1, 2].map((part) => BigInt(numbers[part] ?? 0)), prerelease: prerelease?.split('.') ?? [] };
}

/** Whether the text is one version with all three numbers. `1.2` is a range. */
export function isFullVersion(text: string): boolean {
  return /^v?\d+\.\d+\.\d/.test(text) && pattern.test(text);
}

export function compareVersions(a: Version, b: Version): number {
  return compareNumbers(a, b, 3) || comparePrereleases(a, b);
}

/** Compares the first `count` of major, minor and patch. */
export function compareNumbers(a: Version, b: Version, count: number): number {
  for (let part = 0; part < count; part++) {
    const order = compare(a.numbers[part] ?? 0n, b.numbers[part] ?? 0n);
    if (order) return order;
  }
  return 0;
}

export function comparePrereleases({ prerelease: a }: Version, { prerelease: b }: Version): number {
  if (a.length === 0 || b.length === 0) return compare(b.length, a.length);
  for (const [position, left] of a.entries()) {
    const right = b[position];
    if (right === undefined) break;
    const order = compareIdentifiers(left, right);
    if (order) return order;
  }
  return compare(a.length, b.length);
}

function compareIdentifiers(a: string, b: string): number {
  const [aIsNumber, bIsNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (aIsNumber && bIsNumber) return compare(BigInt(a), BigInt(b));
  if (aIsNumber !== bIsNumber) return aIsNumber ? -1 : 1;
  return compare(a, b);
}

function compare<T extends bigint | number | string>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
