import { expect, test } from '@jest/globals';
import { progressing, retry, stall } from '../api/failure.ts';
import { kindAt } from '../api/kind.ts';
import { STATE_ANNOTATION } from './object-input.ts';
import { settle } from './settle.ts';
import { stateOf } from './state.ts';

const kindIn = (group) => kindAt({ apiVersion: `${group}/v1`, kind: 'Thing', plural: 'things', namespaced: true });
const Thing = kindIn('example.com');
const thing = { metadata: { name: 'a', generation: 3 }, spec: { size: 1 } };
const brief = ({ conditions }) => conditions.map(({ type, status, reason }) => `${type}=${status} ${reason}`);

test.each([
  [undefined, ['Ready=True Succeeded'], 'Normal', 3],
  [retry('Down', 'm'), ['Ready=False Down', 'Reconciling=True ProgressingWithRetry'], 'Warning', undefined],
  [progressing('m'), ['Ready=False Progressing', 'Reconciling=True Progressing'], undefined, undefined],
  [stall('Bad', 'm'), ['Ready=False Bad', 'Stalled=True Bad'], 'Warning', 3],
])('derives conditions, event and observedGeneration (%#)', (failure, conditions, eventType, observedByFlux) => {
  const { status, event } = settle(Thing, thing, { failure });
  expect(brief(status)).toEqual(conditions);
  expect(event?.type).toBe(eventType);
  expect(status.observedGeneration).toBe(3);
  expect(settle(kindIn('source.toolkit.fluxcd.io'), thing, { failure }).status.observedGeneration).toBe(observedByFlux);
});

test('changes nothing, and tells nobody, when the outcome is the same', () => {
  const { status } = settle(Thing, thing, {});
  status.conditions[0].lastTransitionTime = '2020-01-01T00:00:00Z';
  expect(settle(Thing, { ...thing, status }, {})).toEqual({ status });
});

test('keeps other conditions unless the outcome gives its own', () => {
  const { status } = settle(Thing, thing, {
    conditions: [{ type: 'Stored', status: 'True', reason: 'R', message: '' }],
  });
  expect(brief(settle(Thing, { ...thing, status }, {}).status)).toContain('Stored=True R');
  expect(brief(settle(Thing, { ...thing, status }, { conditions: [] }).status)).toEqual(['Ready=True Succeeded']);
});

test.each([
  ['nothing', {}, thing.spec, true],
  ['the spec', {}, { size: 2 }, false],
  ['an annotation of ours', { 'beachhead.dev/charts': '{}' }, thing.spec, false],
  ['the pause annotation', { 'profile.projectsveltos.io/paused': '' }, thing.spec, false],
  ['an unrelated annotation', { note: 'x' }, thing.spec, true],
])('state in an annotation, after a change of %s', (_, added, spec, fresh) => {
  const kind = { ...Thing, state: 'annotation' };
  const annotations = { [STATE_ANNOTATION]: settle(kind, thing, { details: [1] }).annotation, ...added };
  const state = stateOf(kind, { metadata: { ...thing.metadata, annotations }, spec });
  expect(state).toMatchObject({ fresh, details: [1], ready: { status: 'True' } });
});

test.each(['{', '[]', '{"conditions":[null]}'])('takes the annotation %s for no state', (text) => {
  const object = { metadata: { ...thing.metadata, annotations: { [STATE_ANNOTATION]: text } } };
  expect(stateOf({ ...Thing, state: 'annotation' }, object)).toEqual({ fresh: false, conditions: [] });
});
