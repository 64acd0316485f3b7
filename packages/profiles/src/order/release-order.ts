import type { DriftExclusion } from '@beachhead/core';
import type { ReleaseName } from '../profile-annotations.ts';

export type { DriftExclusion };

/** All that is to be done on one cluster, as plain JSON. A release that it does not name is left as it is. */
export interface ReleaseOrder {
  releases: OrderedRelease[];
  removals: Removal[];
}

/** What to install: everything whose change calls for a new revision. */
export interface ReleaseRequest extends ReleaseName {
  chart: OrderedChart;
  values: Record<string, unknown>;
  /** With templates, the digest of their text and of what they read. It counts in place of `values`, which may be random. */
  valuesDigest?: string;
  /**
   * The templates have not been rendered, so `values` is incomplete. Such a request serves only to recognise a release
   * that is as ordered already: its chart source refuses to open, and has the templates rendered for the next order.
   */
  unrendered?: true;
  /** JSON pointers to the values that came from a Secret, which no message may repeat. It is no part of the digest. */
  secretPaths?: string[];
  options: DeployOptions;
  /** The digest of the rest, but for options that only say how to wait or retry. A pinned chart counts by its bytes, any other by its address. */
  digest: string;
}

export interface OrderedChart {
  repositoryURL: string;
  name: string;
  version: string;
  /** Of the archive, if the profile pins one. */
  digest?: string;
}

export interface OrderedRelease extends ReleaseRequest {
  /** The label value that stands for the profile. */
  owner: string;
  /** Owners with an equal claim. If the release record names one of them, the release stays theirs. */
  rivals: string[];
  /** The key of a release that must be done first. */
  after?: string;
  /** The keys of the releases that it depends on. They are ordered with `wait`, so one that is done is healthy. */
  awaits?: string[];
  /** The owners that it is taken from. */
  displaced?: string[];
  /** Why it may not be changed now. */
  hold?: string;
  /** Set beside `hold` if not even its records may be written, nor its tests run. */
  dryRun?: true;
  /** A revision whose record is not to be pruned. */
  keepRevision?: number;
  /** The revision to roll back to, in place of the request. No hold stops that. */
  returnTo?: number;
  /** Once it is deployed, it is never upgraded. */
  once: boolean;
  /** How often one request may fail before it is given up [no limit]. */
  maxFailures?: number;
  /** Present if live edits are to be repaired. It is no part of the digest. */
  drift?: { exclusions: DriftExclusion[] };
}

export interface Removal extends ReleaseName {
  /** The release goes only if its record names one of these owners, so that nobody else's is ever removed. */
  owners: string[] | 'any';
  options: UninstallOptions;
  after?: string;
  /** The keys of the removals that must be done first, since their releases depend on this one. */
  awaits?: string[];
  hold?: string;
  dryRun?: true;
}

/** An option at its default is left out, so that a CRD's defaults, or a new option, change no digest. */
export interface DeployOptions {
  /** Milliseconds. */
  timeout?: number;
  /** Set whenever `atomic` is. */
  wait?: true;
  waitForJobs?: true;
  atomic?: true;
  /** After this many failed installs in a row, the failed release is cleared [5]. */
  recoverAfter?: number;
  upgradeCrds?: true;
  runTests?: true;
  description?: string;
  labels?: Record<string, string>;
  skipCrds?: true;
  skipSchemaValidation?: true;
  noInstallHooks?: true;
  noUpgradeHooks?: true;
  takeOwnershipOnInstall?: true;
  takeOwnershipOnUpgrade?: true;
  noCreateNamespace?: true;
  noReplace?: true;
  maxHistory?: number;
  force?: true;
  cleanupOnFail?: true;
  subchartNotes?: true;
  previousValues?: 'reuse' | 'reset-then-reuse';
}

export interface UninstallOptions {
  timeout?: number;
  noHooks?: true;
  keepHistory?: true;
  cascade?: 'orphan' | 'foreground';
}
