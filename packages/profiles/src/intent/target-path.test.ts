import { mergeValues } from '@beachhead/charts';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stepsOfTargetPath, withValueAt } from './target-path.ts';

const set = (path, text, below = {}) => mergeValues(below, withValueAt(stepsOfTargetPath(path, 'it'), text, below));

test.each([
  ['a.b', 'x', { a: { c: 1 } }, { a: { b: 'x', c: 1 } }],
  ['a\\.b/c', 'x', {}, { 'a.b/c': 'x' }],
  ['a[1].b', 'x', { a: [0, { c: { d: 1 } }, 2] }, { a: [0, { b: 'x', c: { d: 1 } }, 2] }],
  ['a[1][0]', 'x', { a: 'text' }, { a: [null, ['x']] }],
])('%s puts %s into %j', (path, text, below, expected) => expect(set(path, text, below)).toEqual(expected));

test.each([
  ['TRUE', true],
  ['12', 12],
  ['012', '012'],
  ['1.5', '1.5'],
  ['99999999999999999999', '99999999999999999999'],
  ['"12"', '12'],
  ['{a,1}', ['a', 1]],
  ['{"a":1}', '{"a":1}'],
  ['a,b=c\\d\n', 'a,b=c\\d\n'],
])('the text %j is the value %j', (text, value) => expect(set('a', text)).toEqual({ a: value }));

test.each(['.', 'a.', '.a', 'a..b', 'a[', 'a[-1]', 'a[99999]', '[0]', 'a[0]b', `${'a.'.repeat(40)}a`])(
  'refuses %s',
  (path) => {
    expect(() => stepsOfTargetPath(path, 'it')).toThrow('it.targetPath is no path');
  },
);

test('reads back any keys that were escaped, and touches no prototype', () => {
  const key = fc.oneof(fc.string({ minLength: 1 }), fc.constant('__proto__'));
  const property = fc.property(fc.array(key, { minLength: 1, maxLength: 4 }), (keys) => {
    const path = keys.map((one) => one.replace(/[.[\]\\]/g, '\\$&')).join('.');
    expect(stepsOfTargetPath(path, 'it')).toEqual(keys);
    expect(keys.reduce((value, one) => Object.getOwnPropertyDescriptor(value, one).value, set(path, 'x'))).toBe('x');
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
