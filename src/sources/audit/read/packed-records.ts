import type { RequestRecord } from '../../requests/record.ts';

/** A record as a list of its values, which passes between threads in half the time. */
export type PackedRecord = ReturnType<typeof pack>;

export function pack(record: RequestRecord) {
  const {
    id,
    stage,
    user,
    via,
    userAgent,
    verb,
    uri,
    resource,
    subresource,
    namespace,
    name,
    code,
    message,
    receivedAt,
    micros,
    shares,
    failedOpen,
    mutators,
  } = record;
  return [
    id,
    stage,
    user,
    via,
    userAgent,
    verb,
    uri,
    resource,
    subresource,
    namespace,
    name,
    code,
    message,
    receivedAt,
    micros,
    shares,
    failedOpen,
    mutators,
  ] as const;
}

export function unpack(values: PackedRecord): RequestRecord {
  const [
    id,
    stage,
    user,
    via,
    userAgent,
    verb,
    uri,
    resource,
    subresource,
    namespace,
    name,
    code,
    message,
    receivedAt,
    micros,
    shares,
    failedOpen,
    mutators,
  ] = values;
  return {
    id,
    stage,
    user,
    via,
    userAgent,
    verb,
    uri,
    resource,
    subresource,
    namespace,
    name,
    code,
    message,
    receivedAt,
    micros,
    shares,
    failedOpen,
    mutators,
  };
}
