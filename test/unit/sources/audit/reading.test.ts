import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { parser } from '../../../../src/sources/audit/read/events.parser.ts';
import { AuditFileReader } from '../../../../src/sources/audit/read/file-reader.ts';
import { LineSplitter } from '../../../../src/sources/input/line-splitter.ts';
import { cutInto } from '../input/saved-forms.ts';
import { audit, jsonLines, latency, request, times } from './events.ts';
import { aksRecord, gkeEntries, LAYOUTS } from './exports.ts';

const EVENTS = [
  request({
    user: 'zoë "z" 日本',
    userAgent: 'odd\\agent {[,',
    took: 2,
    annotations: latency({ etcd: '985.3µs', total: '2s' }),
  }),
  request({ verb: 'list', namespace: '', query: 'limit=500&resourceVersion=0', at: 1 }),
  request({ verb: 'watch', query: 'sendInitialEvents=true&watch=true', at: 2, took: 400 }),
  request({ verb: 'create', code: 429, at: 3, requestObject: { items: [{ note: '}"{' }] } }),
].flat();

async function read(chunks, lineLimit = undefined, recordLimit = undefined) {
  const events = [];
  const skipped = { torn: 0, oversized: 0, others: 0, files: [] };
  // Whether a first stage is passed on depends on where blocks end.
  const add = (event) => event.stage === 'received' || events.push(event);
  const reader = new AuditFileReader('log', { add, formats: new Set(), skipped }, recordLimit);
  const sink = {
    lines: (block) => reader.take(parser.parse(block)),
    longLine: (piece) => reader.longLine(piece),
    end: () => reader.end(),
  };
  const decoder = new LineSplitter(sink, lineLimit);
  for (const chunk of chunks) decoder.write(chunk);
  await decoder.end();
  return { events, ...skipped, skipped: skipped.torn + skipped.oversized };
}

const readText = (text, ...limits) => read([Buffer.from(text)], ...limits);

describe('layouts', async () => {
  const expected = await readText(jsonLines(EVENTS));

  it('starts from the right events', () => {
    expect(expected.events).toHaveLength(5);
    expect(expected.events[0]).toMatchObject({ user: 'zoë "z" 日本', micros: 2e6, stage: 'ended', code: 200 });
  });

  it.each(Object.keys(LAYOUTS))('reads %s', async (layout) => {
    expect(await readText(LAYOUTS[layout](EVENTS))).toEqual(expected);
  });

  it('gives the same events in any layout, line end and chunking', async () => {
    const many = times(6, () => EVENTS);
    const all = await readText(jsonLines(many));
    const choice = (from) => fc.constantFrom(...Object.keys(from));
    const sizes = fc.array(fc.integer({ min: 1, max: 2000 }), { minLength: 1 });
    const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
    await fc.assert(
      fc.asyncProperty(choice(LAYOUTS), lineEnd, sizes, async (layout, end, cuts) => {
        const bytes = Buffer.from(LAYOUTS[layout](many).replaceAll('\n', end));
        // The low limit makes an export on one line come in pieces.
        expect(await read(cutInto(bytes, cuts), layout.match(/CSV|YAML/) ? undefined : 4000)).toEqual(all);
      }),
      { seed: 7, numRuns: 120 },
    );
  });

  it('reads a one-line export above 8 MiB, and skips only an event of that size', async () => {
    const padded = (size) => request({ requestObject: { data: 'x'.repeat(size) } }).slice(1);
    const { data, notes } = await audit([
      JSON.stringify([...times(9, () => padded(2 ** 20)), ...padded(2 ** 23), ...EVENTS]),
    ]);
    expect([data.requests, data.skippedLines]).toEqual([13, 1]);
    expect(notes).toEqual(['Skipped 1 line longer than the limit of 8 MiB.']);
  });

  it('keeps the rows of a CSV export that hold a quoted line break', async () => {
    const rows = LAYOUTS['AKS, AKSAudit CSV'](EVENTS).replaceAll('kubectl/v1.34.3', 'two\nlines');
    const { data } = await audit([rows]);
    expect([data.requests, data.skippedLines]).toEqual([4, 0]);
    expect(data.clients.map(({ userAgent }) => userAgent)).toContain('two lines');
  });

  it('reads Firehose output that was compressed twice', async () => {
    const { data } = await audit([gzipSync(gzipSync(LAYOUTS['EKS, Firehose'](EVENTS)))]);
    expect([data.requests, data.formats]).toEqual([4, ['eks']]);
  });

  it("reads the Azure portal's times, and refuses those that it cannot be sure of", async () => {
    const table = (zone, time) => `AuditId,Verb,"RequestReceivedTime [${zone}]"\na,get,"${time}"\n`;
    expect((await audit([table('UTC', '1/5/2026, 12:04:05.678 PM')])).data.from).toBe('2026-01-05T12:04:05.678Z');
    await expect(audit([table('UTC', '05/01/2026, 12:04:05')])).rejects.toThrow('the day from the month');
    await expect(audit([table('Local Time', '1/5/2026, 12:04:05.678 PM')])).rejects.toThrow('local times');
  });
});

describe('damage', () => {
  const [first, second] = jsonLines([EVENTS[1], EVENTS[3]]).split('\n');

  it.each([
    ['a native line', first],
    ['a wrapped line', JSON.stringify(aksRecord(EVENTS[1]))],
  ])('counts %s once wherever it is torn, and reads the next', async (_name, line) => {
    for (let at = 1; at < line.length; at += 1) {
      const { events, skipped } = await readText(`${line.slice(0, at)}\n${second}\n`);
      // Where only its wrapper is torn, the event is read.
      expect([at, events.at(-1).verb, events.length + skipped]).toEqual([at, 'list', 2]);
    }
  });

  it('counts a line without its start once', async () => {
    for (let at = 1; at < first.length; at += 1) {
      const { events, skipped } = await readText(`${first.slice(at)}\n${second}\n`);
      expect([at, events.length, skipped]).toEqual([at, 1, 1]);
    }
  });

  it('finds the event that was appended to a torn line', async () => {
    for (let at = 1; at < first.length; at += 1) {
      const { events, skipped } = await readText(`${first.slice(0, at)}${second}\n`);
      expect([at, events.length, skipped]).toEqual([at, 1, 1]);
    }
  });

  it.each([
    ['blank lines', '\n  \n', 0],
    ['text', 'I0105 starting\nand more\n', 2],
    ['other JSON', '{"a":1}\nnull\n42\n"text"\n', 4],
    ['a core Event', '{"kind":"Event","apiVersion":"v1","message":"Pulled"}\n', 1],
    ['an event with no time', '{"auditID":"a","verb":"get"}\n', 1],
    ['an event that CloudWatch cut off', jsonLines([{ id: '1', message: first.slice(0, 200) }]), 1],
    ['deep nesting', `${'{"log":'.repeat(50_000)}1${'}'.repeat(50_000)}\n`, 1],
    ['a torn pretty event', JSON.stringify(EVENTS[0], null, 2).slice(0, 200).concat('\n'), 1],
    ['torn lines in a row', `${first.slice(0, 16)}\n${first.slice(0, 16)}\ntext\n`, 3],
  ])('skips %s', async (_name, text, lines) => {
    const { events, skipped } = await readText(`${first}\n${text}${second}\n`);
    expect([events.length, skipped]).toEqual([2, lines]);
  });

  // The work is counted, since time depends on the machine.
  it.each([
    ['open brackets', (count) => '['.repeat(count)],
    ['a bracket on each line', (count) => ' [\n'.repeat(count)],
    ['closed lists', (count) => `${'[[],'.repeat(count)}0${']'.repeat(count)}`],
    ['damaged objects', (count) => `${'{"a":[{},'.repeat(count)}?${']}'.repeat(count)}`],
  ])('reads on after %s, with work in proportion to their number', async (_name, nested) => {
    const parse = vi.spyOn(JSON, 'parse');
    const text = `${nested(100_000)}x\n${second}\n`;
    const { events } = await read(cutInto(Buffer.from(text), [4096]), 20_000, 20_000);
    const parsedLength = parse.mock.calls.reduce((total, [json]) => total + json.length, 0);
    parse.mockRestore();
    expect(events).toHaveLength(1);
    expect(parsedLength).toBeLessThan(10 * text.length);
  });

  it('loses only the damaged record of a pretty export', async () => {
    const text = JSON.stringify({ items: EVENTS }, null, 2).replace('"code": 429', '"code: 429');
    const { events, skipped } = await readText(text);
    expect([events.length, skipped]).toEqual([4, 1]);
  });

  it('keeps what a cut-off export holds', async () => {
    const text = LAYOUTS['EKS, filter-log-events'](EVENTS);
    const { events, skipped } = await readText(text.slice(0, text.lastIndexOf('auditID')));
    expect([events.length, skipped]).toEqual([4, 1]);
  });

  it('never throws, whatever is cut out of an export', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...Object.keys(LAYOUTS)),
        fc.nat(6000),
        fc.nat(60),
        fc.string(),
        async (layout, at, gap, junk) => {
          const text = LAYOUTS[layout](EVENTS);
          expect((await readText(text.slice(0, at) + junk + text.slice(at + gap))).events.length).toBeLessThanOrEqual(
            EVENTS.length,
          );
        },
      ),
      { seed: 7, numRuns: 500 },
    );
  });

  it.each([
    ['an empty file', '', /no text at all/],
    ['another log', 'E0105 10:00:00 reflector.go:1] failed\n', /^No audit event in .* \(1 line read\)/],
    ['an empty export', '{"events": []}', /^No audit event/],
    [
      'another category',
      [{ category: 'kube-scheduler', properties: { log: 'I0105 ok' } }],
      /only 1 entry of other logs/,
    ],
  ])('refuses %s', async (_name, content, message) => {
    await expect(audit([content])).rejects.toThrow(message);
  });

  it('names a file without events among others', async () => {
    const { notes } = await audit([EVENTS, 'a note\n']);
    expect(notes).toContainEqual(expect.stringMatching(/^No audit event in .*1\.log\.$/));
  });
});

describe('what an export cannot show', () => {
  it('reads GKE entries, and says that they have no durations', async () => {
    const other = { protoPayload: { serviceName: 'container.googleapis.com', methodName: 'google.container.v1.Get' } };
    const { data, notes } = await audit([JSON.stringify([...gkeEntries(EVENTS), other], null, 2)]);
    expect(data).toMatchObject({ requests: 4, lists: 1, clusterWideLists: 1, unpagedLists: 0, watches: 1 });
    expect(data).toMatchObject({ throttled: 1, seconds: null, skippedLines: 0, unfinished: 0 });
    expect(data.slowest).toMatchObject([{ ms: 2000, target: 'pods', namespace: 'etl', name: 'one' }]);
    expect(notes).toEqual([
      expect.stringMatching(/^Passed over 1 entry/),
      expect.stringMatching(/^GKE .* no duration/),
    ]);
  });

  it('says that kube-audit-admin has no lists, unless kube-audit is there too', async () => {
    const admin = EVENTS.filter(({ verb }) => verb === 'create').map((event) => aksRecord(event, 'kube-audit-admin'));
    expect((await audit([admin])).notes).toEqual([expect.stringContaining('cannot show relists')]);
    const { data, notes } = await audit([admin, EVENTS.map((event) => aksRecord(event))]);
    expect([data.requests, notes]).toEqual([4, []]);
  });
});
