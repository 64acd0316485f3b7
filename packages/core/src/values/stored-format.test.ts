import { expect, test } from '@jest/globals';
import { canonicalJson, hashOf } from '../index.ts';

// Every stored digest and generated name rests on these. If one changes, a new build upgrades the whole fleet.
const value = {
  zone: ['b', 'a', { y: null, x: undefined }, undefined],
  Zone: { nested: { b: 1.5, a: -0, large: 1e21 } },
  10: 'ten',
  9: 'nine',
  é: 'ü "quoted" \\ \n 😀',
  _: [true, false, {}, []],
};

test('writes canonical JSON as earlier builds did', () => {
  expect(canonicalJson(value)).toEqual(
    '{"9":"nine","10":"ten","Zone":{"nested":{"a":0,"b":1.5,"large":1e+21}},"_":[true,false,{},[]],"zone":["b","a",{"y":null},null],"é":"ü \\"quoted\\" \\\\ \\n 😀"}',
  );
  expect(canonicalJson(undefined)).toEqual('null');
});

test('hashes values as earlier builds did', () => {
  expect([value, 'text', [], undefined].map((one) => hashOf(one))).toEqual([
    'bf1d683845f8bbe1dd36bc2f673a6d87f84214a5c0edc85b3808c8077ef727b1',
    '1e1d0f251d3a76fa2b1bfc81164078572623403887db02988b504b0492e9f076',
    '4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945',
    '74234e98afe7498fb5daf1f36ac2d78acc339464f950703b8c019892f982b90b',
  ]);
});
