import { expect, test } from '@jest/globals';
import { ValuesReader } from './values-reader.ts';

test('parses a text once, whoever asks', () => {
  const values = new ValuesReader().parse('a: {b: 1}');
  expect(values).toEqual({ a: { b: 1 } });
  expect(new ValuesReader().parse('a: {b: 1}')).toBe(values);
});

test('gives the same fault each time', () => {
  const fault = { code: 'bad-values', message: expect.stringMatching(/^line 1, column 1: values must be a map/) };
  expect(() => new ValuesReader().check('- a')).toThrow(expect.objectContaining(fault));
  expect(() => new ValuesReader().parse('- a')).toThrow(expect.objectContaining(fault));
});

test("refuses further texts once an object's own have used up its limit, and not another object's", () => {
  const [reader, large] = [new ValuesReader(), `a: |\n x${'\n'.repeat(210_000)} x`];
  reader.check(large);
  reader.check(large);
  expect(() => reader.check('b: 1')).toThrow("use up the object's limit of 400,000 YAML tokens");
  expect(reader.parse('')).toEqual({});
  expect(new ValuesReader().parse('b: 1')).toEqual({ b: 1 });
});
