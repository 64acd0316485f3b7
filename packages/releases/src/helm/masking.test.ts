import { expect, test } from '@jest/globals';
import { maskOf, secretsIn } from './masking.ts';

test.each([
  ['shows plain values', 'ConfigMap monitoring/settings', { kind: 'ConfigMap', in: 'monitoring' }, [], undefined],
  ['hides what came from a Secret', 'a db.internal b', { db: { hosts: ['db.internal'] } }, ['/db'], 'a [value] b'],
  ['hides nothing beside it', 'one two', { a: { 'x/y': 'one', z: 'two' } }, ['/a/x~1y'], '[value] two'],
  ['hides all of a wholly secret layer', 'one two', { a: 'one', b: ['two'] }, [''], '[value] [value]'],
  ['hides what is under a secret key', '1234 is weak', { auth: { password: 1234 } }, [], '[value] is weak'],
  ['hides a variable with a secret name', 'hunter2', { env: [{ name: 'DB_PASS', value: 'hunter2' }] }, [], '[value]'],
  ['hides base64 and quoting', 'YSJi "a\\"b"', { token: 'a"b' }, [], '[value] "[value]"'],
  ['hides a secret whose spaces were squeezed', 'say a b c', { token: 'a  b   c' }, [], 'say [value]'],
  ['does not search what it has hidden', 'hunter2 val', { tokens: ['hunter2', 'val'] }, [], '[value] [value]'],
  [
    'hides long values of unknown origin',
    'nginx db.internal',
    { a: 'nginx', b: 'db.internal' },
    'unknown',
    'nginx [value]',
  ],
])('%s', (_, text, values, paths, expected) => {
  expect(maskOf(secretsIn(values, paths))(text)).toBe(expected ?? text);
});
