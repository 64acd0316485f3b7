import { clip, isRecord, LocalChart } from '@beachhead/core';
import type { UserInfo } from '../render/index.ts';

/** What an AdmissionReview asks. Unless its sender is verified, all of it is only a claim. */
export interface Review {
  uid: string;
  requester: UserInfo;
  chart: LocalChart;
  /** Undefined on a create. */
  before: LocalChart | undefined;
  dryRun: boolean;
}

/** A denial whose message is safe to show to the requester. `code` is the HTTP status that they get. */
export class AdmissionDenial extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

const LONGEST_MESSAGE = 4000;
const NAME = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/;

/** Throws an AdmissionDenial that names the malformed field. */
export function parseReview(text: string): Review {
  const body = jsonOf(text);
  const request = isRecord(body) && body.apiVersion === 'admission.k8s.io/v1' ? body.request : undefined;
  if (!isRecord(request) || typeof request.uid !== 'string') throw malformed('the body', 'a v1 AdmissionReview');
  const { uid, operation, userInfo, object, oldObject, dryRun } = request;
  if (operation !== 'CREATE' && operation !== 'UPDATE') throw malformed('request.operation', 'CREATE or UPDATE');
  if (!isRequester(userInfo)) throw malformed('request.userInfo', 'a user');
  const chart = chartIn(object, 'request.object');
  const before = operation === 'UPDATE' ? chartIn(oldObject, 'request.oldObject') : undefined;
  const { username, groups, extra } = userInfo;
  return { uid, requester: { username, uid: userInfo.uid, groups, extra }, chart, before, dryRun: dryRun === true };
}

export function answerTo({ uid }: Pick<Review, 'uid'>, refusal?: AdmissionDenial): object {
  const status = refusal && { code: refusal.code, message: clip(refusal.message, LONGEST_MESSAGE) };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: { uid, allowed: !refusal, status } };
}

function chartIn(value: unknown, field: string): LocalChart {
  const sound =
    isRecord(value) &&
    value.apiVersion === LocalChart.apiVersion &&
    value.kind === LocalChart.kind &&
    isRecord(value.metadata) &&
    [value.metadata.name, value.metadata.namespace, value.metadata.uid].every(
      (part) => isText(part) && NAME.test(part),
    );
  if (!sound) throw malformed(field, 'an app.siji.io/v1 HelmChart with a name, a namespace and a UID');
  return value as unknown as LocalChart;
}

function isRequester(value: unknown): value is UserInfo {
  if (!isRecord(value)) return false;
  const { username, uid = '', groups = [], extra = {} } = value;
  const lists = isRecord(extra) ? [groups, ...Object.values(extra)] : [undefined];
  return isText(username) && isText(uid) && lists.every((list) => Array.isArray(list) && list.every(isText));
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function malformed(field: string, wanted: string): AdmissionDenial {
  return new AdmissionDenial(400, `${field} is not ${wanted}. Check the rules of the ValidatingWebhookConfiguration.`);
}
