import { parseDocument } from 'yaml';
import { MAX_LINE_BYTES } from '../../input/line-splitter.ts';
import { type RecordSink, takeRecord } from './unwrap.ts';

/** Reads YAML documents, as `gcloud logging read` prints them, one at a time. */
export class YamlRecords {
  private text = '';

  constructor(private readonly sink: RecordSink) {}

  line(line: string): void {
    if (line.trimEnd() === '---') this.end();
    else if (this.text.length <= MAX_LINE_BYTES) this.text += `${line}\n`;
  }

  end(): void {
    const { text, sink } = this;
    this.text = '';
    if (text.length > MAX_LINE_BYTES) sink.skip('oversized');
    else if (text.trim() !== '' && !takeRecord(parseYaml(text), sink)) sink.skip('torn');
  }
}

function parseYaml(text: string): unknown {
  const document = parseDocument(text, { logLevel: 'silent' });
  try {
    return document.errors.length === 0 ? document.toJS() : undefined;
  } catch {
    return undefined;
  }
}
