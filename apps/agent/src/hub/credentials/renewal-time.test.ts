import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { renewalTime } from './credentials.ts';

const [MINUTE, DAY] = [60_000, 86_400_000];
const SIGNED = Date.UTC(2030, 0, 1);
const spreads = fc.double({ min: 0, max: 1, noNaN: true });
const durations = fc.integer({ min: 10 * MINUTE, max: 365 * DAY });
const issuedFor = (duration) => ({ notBefore: SIGNED - 5 * MINUTE, notAfter: SIGNED + duration, after: 0 });

test('renews with a fifth to a quarter of the lifetime left, however far the clock is behind', () => {
  const property = fc.property(durations, spreads, fc.nat(900), (duration, spread, daysBehind) => {
    const certificate = issuedFor(duration);
    const due = renewalTime({ ...certificate, spread, obtained: SIGNED - daysBehind * DAY }) + daysBehind * DAY;
    const left = (certificate.notAfter - due) / (duration + 5 * MINUTE);
    expect(left).toBeGreaterThan(0.1999);
    expect(left).toBeLessThan(0.2501);
  });
  fc.assert(property, { seed: 7 });
});

test('a clock that is ahead renews in time, and not without pause', () => {
  const property = fc.property(durations, spreads, fc.nat(900), (duration, spread, daysAhead) => {
    const obtained = SIGNED + daysAhead * DAY;
    const age = renewalTime({ ...issuedFor(duration), spread, obtained }) - obtained;
    expect(age).toBeGreaterThan(duration / 20);
    expect(age).toBeLessThan(duration * 0.8);
  });
  fc.assert(property, { seed: 7 });
});

test('an age limit brings a renewal forward, and never puts one off', () => {
  const certificate = { ...issuedFor(DAY), obtained: SIGNED, spread: 0 };
  expect(renewalTime({ ...certificate, after: 1000 })).toBe(SIGNED + 1000);
  expect(renewalTime({ ...certificate, after: 2 * DAY })).toBe(renewalTime(certificate));
});
