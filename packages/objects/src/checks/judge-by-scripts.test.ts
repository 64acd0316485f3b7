import type { AnyObject } from '@beachhead/core';
import { describe, expect, test } from '@jest/globals';
import { judgeByScripts, type Scripts } from './judge-by-scripts.ts';

const deployment = (replicas: number): AnyObject => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { replicas },
});
const lua = (body: string): Scripts => ({ script: `function evaluate(obj)\n${body}\nend` });
const cel = (rule: string): Scripts => ({ evaluateCEL: [{ name: 'ready', rule }] });

test('passes every object when there is nothing to run', async () => {
  expect(await judgeByScripts({ script: '\n', evaluateCEL: [] }, [deployment(1)])).toEqual([undefined]);
});

test('asks the script first, and then the rules', async () => {
  const scripts = { ...lua('return { healthy = obj.spec.replicas > 1 }'), ...cel('resource.spec.replicas > 2') };
  expect(await judgeByScripts(scripts, [1, 2, 3].map(deployment))).toEqual([
    'the script found it unhealthy',
    'no rule is true: ready',
    undefined,
  ]);
});

test('judges thousands of objects in their order', async () => {
  const counts = Array.from({ length: 2001 }, (_, index) => index);
  const whys = await judgeByScripts(lua('return { message = obj.spec.replicas }'), counts.map(deployment));
  expect(whys).toEqual(counts.map(String));
});

test.each([
  [String.raw`' not\n\tready\27\0yet.\n'`, 'not ready yet'],
  [`('x'):rep(1e6)`, `${'x'.repeat(299)}…`],
  [String.raw`'\n'`, 'the script found it unhealthy'],
])('makes one short line of the message %s', async (message, why) => {
  expect(await judgeByScripts(lua(`return { healthy = false, message = ${message} }`), [deployment(1)])).toEqual([why]);
});

describe('a Secret', () => {
  const secret: AnyObject = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'login' },
    data: { pin: 'NDcxMQ==' },
  };
  const fails = 'the script fails, and its error may quote the Secret';

  test.each<[Scripts, string | undefined]>([
    [lua(`return { healthy = base64Decode(obj.data.pin) == '4711' }`), undefined],
    [lua('return { healthy = false, message = obj.data.pin }'), 'the script found it unhealthy'],
    [lua(`obj.kind = 'Pod' return { message = obj.data.pin }`), 'the script found it unhealthy'],
    [lua('error(obj.data.pin)'), fails],
    [lua(`error('script:' .. base64Decode(obj.data.pin) .. ': x', 0)`), fails],
    [lua('require(obj.data.pin)'), fails],
    [cel('resource.data[resource.data.pin] == ""'), 'no rule is true: ready'],
  ])('is never quoted by %j', async (scripts, why) => {
    expect(await judgeByScripts(scripts, [secret])).toEqual([why]);
  });
});
