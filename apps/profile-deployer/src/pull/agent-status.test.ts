import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { PRESENCE, timeAgentLease } from './agent-status.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function lease(renewTime, secondsAgo = 0) {
  const heardAt = new Date(Date.now() - secondsAgo * 1000).toISOString();
  return { metadata: {}, spec: { holderIdentity: 'a', leaseDurationSeconds: 60, renewTime }, heardAt };
}

test.each([
  ['Unmanaged', () => undefined],
  ['NotJoined', () => ({ metadata: {}, spec: {} })],
  ['Alive', () => lease('1970', 30)],
  ['CutOff', () => lease('2999', 90)],
])('a new process finds an agent %s by the time that the hub noted', (presence, found) => {
  expect(PRESENCE[timeAgentLease(found(), jest.fn(), jest.fn()).state]).toBe(presence);
});

test('renewals are no news, and their end is', async () => {
  const onChange = jest.fn();
  const heartbeat = timeAgentLease(lease('1'), async () => lease('3'), onChange);
  for (const renewal of ['2', '3']) {
    await jest.advanceTimersByTimeAsync(50_000);
    heartbeat.observe(lease(renewal));
  }
  expect(onChange).not.toHaveBeenCalled();
  await jest.advanceTimersByTimeAsync(60_000);
  expect([PRESENCE[heartbeat.state], onChange.mock.calls.length]).toEqual(['CutOff', 1]);
});

test.each([
  ['the watch has missed a renewal', async () => lease('2')],
  ['the hub does not answer', () => Promise.reject(new Error('down'))],
])('an agent is not cut off because %s', async (_, reread) => {
  const heartbeat = timeAgentLease(lease('1'), reread, jest.fn());
  await jest.advanceTimersByTimeAsync(90_000);
  expect(PRESENCE[heartbeat.state]).toBe('Alive');
});
