import { type Diagnosis, type Link, type ServiceDiagnosis } from '@beachhead/fleet';
import { MARKS, paint, wrap, type Tone } from './layout.ts';
import { colors } from '../terminal.ts';

const TONES: Record<Link['state'], Tone> = {
  ok: 'good',
  broken: 'bad',
  waiting: 'busy',
  held: 'quiet',
  unread: 'quiet',
};

/** A tree for each faulty service, and a line for each sound one. If none is faulty, each service gets a tree. */
export function diagnosisLines({ cluster, trouble, services }: Diagnosis, width: number): string[] {
  if (services.length === 0) {
    return [`Nothing asks for a service on ${cluster}.`, ...(trouble ? wrap(trouble.message, width, '') : [])];
  }
  const faulty = services.filter(({ fault }) => fault);
  const trees = (faulty.length > 0 ? faulty : services).map((service) =>
    treeOf(`${service.name} on ${cluster}`, service, width),
  );
  const sound = faulty.length > 0 ? services.filter(({ fault }) => !fault) : [];
  const brief = sound.map(({ name }) => `${paint('good', MARKS.good)} ${name} is deployed`);
  return [...trees, ...(brief.length > 0 ? [brief] : [])].flatMap((lines, index) =>
    index > 0 ? ['', ...lines] : lines,
  );
}

export function treeOf(subject: string, { links, fault }: ServiceDiagnosis, width: number): string[] {
  const verdict = fault ? `is ${fault.state} at its ${fault.link}` : 'is deployed';
  const lines = links.map(({ link, object, detail, state }, depth) => {
    const indent = ' '.repeat(Math.max(depth - 1, 0) * 2);
    const tone = TONES[state];
    const note = state === 'unread' ? 'could not be read' : detail;
    const culprit = link === fault?.link;
    return [
      `${indent}${depth > 0 ? '└ ' : ''}${paint(tone, state === 'unread' ? '?' : MARKS[tone])} ${culprit ? colors.bold(object) : object}`,
      ...(note ? [colors.dim(note)] : []),
      ...(culprit ? [paint(tone, `← ${fault.reason}`)] : []),
    ].join('  ');
  });
  return [colors.bold(`${subject} ${verdict}`), ...lines, ...(fault ? ['', ...wrap(fault.message, width, '')] : [])];
}
