import { boundedName, type Stage } from '../../requests/record.ts';

/** Where an event came from, as far as that limits what it can show. */
export const FORMATS = ['native', 'eks', 'aks', 'aks-admin', 'gke'] as const;

export type Format = (typeof FORMATS)[number];

export type Fields = Readonly<Record<string, unknown>>;

const NOTHING: Fields = {};

export function stageOf(name: string): Stage {
  if (name === 'RequestReceived') return 'received';
  return name === 'ResponseStarted' ? 'started' : 'ended';
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function nameOf(value: unknown): string {
  return boundedName(textOf(value));
}

/** Tables and their exports hold nested objects as JSON text. */
export function fieldsOf(value: unknown): Fields {
  const parsed = typeof value === 'string' && value.startsWith('{') ? parseJson(value) : value;
  return typeof parsed === 'object' && parsed !== null ? (parsed as Fields) : NOTHING;
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
