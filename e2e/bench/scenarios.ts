import { dashboard } from './dashboard/dashboard.ts';
import { hooks } from './hooks/hooks.ts';
import { hub } from './hub/hub.ts';
import { latency } from './latency/latency.ts';
import { push } from './push/push.ts';
import { rest } from './rest/rest.ts';
import { rollout } from './rollout/rollout.ts';
import type { Scenario } from './scenario.ts';
import { sources } from './sources/sources.ts';

export const scenarios: Record<string, Scenario> = { rollout, latency, rest, hooks, hub, push, sources, dashboard };
