import { AGENT_SIGNER, AGENT_USAGES } from '@beachhead/agents';
import type { RequestContent } from '@beachhead/certificates';
import { expect, test } from '@jest/globals';
import { bootstrapUserOf } from '../access/requesters.ts';
import { type ApprovalInput, denialOf } from './approval.ts';

const cluster = { namespace: 'team', name: 'edge', uid: 'u1' };
const earlierLife = { ...cluster, uid: 'u0' };
const group: [string, string] = ['O', 'beachhead:cluster:u1'];
const user: [string, string] = ['CN', 'beachhead:agent:u1'];
const content: RequestContent = { subject: [group, user], extras: [], selfSigned: true, strongKey: true };
const sound: ApprovalInput = {
  spec: {
    ...{ request: '', signerName: AGENT_SIGNER, usages: [...AGENT_USAGES], expirationSeconds: 3600 },
    ...{ username: bootstrapUserOf(cluster), uid: 'account', groups: ['system:authenticated'] },
  },
  ...{ content, cluster, bootstrapUid: 'account', pending: 0, longestSeconds: 3600 },
};

type Change = Partial<ApprovalInput>;
const spec = (fields: Partial<ApprovalInput['spec']>): Change => ({ spec: { ...sound.spec, ...fields } });
const asking = (fields: Partial<RequestContent>): Change => ({ content: { ...content, ...fields } });
const agent = (uid: string, groupUid = uid): Change =>
  spec({ username: `beachhead:agent:${uid}`, uid: undefined, groups: [`beachhead:cluster:${groupUid}`] });

test.each<[string, Change]>([
  ["the cluster's bootstrap account", {}],
  ['its agent', { ...agent('u1'), bootstrapUid: undefined }],
  ['usages in another order', spec({ usages: [...AGENT_USAGES].reverse() })],
  ['a subject in another order', asking({ subject: [user, group] })],
  ['a third pending request', { pending: 2 }],
])('approves %s', (_case, change) => {
  expect(denialOf({ ...sound, ...change })).toBeUndefined();
});

test.each<[string, string, Change]>([
  ['another signer', 'WrongSigner', spec({ signerName: `${AGENT_SIGNER}-kubelet` })],
  ['a cluster that is gone', 'UnknownCluster', { cluster: undefined }],
  ['an administrator', 'WrongRequester', spec({ username: 'admin', groups: ['system:masters'] })],
  ['nobody', 'WrongRequester', spec({ username: undefined })],
  ['the account of an earlier life', 'WrongRequester', spec({ username: bootstrapUserOf(earlierLife) })],
  ['an account whose name only begins alike', 'WrongRequester', spec({ username: `${bootstrapUserOf(cluster)}2` })],
  ['the agent of an earlier life', 'WrongRequester', agent('u0')],
  ['an agent whose name only begins alike', 'WrongRequester', agent('u10', 'u1')],
  ["the agent's name without its group", 'WrongRequester', agent('u1', 'u2')],
  ['a token of a replaced account', 'TokenSpent', { bootstrapUid: 'newer' }],
  ['a token with no UID and no account', 'TokenSpent', { ...spec({ uid: undefined }), bootstrapUid: undefined }],
  ['a further usage', 'WrongUsages', spec({ usages: [...AGENT_USAGES, 'server auth'] })],
  ['a missing usage', 'WrongUsages', spec({ usages: ['client auth'] })],
  ['no usages', 'WrongUsages', spec({ usages: undefined })],
  ['no lifetime', 'LifetimeTooLong', spec({ expirationSeconds: undefined })],
  ['a second too many', 'LifetimeTooLong', spec({ expirationSeconds: 3601 })],
  ['what is no request', 'Unreadable', { content: undefined }],
  ["someone else's key", 'BadSignature', asking({ selfSigned: false })],
  ['a short key', 'WeakKey', asking({ strongKey: false })],
  ['system:masters', 'WrongSubject', asking({ subject: [group, ['O', 'system:masters'], user] })],
  ["another cluster's group", 'WrongSubject', asking({ subject: [['O', 'beachhead:cluster:u2'], user] })],
  ['another user', 'WrongSubject', asking({ subject: [group, ['CN', 'system:kube-scheduler']] })],
  ['a second common name', 'WrongSubject', asking({ subject: [group, user, ['CN', 'admin']] })],
  ['a group twice', 'WrongSubject', asking({ subject: [group, group, user] })],
  ['no group', 'WrongSubject', asking({ subject: [user] })],
  ['a UID in the subject', 'WrongSubject', asking({ subject: [group, user, ['1.3.6.1.4.1.57683.2', 'x']] })],
  ['alternative names', 'ExtraNames', asking({ extras: ['2.5.29.17'] })],
  ['a fourth pending request', 'TooManyPending', { pending: 3 }],
])('denies %s as %s', (_case, reason, change) => {
  expect(denialOf({ ...sound, ...change })?.reason).toBe(reason);
});
