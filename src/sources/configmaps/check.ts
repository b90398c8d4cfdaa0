import { most } from '../../collections.ts';
import { StartError } from '../../errors.ts';
import { stemOf } from '../../inventory/configmaps/generations.ts';
import { surveyConfigMaps } from '../../inventory/configmaps/survey.ts';
import { countOnly } from '../../inventory/workloads/counting.ts';
import { type Metadata, secondsOf } from '../../inventory/workloads/metadata.ts';
import { isCountedEmpty, likelyCount } from '../../kube/metrics/objects.ts';
import { rowOf } from '../../kube/metrics/reading.ts';
import { CONFIGMAPS } from '../../kube/resources.ts';
import type { Round } from '../../kube/servers/api-servers.ts';
import type { Check } from '../contract.ts';
import { analyzeConfigMaps, type ConfigMapsObservation } from './analyze.ts';
import { type ConfigMapsData, configMapsDataSchema } from './data.ts';
import { viewConfigMaps } from './view.ts';

export const configmapsCheck: Check<{ name: string | null }, ConfigMapsObservation, ConfigMapsData> = {
  readOptions({ name }) {
    if (typeof name !== 'string') return { name: null };
    if (/^[a-z0-9][a-z0-9.-]{0,252}$/.test(name)) return { name };
    throw new StartError(
      "A ConfigMap's name has up to 253 lower-case letters, digits, dots and dashes.",
      'Give its namespace with -n: kubectl apipressure configmaps NAME -n NAMESPACE',
    );
  },

  async collect(context) {
    const { name } = context.options;
    if (context.spareServer()) return { counted: await countOnly(context.lists, CONFIGMAPS) };
    const survey = await surveyConfigMaps(context, {
      ...(name !== null && { thorough: true, include: (metadata) => isGenerationOf(name, metadata.name) }),
      readsByName: true,
      findEmptyKinds: async () => emptyKindsIn(await context.servers.first()),
    });
    const configMaps = survey.configMaps.filter((record) => name === null || record.name === name);
    return { survey: { ...survey, configMaps }, name };
  },

  analyze: analyzeConfigMaps,
  dataSchema: configMapsDataSchema,
  view: viewConfigMaps,
};

/** The verdict on a ConfigMap depends on whether a newer generation of it is in use. */
function isGenerationOf(name: string, other: string = ''): boolean {
  return (stemOf(name) ?? name) === (stemOf(other) ?? other);
}

/** A server counts a kind only once someone has asked for it. One defined since it started has had no create either. */
function emptyKindsIn({ merged, servers, expected }: Round): (definition: Metadata) => boolean {
  const allStarted =
    servers.length >= (expected ?? 1) ? most(servers, ({ processStart }) => processStart ?? Infinity) : Infinity;
  return ({ name = '', creationTimestamp }) =>
    merged !== null &&
    (isCountedEmpty(merged, name) ||
      ((secondsOf(creationTimestamp) ?? 0) >= Math.floor(allStarted) &&
        likelyCount(merged, name) + rowOf(merged.activity.created, name) === 0));
}
