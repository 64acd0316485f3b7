import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { withLenientKeys } from './missing-keys.ts';

test.each([
  ['a.b.c: {{ .a }} {{ . }} {{ $x }}', 'a.b.c: {{ .a }} {{ . }} {{ $x }}'],
  ['{{ .a.b.c | default ".x.y" }}', '{{ ((.a).b).c | default ".x.y" }}'],
  ['{{ range $x := $.a.b }}{{ $x.c.d }}{{ end }}', '{{ range $x := ($.a).b }}{{ ($x.c).d }}{{ end }}'],
  ['{{ (index .a.b 0).c.d }}', '{{ ((index (.a).b 0).c).d }}'],
  ['{{ now.UTC.Year }} {{ 1.5 }}', '{{ now.UTC.Year }} {{ 1.5 }}'],
])('takes the keys of %s one at a time', (template, expected) => {
  expect(withLenientKeys(template)).toBe(expected);
});

test('adds nothing but brackets', () => {
  const piece = fc.constantFrom('{{', '}}', ' ', '\n', '(', ')', '.a', '.b', '$x', '"', 'if', '|');
  const bare = (text) => text.replace(/[()]/g, '');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
      expect(bare(withLenientKeys(pieces.join('')))).toBe(bare(pieces.join('')));
    }),
    { seed: 1, numRuns: 500 },
  );
});
