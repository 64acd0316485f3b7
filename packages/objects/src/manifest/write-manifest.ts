import { escapeForHelm } from '@beachhead/charts';
import { type AnyObject, offThread } from '@beachhead/core';
import { Document, visit } from 'yaml';

/** Up to this many objects are written in less time than a thread takes to start. */
const MANY = 20;

const writeElsewhere = /* @__PURE__ */ offThread('write-manifest', write);

/** YAML that every parser reads alike: each text is quoted, whatever it looks like. */
export async function manifestOf(objects: readonly AnyObject[]): Promise<string> {
  const large = objects.length > MANY || objects.some(({ kind }) => kind === 'CustomResourceDefinition');
  return large ? writeElsewhere(objects) : write(objects);
}

function write(objects: readonly AnyObject[]): string {
  const documents = objects.map((object) => {
    const document = new Document(object, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
    visit(document, {
      Scalar(place, scalar) {
        const isWord = place === 'key' && /^[a-zA-Z][\w./-]*$/.test(String(scalar.value));
        if (!isWord && typeof scalar.value === 'string') scalar.type = 'QUOTE_DOUBLE';
      },
    });
    return document.toString({ doubleQuotedAsJSON: true });
  });
  return documents.map((text) => `---\n${escapeForHelm(text)}`).join('');
}
