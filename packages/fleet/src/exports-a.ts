export { type ObjectDiff } from './plan/diff/object-diff.ts';
export { planFleet, type FleetPlan, type PlanOptions } from './plan/fleet-plan.ts';
export { ChartArchives } from './plan/overlay/chart-archives.ts';
export { resolveTemplates, templatesIn, type HubSettings } from './plan/overlay/resolved-templates.ts';
export { generateProfiles } from './plan/overlay/generated-profiles.ts';
export { HubOverlay } from './plan/overlay/hub-overlay.ts';
export { layOver, type Proposal } from './plan/overlay/proposal.ts';
export { accessIn, repositoryOptionsOf } from './plan/overlay/repository-access.ts';
export { exitCodeOf, type ChangeGroup, type Outcome } from './plan/planned-change.ts';
export { type Scratch, withScratchPool } from './plan/scratch-pool.ts';
export {
  controllerSettingsOf,
  DEFAULT_SETTINGS,
  type ControllerSettings,
  type FoundSettings,
  type SettingOverrides,
} from './hub/controller-settings.ts';
export type { PlannedRollout, PlannedStage } from './plan/schedule.ts';
