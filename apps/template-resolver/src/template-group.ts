import type { Failure, KubeObject, Pass } from '@beachhead/core';
import type { Defaults, ServiceApi } from '@beachhead/profiles';

/** The templates of one API group, and where they find what they do not name. */
export interface TemplateGroup extends Defaults {
  /** By default HMC's. */
  api?: ServiceApi;
  managedElsewhere?: (object: KubeObject, pass: Pass) => Promise<Failure | undefined>;
}
