import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { claimIn, leaseFor, nextMove, type ShardClaim } from './claim.ts';

test.each([
  [{ holder: 'me' }, true, false, 'Keep'],
  [{ holder: 'me' }, false, false, 'Pass'],
  [{ holder: 'me', successor: 'other' }, true, false, 'Refuse'],
  [{ holder: 'me', successor: 'other' }, false, false, 'Yield'],
  [{}, true, false, 'Take'],
  [{}, false, false, 'Pass'],
  [{ holder: 'other' }, true, true, 'Ask'],
  [{ holder: 'other', successor: 'third' }, true, true, 'Ask'],
  [{ holder: 'other', successor: 'me' }, true, false, 'Pass'],
  [{ holder: 'other', successor: 'me' }, true, true, 'Take'],
  [{ holder: 'other', successor: 'me' }, false, true, 'Pass'],
])('answers %j, wanted %s and its holder idle %s, with %s', (claim, wanted, holderIdle, move) => {
  expect(nextMove(claim, { me: 'me', wanted, holderIdle })).toBe(move);
});

test.each([{}, { holder: 'a' }, { holder: 'a', successor: 'b' }])('reads back %j over an earlier claim', (claim) => {
  const earlier = leaseFor({ name: 'claim' }, 'key', { holder: 'x', successor: 'y' }, undefined);
  expect(claimIn(leaseFor({ name: 'claim' }, 'key', claim, earlier), 'default')).toEqual(claim);
});

test('never lets two shards drive, whatever is stale, slow, killed or restarted', () => {
  const actions = ['want', 'read', 'read', 'decide', 'decide', 'decide', 'write', 'write', 'kill', 'start'];
  const step = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom(...actions));
  let takeOvers = 0;
  const run = (steps: [string, string][]) => {
    let stored: ShardClaim = { holder: 'a' };
    const start = () => ({ seen: stored, wanted: true, driving: false, write: undefined });
    const shards = new Map(['a', 'b', 'c'].map((name) => [name, start()]));
    for (const [me, action] of steps) {
      const shard = shards.get(me);
      if (action === 'start' && !shard) shards.set(me, start());
      if (!shard) continue;
      if (action === 'kill') shards.delete(me);
      if (action === 'want') shard.wanted = !shard.wanted;
      if (action === 'read' && !shard.write) shard.seen = stored;
      if (action === 'decide' && !shard.write) {
        const { holder } = shard.seen;
        const move = nextMove(shard.seen, { me, wanted: shard.wanted, holderIdle: !shards.has(holder) });
        shard.driving = move === 'Keep' || (move === 'Refuse' && shard.driving);
        shard.write = { Ask: { holder, successor: me }, Take: { holder: me }, Refuse: { holder: me }, Yield: {} }[move];
        if (move === 'Take' && holder) takeOvers++;
      }
      if (action === 'write' && shard.write) {
        if (shard.seen === stored) stored = shard.seen = shard.write;
        shard.write = undefined;
      }
      if ([...shards.values()].filter(({ driving }) => driving).length > 1) return false;
    }
    return true;
  };
  fc.assert(fc.property(fc.array(step, { minLength: 100, maxLength: 200 }), run), { seed: 1, numRuns: 500 });
  expect(takeOvers).toBeGreaterThan(100);
});
