import { KEY_CHECK } from './missing-keys.ts';
import { RESOURCE_FUNCTIONS } from './resource-functions.ts';

// Helm reads every number as a float, which prints as 1e+06 and cannot be compared with 6443.
const WHOLE_NUMBERS = `
{{- define "beachhead.integers" }}
  {{- $map := . }}
  {{- range $key, $value := . }}
    {{- if kindIs "map" $value }}
      {{- include "beachhead.integers" $value }}
    {{- else if kindIs "slice" $value }}
      {{- range $value }}{{ if kindIs "map" . }}{{ include "beachhead.integers" . }}{{ end }}{{ end }}
    {{- else if and (kindIs "float64" $value) (eq (float64 (int64 $value)) $value) }}
      {{- $_ := set $map $key (int64 $value) }}
    {{- end }}
  {{- end }}
{{- end }}`;

// Each template is given a copy of its own data and nothing else: not `$`, which holds the whole batch.
const BATCH = `
{{- range $index, $job := .Values.jobs }}
  {{- $data := b64dec $job.data | mustFromJson }}
  {{- include "beachhead.integers" $data }}
job{{ $index }}: "{{ tpl (b64dec $job.text) $data | b64enc }}"
{{- end }}`;

/** A chart that does nothing but pass templates through `tpl`. Base64 keeps YAML from touching them either way. */
export const TPL_CHART: Record<string, string> = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: values\nversion: 1.0.0\n',
  'chart/templates/_parts.tpl': KEY_CHECK + WHOLE_NUMBERS + RESOURCE_FUNCTIONS,
  'chart/templates/batch.yaml': BATCH,
};

export function batchValues(jobs: readonly { text: string; data: object }[]): string {
  const encode = (text: string): string => Buffer.from(text).toString('base64');
  return JSON.stringify({ jobs: jobs.map(({ text, data }) => ({ text: encode(text), data: encode(JSON.stringify(data)) })) });
}

export function batchOutputs(stdout: string): string[] {
  return [...stdout.matchAll(/^job\d+: "(.*)"$/gm)].map(([, text = '']) => Buffer.from(text, 'base64').toString());
}
