import { StartError } from '../../errors.ts';
import type { Check } from '../contract.ts';
import { analyze } from './analyze.ts';
import { collect } from './collect/collect.ts';
import type { Options } from './collect/session.ts';
import { dataSchema, type WebhooksData } from './data.ts';
import type { Observation } from './observation.ts';
import { readManifest } from './pod/manifest.ts';
import { builtInPod } from './pod/probe-pod.ts';
import { view } from './view.ts';

type Flags = Partial<Omit<Options, 'pod'>> & { filename?: string; probeImage?: string };

export async function readOptions(flags: Record<string, unknown>): Promise<Options> {
  const { samples = 5, filename, probeImage, probe = true } = flags as Flags;
  if (!probe && (filename !== undefined || probeImage !== undefined)) {
    throw new StartError('--no-probe sends no pod, so it cannot go with -f or --probe-image.', 'Leave one out.');
  }
  if (filename !== undefined && probeImage !== undefined) {
    throw new StartError('--probe-image is for the built-in pod, and -f brings its own images.', 'Leave one out.');
  }
  return { samples, probe, pod: filename === undefined ? builtInPod(probeImage) : await readManifest(filename) };
}

export const webhooksCheck: Check<Options, Observation, WebhooksData> = {
  readOptions,
  collect,
  analyze,
  dataSchema,
  view,
};
