/** Offsets in bytes. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Where things lie in an index, found without parsing it. */
export interface Outline {
  /** The index without its charts. */
  readonly head: string;
  /** Each chart's versions, its name included. */
  readonly charts: ReadonlyMap<string, Span>;
}

/** No program writes an index with more charts, or with more bytes outside `entries`. */
export const MOST_CHARTS = 100_000;
export const LARGEST_HEAD: number = 1024 * 1024;
