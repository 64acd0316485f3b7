import { codeOf, messageOf } from '@beachhead/core';
import { DEFAULT_SETTINGS } from '@beachhead/fleet';
import type { Command } from 'commander';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Reading } from './manifest.ts';
import { parseManifests } from './parse-manifests.ts';

interface FileReading extends Reading {
  /** One message for each path that could not be read. */
  unreadable: string[];
}

const CAUSES: Record<string, string> = { ENOENT: 'there is no such file or folder', EACCES: 'permission is denied' };

export interface FileOptions {
  filename: string[];
  recursive?: boolean;
  helm: string;
  kustomize: string;
}

/** Reads files, folders and `-`, as `kubectl apply -f` does. */
export async function readManifestFiles(paths: readonly string[], recursive = false): Promise<FileReading> {
  const readings: Reading[] = [];
  const unreadable: string[] = [];
  const refuse = (path: string, error: unknown): [] => {
    unreadable.push(`cannot read ${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}.`);
    return [];
  };
  for (const path of new Set(paths)) {
    for (const file of await filesAt(path, recursive).catch((error: unknown) => refuse(path, error))) {
      const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch(
        (error: unknown) => void refuse(file, error),
      );
      if (bytes) readings.push(parseManifests(bytes, file === '-' ? '<stdin>' : file));
    }
  }
  return {
    manifests: readings.flatMap(({ manifests }) => manifests),
    problems: readings.flatMap(({ problems }) => problems),
    unreadable,
  };
}

async function filesAt(path: string, recursive: boolean): Promise<string[]> {
  if (path === '-' || !(await stat(path)).isDirectory()) return [path];
  const files = (await readdir(path, { recursive, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && /^(?!kustomization\.).*\.(ya?ml|json)$/.test(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name));
  if (files.length > 0) return files.sort();
  throw new Error(`it holds no .yaml, .yml or .json file${recursive ? '' : '. Add -R to look in its folders too'}`);
}

/**
 * The flags of a command that runs the controllers' logic on local manifests. With `hub`, defaults come from the hub.
 */
export function withFileOptions(command: Command, { hub = false } = {}): Command {
  command
    .requiredOption('-f, --filename <file...>', 'YAML or JSON files, folders of them, or - for standard input')
    .option('-R, --recursive', 'also read the folders within a folder')
    .option('--helm <path>', 'the Helm 4 program', 'helm')
    .option('--kustomize <path>', 'the Kustomize 5 program, for kustomizations and patches', 'kustomize');
  const settings = [
    ['--system-namespace', "the controllers' system namespace", DEFAULT_SETTINGS.systemNamespace],
    ['--k0rdent-namespace', "the system namespace of k0rdent's kinds", DEFAULT_SETTINGS.k0rdentNamespace],
    ['--default-repository', "template-resolver's default HelmRepository", DEFAULT_SETTINGS.defaultRepository],
  ] as const;
  for (const [flag, help, preset] of settings) {
    if (hub) command.option(`${flag} <name>`, `${help}; else the one that the hub has on record`);
    else command.option(`${flag} <name>`, help, preset);
  }
  return command;
}
