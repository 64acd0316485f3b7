import { progressing } from '@beachhead/core';
import { releaseKeyOf, type ClusterPlan } from '@beachhead/profiles';
import type { OpenableChart } from '../charts/deprecated.ts';
import { ClusterValuesResolver, type ResolvedValues } from './values-resolver.ts';

type Sources = ReadonlyMap<string, OpenableChart>;

interface GuardedValues extends ResolvedValues {
  /** Gives an unrendered release a source that refuses to open, and has its templates rendered for the next plan. */
  guard(sources: Sources, plan: Pick<ClusterPlan, 'order' | 'profiles'>): Sources;
}

/** Use `ClusterValuesResolver`, and `releaseSourcesOf` in place of `guard`. */
export class ValuesResolver extends ClusterValuesResolver {
  override async resolve(...given: Parameters<ClusterValuesResolver['resolve']>): Promise<GuardedValues> {
    const resolved = await super.resolve(...given);
    const guard: GuardedValues['guard'] = (sources, { order }) => {
      const guarded = new Map(sources);
      for (const release of order.releases) {
        const render = release.unrendered && resolved.rendererFor(release);
        if (!render) continue;
        const open = (): Promise<never> => {
          // The next plan shows a failure.
          render(new AbortController().signal).catch(() => undefined);
          return Promise.reject(progressing('rendering its values'));
        };
        guarded.set(releaseKeyOf(release), { fingerprint: 'unrendered', open });
      }
      return guarded;
    };
    return { ...resolved, guard };
  }
}
