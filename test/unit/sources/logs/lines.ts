const START = Date.UTC(2026, 2, 4, 10);

/** A line of klog, so many seconds into the log. */
export function klog(at: number, message: string) {
  const clock = new Date(START + at * 1000).toISOString().slice(11, 23);
  return `I0304 ${clock}000       1 main.go:1] ${message}\n`;
}

export function requestLine({
  at,
  verb = 'LIST',
  uri = '/api/v1/pods',
  took = '2ms',
  agent = 'shipper/2.1',
  address = '192.0.2.7',
  rest = 'resp=200',
}) {
  return klog(
    at,
    `"HTTP" verb="${verb}" URI="${uri}" latency="${took}" userAgent="${agent}" audit-ID="1" srcIP="${address}:4100" ${rest}`,
  );
}

/** One line for each of so many seconds. */
export const eachSecond = (seconds: number, lineAt: (at: number) => string) =>
  Array.from({ length: seconds }, (_, at) => lineAt(at)).join('');
