/** As `--side` names them, and as the report does. */
export const SIDES = {
  beachhead: 'Beachhead',
  'default-helm': 'default helm',
  'tuned-helm': 'tuned helm',
  floor: 'floor',
} as const;

export type Side = keyof typeof SIDES;
export type HelmSide = Extract<Side, `${string}-helm`>;

export function isHelm(side: Side): side is HelmSide {
  return side.endsWith('-helm');
}
