import { isTag, openArtifactRepository, tagChooser } from '@beachhead/charts';
import type { OCIRepository } from '@beachhead/core';
import { causeOf, type SpecFault } from '../spec-fault.ts';
import { verifyFaultsOf } from '../verify/verify-spec.ts';

type Spec = OCIRepository['spec'];

/** All that is wrong with an OCIRepository's spec, whatever its registry holds. `at` is the spec's path. */
export function ociFaultsOf(spec: Spec, at = 'spec'): SpecFault[] {
  const { url, ref: { digest, semver, semverFilter, tag } = {}, layerSelector, ignore } = spec;
  const faults: SpecFault[] = [];
  const add = (field: string, cause: string, fix: string, reason = 'InvalidReference'): void =>
    void faults.push({ field: `${at}.${field}`, reason, cause, fix });

  const badUrl = causeOf(() => openArtifactRepository({ url }));
  if (badUrl) add('url', `is not valid: ${badUrl}`, `Correct it, with any tag or digest in ${at}.ref`, 'URLInvalid');
  if (digest && !/^sha256:[0-9a-f]{64}$/.test(digest)) {
    add('ref.digest', 'is not a digest', 'Give "sha256:" and 64 hex digits in lower case');
  }
  if (tag && !isTag(tag)) {
    add(
      'ref.tag',
      'is not a tag',
      'Give up to 128 letters, digits, ".", "_" and "-", with "_" for the "+" of a version',
    );
  }
  const badRange = semver && causeOf(() => tagChooser({ range: semver }));
  if (badRange)
    add('ref.semver', `is not valid: ${badRange}`, 'Give a version such as 1.2.3, or a range such as ^1.2.0');
  const badFilter = semverFilter && causeOf(() => tagChooser({ range: '*', filter: semverFilter }));
  if (badFilter) add('ref.semverFilter', `is not valid: ${badFilter}`, 'Correct it');
  else if (semverFilter && !semver && !digest) {
    add('ref.semverFilter', 'has no range to narrow', `Set ${at}.ref.semver, or remove it`);
  }
  if (ignore && layerSelector?.operation === 'copy') {
    const fix = `Remove it, or set ${at}.layerSelector.operation: extract`;
    add('ignore', 'cannot apply to a layer that is copied as it is', fix, 'UnsupportedField');
  }
  return [...faults, ...verifyFaultsOf(spec.verify, at)];
}
