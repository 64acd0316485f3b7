import { isResourceFunction } from './resource-functions.ts';
import { tokensOf } from './template-tokens.ts';

const SYNTAX = ['if', 'else', 'end', 'range', 'with', 'define', 'block', 'template', 'break', 'continue', 'true', 'false', 'nil'];

/** The template functions of Go, Sprig and Helm 4. A test checks the list against the real helm. */
export const HELM_FUNCTIONS: readonly string[] = `
  abbrev abbrevboth add add1 add1f addf adler32sum ago all and any append atoi b32dec b32enc b64dec b64enc base
  bcrypt biggest buildCustomCert call camelcase cat ceil chunk clean coalesce compact concat contains date
  dateInZone dateModify date_in_zone date_modify decryptAES deepCopy deepEqual default derivePassword dict dig dir
  div divf duration durationRound empty encryptAES eq ext fail first float64 floor fromJson fromJsonArray fromToml
  fromYaml fromYamlArray ge genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey
  genSignedCert genSignedCertWithKey get getHostByName gt has hasKey hasPrefix hasSuffix hello html htmlDate
  htmlDateInZone htpasswd include indent index initial initials int int64 isAbs join js kebabcase keys kindIs kindOf
  last le len list lookup lower lt max maxf merge mergeOverwrite min minf mod mul mulf mustAppend mustChunk
  mustCompact mustDateModify mustDeepCopy mustFirst mustFromJson mustHas mustInitial mustLast mustMerge
  mustMergeOverwrite mustPrepend mustPush mustRegexFind mustRegexFindAll mustRegexMatch mustRegexReplaceAll
  mustRegexReplaceAllLiteral mustRegexSplit mustRest mustReverse mustSlice mustToDate mustToJson mustToPrettyJson
  mustToRawJson mustToToml mustToYaml mustUniq mustWithout must_date_modify ne nindent nospace not now omit or
  osBase osClean osDir osExt osIsAbs pick pluck plural prepend print printf println push quote randAlpha
  randAlphaNum randAscii randBytes randInt randNumeric regexFind regexFindAll regexMatch regexQuoteMeta
  regexReplaceAll regexReplaceAllLiteral regexSplit repeat replace required rest reverse round semver semverCompare
  seq set sha1sum sha256sum sha512sum shuffle slice snakecase sortAlpha split splitList splitn squote sub subf
  substr swapcase ternary title toDate toDecimal toJson toPrettyJson toRawJson toString toStrings toToml toYaml
  toYamlPretty tpl trim trimAll trimPrefix trimSuffix trimall trunc tuple typeIs typeIsLike typeOf uniq unixEpoch
  unset until untilStep untitle upper urlJoin urlParse urlquery uuidv4 values without wrap wrapWith
`.trim().split(/\s+/);

const KNOWN = new Set([...SYNTAX, ...HELM_FUNCTIONS]);

/** The first function that a template names and helm lacks. Go refuses it even in a branch that is never taken. */
export function unknownFunctionIn(template: string): string | undefined {
  const names = tokensOf(template).filter(({ kind, text }) => kind === 'word' && /^[\p{L}_]/u.test(text));
  return names.find(({ text }) => !KNOWN.has(text) && !isResourceFunction(text))?.text;
}
