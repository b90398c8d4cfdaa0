import { readApiServices } from '../api-services.ts';
import type { Check } from '../contract.ts';
import { analyze } from './analyze.ts';
import { type ControllersData, type ControllersObservation, controllersDataSchema } from './data.ts';
import { readConversions } from './read/conversions.ts';
import { readLease } from './read/lease.ts';
import { readTerminating } from './read/namespaces.ts';
import { view } from './view.ts';

export const controllersCheck: Check<unknown, ControllersObservation, ControllersData> = {
  async collect(context) {
    context.progress('reading the Lease, namespaces and definitions');
    const [lease, terminating, conversions] = await Promise.all([
      readLease(context),
      readTerminating(context),
      readConversions(context),
    ]);
    const isHeldByApi = terminating.namespaces.some(({ failedDiscovery }) => failedDiscovery.length > 0);
    const apiServices = isHeldByApi ? (await readApiServices(context.client)).unavailable : [];
    return { lease, terminating, conversions, apiServices };
  },
  analyze,
  dataSchema: controllersDataSchema,
  view,
};
