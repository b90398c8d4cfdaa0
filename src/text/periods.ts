/** `2026-01-05 10:00:00`, in UTC. */
export function describeTime(iso: string): string {
  return iso.slice(0, 19).replace('T', ' ');
}

/** `2026-01-05 10:00:00 to 10:05:00 UTC`. */
export function describeTimes(from: string, to: string): string {
  const start = describeTime(from);
  const end = describeTime(to);
  if (start === end) return `${start} UTC`;
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end} UTC`;
}
