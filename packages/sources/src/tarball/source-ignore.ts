import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { LARGEST_IGNORE_RULES, patternsIn, withoutIgnored, type IgnoreFile } from './ignore-rules.ts';
import { sizeOf, type TarballFile } from './tarball.ts';

const GIT_FILES = '.git/ .gitignore .gitmodules .gitattributes'.split(' ');

/** Flux's list, which any rule of the user's replaces. */
const DEFAULT_EXCLUSIONS = [
  '*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip',
  '.github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml',
  'codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml',
].flatMap((line) => line.split(' '));

/** Applies a tree's own .sourceignore files, and then `ignore`, the spec's. */
export async function withoutSourceIgnored(
  files: TarballFile[],
  ignore: string,
  refusal: (cause: string, fix: string) => Error,
  signal: AbortSignal,
): Promise<TarballFile[]> {
  const found = files.filter(({ path }) => posix.basename(path) === '.sourceignore');
  if (sizeOf(found) > LARGEST_IGNORE_RULES) {
    throw refusal('its .sourceignore files are larger than 64 KiB together', 'Shorten them');
  }
  if (ignore.length > LARGEST_IGNORE_RULES) throw refusal('spec.ignore is larger than 64 KiB', 'Shorten it');
  // In rising order of precedence.
  const own: IgnoreFile[] = [];
  for (const file of found.sort((a, b) => a.path.length - b.path.length)) {
    own.push({
      folder: file.path.slice(0, file.path.lastIndexOf('/') + 1),
      text: await text(Readable.from(file.content())),
    });
  }
  own.push({ text: ignore });
  const hasRules = own.some((file) => patternsIn(file.text).length > 0);
  const rules = [{ text: [...GIT_FILES, ...(hasRules ? [] : DEFAULT_EXCLUSIONS)].join('\n') }, ...own];
  return withoutIgnored(files, ({ path }) => path, rules, signal);
}
