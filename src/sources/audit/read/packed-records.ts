import type { RequestRecord } from '../../requests/record.ts';

/** A record as a list of its values, which passes between threads in half the time. */
export type PackedRecord = ReturnType<typeof pack>;

export function pack(record: RequestRecord) {
  return [
    record.id,
    record.stage,
    record.user,
    record.via,
    record.userAgent,
    record.verb,
    record.uri,
    record.resource,
    record.subresource,
    record.namespace,
    record.name,
    record.code,
    record.message,
    record.receivedAt,
    record.micros,
    record.shares,
    record.failedOpen,
    record.mutators,
    record.address,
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
    address,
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
    address,
  };
}
