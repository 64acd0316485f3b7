import { expect, test } from '@jest/globals';
import { pausePatchFor } from './controls.ts';

const byHand = { 'profile.projectsveltos.io/paused': 'true' };
const both = (value) => ({ 'profile.projectsveltos.io/paused': value, 'beachhead.dev/paused-by-proxy': value });

test.each([
  ['pauses a profile that runs', {}, true, both('true')],
  ['writes nothing twice', both('true'), true, undefined],
  ['ends its own pause', both('true'), false, both(null)],
  ["does not claim a user's pause", byHand, true, undefined],
  ["does not end a user's pause", byHand, false, undefined],
])('%s', (_, annotations, paused, wanted) => {
  expect(pausePatchFor({ metadata: { annotations } }, paused)?.metadata.annotations).toEqual(wanted);
});
