import { isPlausible, parseTime } from '../../../text/timestamps.ts';
import { objectOfResourceName } from '../../requests/object-names.ts';
import type { RequestRecord } from '../../requests/record.ts';
import { annotate } from './annotations.ts';
import { type Fields, fieldsOf, nameOf, textOf } from './event.ts';

/** By gRPC status code. */
const HTTP_CODES = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];

/** Cloud Audit Logs hold the entries of every Google service, those that manage clusters among them. */
export function isKubernetesEntry(entry: Fields): boolean {
  const { serviceName, methodName } = fieldsOf(entry.protoPayload);
  return serviceName === 'k8s.io' || textOf(methodName).startsWith('io.k8s.');
}

export function fromGke(entry: Fields): RequestRecord | undefined {
  const payload = fieldsOf(entry.protoPayload);
  const operation = fieldsOf(entry.operation);
  const status = fieldsOf(payload.status);
  const method = nameOf(payload.methodName);
  const receivedAt = parseTime(textOf(entry.timestamp));
  if (!method || !isPlausible(receivedAt)) return undefined;
  const request: RequestRecord = {
    id: textOf(operation.id) || textOf(entry.insertId),
    stage: isSet(operation.first) && !isSet(operation.last) ? 'started' : 'ended',
    user: nameOf(fieldsOf(payload.authenticationInfo).principalEmail),
    via: '',
    userAgent: nameOf(fieldsOf(payload.requestMetadata).callerSuppliedUserAgent),
    verb: method.slice(method.lastIndexOf('.') + 1),
    uri: '',
    ...objectOfResourceName(textOf(payload.resourceName)),
    code: HTTP_CODES[typeof status.code === 'number' ? status.code : Number(textOf(status.code))] ?? 0,
    message: textOf(status.message),
    receivedAt,
    micros: null,
  };
  return annotate(request, fieldsOf(entry.labels));
}

const isSet = (flag: unknown): boolean => flag === true || textOf(flag).toLowerCase() === 'true';
