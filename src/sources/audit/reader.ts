import type { LogReader } from '../log-contract.ts';
import { analyze } from './analyze.ts';
import { type AuditObservation, collect, type TimeWindow } from './collect.ts';
import { type AuditData, dataSchema } from './data.ts';
import { view } from './view.ts';

export const auditReader: LogReader<TimeWindow, AuditObservation, AuditData> = { collect, analyze, dataSchema, view };
