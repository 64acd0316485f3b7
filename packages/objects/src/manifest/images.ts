import { isRecord } from '@beachhead/core';

const REFERENCE = /^(?:[\w.-]+(?::\d+)?\/)?[a-z0-9][a-z0-9._/-]*(?::\w[\w.-]{0,127})?(?:@sha\d+:[0-9a-f]{32,})?$/;
const VERSIONED = /\/[^/]*[:@][^/]+$/;
const HOSTED = /^[\w-]+(?:\.[\w-]+)+(?::\d+)?\//;
/** What looks like an image in these is data, or part of a schema. */
const INERT = ['ConfigMap', 'Secret', 'CustomResourceDefinition'];

type Replace = (image: string) => string;

/** A copy of an object with each image replaced. Operators start Pods too, so it looks beyond Pod templates. */
export function mapImages<T>(value: T, replace: Replace): T {
  if (Array.isArray(value)) return value.map((item: unknown) => mapImages(item, replace)) as T;
  if (!isRecord(value) || INERT.some((kind) => kind === value.kind)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapField(key, field, replace)])) as T;
}

function mapField(key: string, field: unknown, replace: Replace): unknown {
  if (key === 'annotations' || key === 'labels') return field;
  if (key === 'image' || key === 'imageName') {
    if (isRecord(field) && isReference(field.reference)) return { ...field, reference: replace(field.reference) };
    return isReference(field) ? replace(field) : field;
  }
  if (key === 'env' && Array.isArray(field)) {
    return field.map((one: unknown) =>
      isRecord(one) && isHandedOver(one.name, one.value) ? { ...one, value: replace(one.value) } : one,
    );
  }
  if ((key === 'args' || key === 'command') && Array.isArray(field)) {
    return field.map((word: unknown, index) => {
      const [, flag = '', text = word] = /^(-[\w.-]+=)(.*)$/.exec(String(word)) ?? [];
      return isHandedOver(flag || field[index - 1], text) ? flag + replace(text) : word;
    });
  }
  return mapImages(field, replace);
}

/**
 * Whether an argument or a variable passes an image to an operator. Much else looks like an image, so the value needs a
 * tag or a digest, and either a registry host or "image" in its name.
 */
function isHandedOver(name: unknown, text: unknown): text is string {
  return isReference(text) && VERSIONED.test(text) && (HOSTED.test(text) || /image/i.test(String(name)));
}

function isReference(text: unknown): text is string {
  return typeof text === 'string' && text !== 'null' && text.length <= 512 && REFERENCE.test(text);
}
