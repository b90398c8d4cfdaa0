import { z } from 'zod';
import { fleetSchema, reportSchema } from '../../report/model.ts';

/** Prints the JSON Schema of what `--save` stores, made from the definitions that read it. */
export function printSchema(): void {
  const stored = z
    .union([reportSchema, fleetSchema])
    .meta({ title: 'A kubectl apipressure report, or that of a fleet' });
  process.stdout.write(`${JSON.stringify(z.toJSONSchema(stored, { io: 'input', reused: 'ref' }), null, 2)}\n`);
}
