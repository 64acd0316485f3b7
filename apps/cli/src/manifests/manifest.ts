import type { Steps } from '@beachhead/core';

export interface FilePosition {
  file: string;
  line: number;
  column: number;
}

/** Something wrong in a file. Its message never quotes a Secret, or a document that could not be parsed. */
export interface Problem extends FilePosition {
  severity: 'error' | 'warning';
  message: string;
}

/** One object of a file, as kubectl would send it. Nothing about it has been checked, not even that it has a kind. */
export interface ManifestObject {
  object: Record<string, unknown>;
  /** Where a field is written, or else the nearest one above it. */
  placeOf(steps: Steps): FilePosition;
  /** A scalar as it was typed, such as `1.10` for the number 1.1. */
  sourceOf(steps: Steps): string | undefined;
}

export interface Reading {
  manifests: ManifestObject[];
  problems: Problem[];
}
