import { expect, test } from '@jest/globals';
import { milderForms } from './lenient-forms.ts';

const variable = (name, value) => ({ name, value });

test.each([
  [
    'a variable',
    'env',
    [variable('A', '1'), variable('B', '2'), variable('A', '3')],
    [variable('B', '2'), variable('A', '3')],
  ],
  [
    'a port',
    'ports',
    [{ port: 53 }, { port: 53, protocol: 'UDP' }, { port: 53, protocol: 'TCP' }],
    [
      { port: 53, protocol: 'UDP' },
      { port: 53, protocol: 'TCP' },
    ],
  ],
  [
    'an address',
    'hostAliases',
    [
      { ip: '::1', hostnames: ['a'] },
      { ip: '::1', hostnames: ['b'] },
    ],
    [{ ip: '::1', hostnames: ['a', 'b'] }],
  ],
  ['a finalizer', 'finalizers', ['a', 'a'], ['a']],
  ['an argument', 'args', ['-v', '-v'], ['-v', '-v']],
])('makes one list of %s that is listed twice', (_, name, given, expected) => {
  expect(milderForms({ wanted: { spec: { [name]: given } } }, [])[0]).toEqual({ spec: { [name]: expected } });
});

test('drops only the nulls that the server has refused', () => {
  const wanted = { spec: { colour: null, shade: null, size: 1, parts: [{ colour: null }] } };
  expect(milderForms({ wanted }, ['spec.colour', 'spec.size', 'spec.parts[0].colour'])).toEqual([
    { spec: { shade: null, size: 1, parts: [{}] } },
  ]);
});

test('drops a field that the server did not keep before, and no new one', () => {
  const earlier = { spec: { containers: [{ name: 'a', old: 1, image: 'x' }] } };
  const wanted = { spec: { containers: [{ name: 'b' }, { name: 'a', old: 1, typo: 1, image: 'y' }] } };
  const live = { spec: { containers: [{ name: 'a', image: 'x' }] } };
  expect(milderForms({ wanted, earlier, live }, []).at(-1)).toEqual({
    spec: { containers: [{ name: 'b' }, { name: 'a', typo: 1, image: 'y' }] },
  });
});
