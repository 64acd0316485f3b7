import type { CertificateSigningRequest } from '@beachhead/agents';
import { expect, test } from '@jest/globals';
import { expiredOf, isFlooding } from './requesters.ts';

type Phase = 'undecided' | 'approved' | 'issued' | 'denied';

function request(phase: Phase, revision = 1, decidedAt = 0): CertificateSigningRequest {
  const lastUpdateTime = new Date(decidedAt).toISOString();
  const conditions = [{ type: phase === 'denied' ? 'Denied' : 'Approved', status: 'True', lastUpdateTime }];
  return {
    ...{ apiVersion: '', kind: '', spec: { request: '', signerName: '' } },
    metadata: { name: `${phase}-${revision}`, resourceVersion: String(revision) },
    status: phase === 'undecided' ? {} : { conditions, certificate: phase === 'issued' ? 'eA==' : undefined },
  };
}

const many = (count: number, phase: Phase): CertificateSigningRequest[] =>
  Array.from({ length: count }, (_, index) => request(phase, index + 8));

test.each<[string, CertificateSigningRequest[], boolean]>([
  ['any number of certificates', many(100, 'issued'), false],
  ['nineteen denials', [...many(19, 'denied'), request('issued')], false],
  ['twenty that came to nothing', [...many(18, 'denied'), request('approved'), request('undecided')], true],
])('whether %s are a flood', (_case, requests, flooding) => {
  expect(isFlooding(requests)).toBe(flooding);
});

test.each<[string, CertificateSigningRequest[], string[], number | undefined]>([
  ['keeps an undecided request however old', [request('undecided')], [], undefined],
  ['deletes decided ones when due', [request('denied'), request('approved')], ['denied-1', 'approved-1'], undefined],
  ['comes back for the next one', [request('denied', 1, 9000), request('issued', 2, 7000)], [], 2000],
  ['keeps the last three certificates', [9, 11, 8, 10].map((at) => request('issued', at, 9000)), ['issued-8'], 4000],
])('%s', (_case, requests, names, next) => {
  const found = expiredOf(requests, 10_000, 5000);
  expect([found.expired.map(({ metadata }) => metadata.name), found.next]).toEqual([names, next]);
});
