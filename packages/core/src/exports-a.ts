export { type PublishedSettings, publishedSettingsOn, settingsLeaseOf } from './app/published-settings.ts';
export { unlessAborted } from './queue/deadline.ts';
export { Store } from './cache/store.ts';
