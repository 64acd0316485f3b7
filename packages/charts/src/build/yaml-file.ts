import { Document, isScalar, visit } from 'yaml';
import { yamlIn } from '../archive/chart.ts';
import type { Files } from '../archive/unpack.ts';
import { escapeForHelm } from '../values/escape-for-helm.ts';
import type { Values } from '../values/values.ts';

/** YAML that Helm reads back as these very values. */
export function yamlFile(values: Values): Buffer {
  const document = new Document(values, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key }) {
      if (isScalar(key) && /^[a-z][\w./-]*$/i.test(String(key.value))) key.type = 'PLAIN';
    },
  });
  const text = document.toString({
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'QUOTE_DOUBLE',
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  });
  return Buffer.from(escapeForHelm(text));
}

export function setFields(files: Files, path: string, fields: Values): void {
  files.set(path, yamlFile({ ...yamlIn(files, path), ...fields }));
}
