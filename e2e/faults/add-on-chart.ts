import type { TestChart } from '../harness/chart-archive.ts';

const OBJECTS = `
{{- range $part := list "a" "b" "c" (printf "only-%v" .Values.message) }}
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ $.Release.Name }}-{{ $part }}}
data: {message: {{ $.Values.message | quote }}}
---
{{- end }}
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}}
spec: {ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}, annotations: {message: {{ .Values.message | quote }}}}
    spec: {containers: [{name: main, image: example.invalid/never-pulled}]}`;

const HOOK = `
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-hook
  annotations: {helm.sh/hook: "pre-install,post-upgrade,pre-delete"}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: example.invalid/never-pulled}]}`;

/** Each new `message` edits some objects, adds one and drops one. A hook runs in every operation. */
export const ADD_ON: TestChart = { name: 'add-on', templates: { 'objects.yaml': OBJECTS, 'hook.yaml': HOOK } };

/** What a release of it holds, as `RESOURCE/NAME`. The hook is not among them, and is never removed. */
export function objectsOfAddOn(release: string, message: string): string[] {
  const configMaps = ['', '-a', '-b', '-c', `-only-${message}`].map((suffix) => `configmaps/${release}${suffix}`);
  return [...configMaps, `services/${release}`, `deployments/${release}`];
}
