import { expect, test } from '@jest/globals';
import { durationOf } from './words.ts';

test.each([
  [-5000, '0 s'],
  [1, '1 s'],
  [61_000, '1 min 1 s'],
  [3_600_000, '1 h'],
  [3_659_000, '1 h'],
  [7_199_000, '1 h 59 min'],
  [90_000_000, '1 d 1 h'],
])('%d ms are %s', (milliseconds, words) => expect(durationOf(milliseconds)).toBe(words));
